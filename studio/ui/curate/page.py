"""Knowledge as a table: the lessons, the evidence beside the selected one, and the budget under both."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QSplitter

from studio.actions.lesson_table import TableScope, key_of
from studio.checks.finding import Finding
from studio.knowledge.entry import Locator
from studio.knowledge.memory_index import is_index
from studio.ui.curate.budget_bar import BudgetBar
from studio.ui.curate.columns import ALL
from studio.ui.curate.decisions import Decisions
from studio.ui.curate.evidence_pane import EvidencePane
from studio.ui.curate.facets import all_facets
from studio.ui.curate.menu_items import COMMANDS
from studio.ui.curate.state import TableState
from studio.ui.curate.table import LessonTable
from studio.ui.curate.table_header import TableHeader
from studio.ui.health.monitor import monitor_of
from studio.ui.knowledge.editor_host import EditorHost
from studio.ui.screen import Page, Place
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import EmptyState
from studio.ui.widgets.layout import STRETCH, Pane, boxed, column, row
from studio.ui.widgets.menus import PopupMenu, under

_BUTTONS = (
    ("true", "Still true", "check"),
    ("edit", "Edit", "pencil"),
    ("merge", "Merge", ""),
    ("remove", "Remove", "x"),
)
_IN_THE_MENU = (("true", "edit", "merge", "remove", "reason"), ("demand", "move", "point"), ("back",))
_ROOM_FOR_ICONS = 1100


class TablePage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.session, shell.stack)
        self._shell = shell
        self.state = TableState(shell, all_facets(), self)
        self.table = LessonTable(self.state)
        self.header = TableHeader(self.state, self.table)
        self.evidence = EvidencePane(self.state)
        self._wanted: Locator | None = None
        self._to_merge: Finding | None = None
        to_tree = ("Go to the tree", lambda: shell.go("knowledge", Place(self.state.scope.agent)))
        self._no_lessons = EmptyState("library", "No lessons here yet", "Add or teach the first in the tree.", to_tree)
        self._no_match = EmptyState("search", "No lesson matches", "", ("Show them all", self._show_all))
        lessons = column(self.header, self.table, self._no_lessons, self._no_match, spacing=0)
        for place in (1, 2, 3):
            lessons.setStretch(place, 1)
        self.editor_host = EditorHost(shell, self.state, Pane(lessons), self.table)
        self._decisions = Decisions(self.state, self.table, self.editor_host)
        keys = {name: key for name, _, key, *_ in COMMANDS}
        self._buttons = {name: Button(text, partial(self.run, name), key=keys[name]) for name, text, _ in _BUTTONS}
        self._more: Button = Button(
            on_click=lambda: self._show_menu(under(self._more)), icon="ellipsis", tip="More decisions"
        )
        buttons = row(*self._buttons.values(), self._more, STRETCH, spacing=5, margins=(16, 6, 8, 12))
        self._bar = BudgetBar(self.state, partial(self.run, "commit"))
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.editor_host)
        splitter.addWidget(boxed(column(self.evidence, buttons, spacing=0, grow=self.evidence)))
        splitter.setSizes([5800, 4200])
        self.setLayout(column(splitter, self._bar, spacing=0, grow=splitter))
        self.first_focus = self.table
        self.state.rows_changed.connect(self._go_where_wanted)
        self.table.chosen.connect(self._show_chosen)
        self.editor_host.mode_changed.connect(self._show_chosen)
        self.table.doubleClicked.connect(lambda: self.run("edit"))
        self.table.customContextMenuRequested.connect(lambda at: self._show_menu(self.table.viewport().mapToGlobal(at)))
        self._show_chosen()

    def refresh(self, changed: Changed) -> None:
        known = [agent.id for agent in (*self.session.snapshot.agents, *self.state.edited.snapshot.agents)]
        wanted = [each for each in (self.state.scope.agent, self.session.browsed_agent, *known) if each in known]
        if wanted and wanted[0] != self.state.scope.agent:
            self.state.open(TableScope(wanted[0]))
        else:
            self.state.refresh()
        monitor_of(self._shell).catch_up()

    def reveal(self, place: Place) -> None:
        """A path without a locator narrows the table to that document, and so does a line of a memory's index.

        `detail` may name a filter, or be a finding whose lessons are to be merged.
        """
        snapshot, path = self.session.snapshot, place.locator.path if place.locator else place.path
        agents = [agent for agent in snapshot.agents if place.agent in (agent.id, agent.name)]
        if (agent := snapshot.owner(path) or next(iter(agents), None)) is None:
            return
        info = snapshot.info(path)
        is_narrowed = info is not None and info.access in ("open", "sealed") and (not place.locator or is_index(path))
        self._wanted = key_of(snapshot, path, place.locator) if place.locator else None
        self._to_merge = place.detail if isinstance(place.detail, Finding) else None
        self.editor_host.set_aside()
        self.table.narrow(place.detail if isinstance(place.detail, str) else ALL, "")
        self.state.open(TableScope(agent.id, snapshot.proposal_path(path) if is_narrowed else ""))

    def run(self, name: str) -> None:
        if name == "find":
            self.header.words.setFocus()
            self.header.words.selectAll()
        elif name == "read":
            self.evidence.read_on()
        elif command := self._decisions.possible().get(name):
            command()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.table.words:
            self._show_all()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        for name, _, icon in _BUTTONS:
            self._buttons[name].restyle(icon=icon if self.width() >= _ROOM_FOR_ICONS else "")

    def _show_all(self) -> None:
        self.table.narrow(ALL, "")
        self.table.setFocus()

    def _go_where_wanted(self) -> None:
        wanted, self._wanted = self._wanted, None
        if wanted:
            self.table.arrive_at(wanted)
        finding, self._to_merge = self._to_merge, None
        if finding:
            self._decisions.merge_finding(finding)

    def _show_chosen(self) -> None:
        state, lesson, possible = self.state, self.table.current(), self._decisions.possible()
        is_empty = (
            not self.table.rows and state.is_settled and bool(state.scope.agent or not self.session.snapshot.agents)
        )
        self.table.setVisible(not is_empty)
        self._no_lessons.setVisible(is_empty and not state.rows)
        self._no_match.setVisible(is_empty and bool(state.rows))
        for name, *_ in COMMANDS:
            is_possible = name in possible or (name in ("find", "read") and not self.editor_host.editor)
            self._shell.commands.set_enabled(f"curate.{name}", is_possible)
        for name, button in self._buttons.items():
            button.setEnabled(name in possible)
        self._more.setEnabled("true" in possible)
        self._bar.show_for(lesson, is_editing=self.editor_host.editor is not None)
        self.session.later(self._show_evidence, owner=self)  # The table is painted first.

    def _show_evidence(self) -> None:
        self.evidence.show_row(self.table.current(), len(self.table.selected()))

    def _show_menu(self, point: QPoint) -> None:
        menu = PopupMenu(self)
        for names in _IN_THE_MENU:
            menu.addActions([self._shell.commands.item(f"curate.{name}") for name in names])
            menu.addSeparator()
        menu.popup(point)
