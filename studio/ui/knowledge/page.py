"""The Knowledge screen: the tree, the chosen row or its editor, and its timeline."""

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QSplitter, QStackedWidget

from studio.ui.knowledge import COMMANDS, STARTS
from studio.ui.knowledge.commands import Commands
from studio.ui.knowledge.desk import Desk
from studio.ui.knowledge.navigator import Navigator
from studio.ui.knowledge.nodes import Spot
from studio.ui.knowledge.pending import PendingEdits
from studio.ui.knowledge.reader import Reader
from studio.ui.knowledge.timeline import Timeline
from studio.ui.prompt import show_prompt
from studio.ui.screen import Page, Place
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.tidy import show_tidy
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import EmptyState
from studio.ui.widgets.layout import LIST_WIDTH, STRETCH, Pane, boxed, column, row

_ROOM_FOR_THE_TIMELINE = 1060
_ON_A_ROW = (("add", "edit", "text", "remove"), ("up", "down", "move"), ("pin", "copy"))


class KnowledgePage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.navigator = Navigator(shell, self)
        self.tree = self.navigator.tree
        self.reader = Reader(shell, self.navigator.go)
        self._pending = PendingEdits(shell, self.navigator)
        self._reading = QStackedWidget()
        self._reading.addWidget(self.reader)
        self.desk = Desk(shell, self.navigator, self._reading)
        self.commands = Commands(shell, self.navigator, self.desk, self._pending)
        self._buttons = {
            "add": Button("Add", partial(self.run, "add"), icon="plus"),
            "edit": Button("Edit", partial(self.run, "edit"), icon="pencil"),
        }
        self._prompt = Button("Prompt", self._show_prompt, icon="eye")
        self._more = Button(on_click=self._show_more, icon="ellipsis", tip="More")
        for button in (*self._buttons.values(), self._prompt, self._more):
            self.reader.buttons.addWidget(button)
        self._timeline = Timeline(shell, self.navigator)
        for widget in (self._pending, self._timeline.event_section, self._timeline.card):
            self.reader.below.addWidget(widget)
        self._lay_out()
        self.setFocusProxy(self.tree)
        self.navigator.subject_changed.connect(self._show_subject)
        self.desk.mode_changed.connect(self._place_timeline)
        self.tree.chosen.connect(self.desk.set_aside)
        self.tree.invoked.connect(partial(self.run, "edit"))
        self.tree.dropped.connect(self.commands.drop)
        self.tree.customContextMenuRequested.connect(self._show_row_menu)
        for signal in (self.navigator.edited_changed, self.desk.mode_changed, self.tree.chosen):
            signal.connect(self._enable_commands)
        self._enable_commands()

    def _lay_out(self) -> None:
        new = Button("New", icon="plus", kind="quiet")
        new.setMenu(starts := QMenu(new))
        starts.addActions([self.shell.catalogue.item(f"knowledge.{name}") for name, _ in STARTS])
        splitter = QSplitter()
        splitter.setChildrenCollapsible(False)
        splitter.addWidget(Pane(column(self.tree, row(new, STRETCH, margins=(8, 4, 8, 8)), spacing=0)))
        splitter.addWidget(boxed(column(self.desk, self._pending.bar, spacing=0, grow=self.desk)))
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([LIST_WIDTH, 600])
        self.setLayout(row(splitter, self._timeline.pane, spacing=0, grow=splitter))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_timeline()

    def _place_timeline(self) -> None:
        self._timeline.arrange(is_wide=self.width() >= _ROOM_FOR_THE_TIMELINE, is_editing=self.desk.editor is not None)

    def refresh(self, changed: Changed) -> None:
        self.navigator.refresh()

    def reveal(self, place: Place) -> None:
        self.desk.set_aside()
        self.navigator.go(Spot(place.agent, path=place.path, locator=place.locator))

    def run(self, name: str) -> None:
        if command := self.commands.possible().get(name):
            command()

    def _enable_commands(self) -> None:
        possible, edited, catalogue = self.commands.possible(), self.navigator.edited, self.shell.catalogue
        for name, *_ in COMMANDS:
            catalogue.set_enabled(f"knowledge.{name}", name in possible)
        catalogue.item("knowledge.undo").setText(f"Undo {edited.undo}".strip())
        catalogue.item("knowledge.redo").setText(f"Redo {edited.redo}".strip())

    def _show_subject(self) -> None:
        self._enable_commands()
        if (subject := self.navigator.subject) is None:
            self._show_nothing()
            return
        self.session.shared["agent"] = subject.agent.id
        node = subject.node
        self._buttons["add"].setVisible(
            bool(subject.places) or (node.writable and not node.entry and not node.is_broken)
        )
        self._buttons["edit"].setVisible(subject.can_retype and node.kind in ("entry", "document"))
        self.reader.show_subject(subject)
        self._reading.setCurrentWidget(self.reader)

    def _show_nothing(self) -> None:
        if self._reading.count() == 1:
            text = "Bring in Markdown that you already have, or start a specialist."
            include = ("Add a Markdown file or folder…", partial(self.commands.start, "include"))
            specialist = ("New specialist…", partial(self.commands.start, "specialist"))
            self._reading.addWidget(EmptyState("library", "No knowledge here yet", text, include, specialist))
        self._reading.setCurrentIndex(1)

    def _show_prompt(self) -> None:
        if subject := self.navigator.subject:
            known = [agent for agent in self.session.snapshot.agents if agent.id == subject.agent.id]
            if known:
                show_prompt(self.shell, known[0])
            else:
                self.shell.banner.info(f"{subject.agent.name} has a prompt once your edits are committed.")

    def _show_more(self) -> None:
        self._show_menu(self._more.mapToGlobal(self._more.rect().bottomLeft()))

    def _show_row_menu(self, point: QPoint) -> None:
        self._show_menu(self.tree.viewport().mapToGlobal(point))

    def _show_menu(self, point: QPoint) -> None:
        if (node := self.tree.current()) is None:
            return
        shell, possible, menu = self.shell, self.commands.possible(), QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        for names in _ON_A_ROW:
            menu.addActions([shell.catalogue.item(f"knowledge.{name}") for name in names if name in possible])
            menu.addSeparator()
        if any(agent.id == node.agent for agent in self.session.snapshot.agents):
            menu.addAction("Teach This Agent…", partial(shell.catalogue.trigger, "teach"))
            menu.addAction("Tidy This Agent…", partial(show_tidy, shell, node.agent))
            menu.addAction("Show Its Health", partial(shell.go, "health", Place(agent=node.agent)))
        menu.popup(point)
