"""What stands beside the tree: the chosen row or its editor, its timeline, and the pending edits."""

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.ui.knowledge.commands import Commands
from studio.ui.knowledge.editor_host import EditorHost
from studio.ui.knowledge.menu_items import COMMANDS
from studio.ui.knowledge.navigator import Navigator
from studio.ui.knowledge.nodes import Spot
from studio.ui.knowledge.pending_edits import PendingEdits
from studio.ui.knowledge.row_page import RowPage
from studio.ui.knowledge.timeline import RowTimeline
from studio.ui.knowledge.tree import KnowledgeTree
from studio.ui.prompt import show_prompt
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.teach import show_teach
from studio.ui.tidy import show_tidy
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import EmptyState
from studio.ui.widgets.layout import column, row
from studio.ui.widgets.menus import PopupMenu, under

_ROOM_FOR_THE_TIMELINE = 780
_ON_A_ROW = (("add", "edit", "text", "remove"), ("up", "down", "move"), ("pin", "copy", "contribute"))


class DetailPane(QWidget):
    def __init__(self, shell: Shell, tree: KnowledgeTree) -> None:
        super().__init__()
        self.shell, self.session, self.tree = shell, shell.session, tree
        self.navigator = Navigator(shell, tree, self)
        self.row_page = RowPage(shell, self.navigator.go)
        self._pending = PendingEdits(shell, self.navigator)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.row_page)
        self.editor_host = EditorHost(shell, self.navigator, self._pages, tree)
        self.commands = Commands(shell, self.navigator, self.editor_host, self._pending)
        self._buttons = {
            "add": Button("Add", partial(self.run, "add"), icon="plus"),
            "edit": Button("Edit", partial(self.run, "edit"), icon="pencil"),
        }
        self._teach = Button("Teach", self._show_teach, icon="sparkles")
        self._prompt = Button("Prompt", self._show_prompt, icon="eye")
        self._more: Button = Button(on_click=lambda: self._show_menu(under(self._more)), icon="ellipsis", tip="More")
        for button in (*self._buttons.values(), self._teach, self._prompt, self._more):
            self.row_page.buttons.addWidget(button)
        self._timeline = RowTimeline(shell, self.navigator)
        for widget in (self._pending, self._timeline.event_section, self._timeline.card):
            self.row_page.below.addWidget(widget)
        middle = column(self.editor_host, self._pending.bar, spacing=0, grow=self.editor_host)
        self.setLayout(row(middle, self._timeline.pane, spacing=0, grow=middle))
        self.navigator.details_changed.connect(self._show_details)
        self.editor_host.mode_changed.connect(self._make_room)
        self._pending.diff_appeared.connect(partial(self.row_page.bring_into_view, self._pending))
        self._timeline.event_clicked.connect(partial(self.row_page.bring_into_view, self._timeline.event_section))
        self.tree.chosen.connect(self.editor_host.set_aside)
        self.tree.invoked.connect(partial(self.run, "edit"))
        self.tree.dropped.connect(self.commands.drop)
        self.tree.customContextMenuRequested.connect(self._show_row_menu)
        for signal in (self.navigator.edited_changed, self.editor_host.mode_changed, self.tree.chosen):
            signal.connect(self._enable_commands)
        self._enable_commands()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        self._timeline.arrange(
            is_wide=self.width() >= _ROOM_FOR_THE_TIMELINE, is_editing=self.editor_host.editor is not None
        )
        self._pending.show_bar(self.editor_host.editor is None)

    def reveal(self, place: Place) -> None:
        self.editor_host.set_aside()
        self.navigator.go(Spot(place.agent, path=place.path, locator=place.locator))

    def run(self, name: str) -> None:
        if command := self.commands.possible().get(name):
            command()

    def _enable_commands(self) -> None:
        possible, edited, registry = self.commands.possible(), self.navigator.edited, self.shell.commands
        for name, *_ in COMMANDS:
            registry.set_enabled(f"knowledge.{name}", name in possible)
        registry.item("knowledge.undo").setText(f"Undo {edited.undo}".strip())
        registry.item("knowledge.redo").setText(f"Redo {edited.redo}".strip())

    def _show_details(self) -> None:
        self._enable_commands()
        if (details := self.navigator.details) is None:
            self._show_nothing()
            return
        self.session.browsed_agent = details.agent.id
        node = details.node
        self._buttons["add"].setVisible(
            bool(details.places) or (node.writable and not node.entry and not node.is_broken)
        )
        self._buttons["edit"].setVisible(details.can_retype and node.kind in ("entry", "document"))
        self._teach.setVisible(node.kind == "agent" and self._is_on_disk(node.agent))
        self.row_page.show_details(details)
        self._pages.setCurrentWidget(self.row_page)

    def _is_on_disk(self, agent_id: str) -> bool:
        return any(agent.id == agent_id for agent in self.session.snapshot.agents)

    def _show_nothing(self) -> None:
        if self._pages.count() == 1:
            text = "Bring in Markdown that you already have, or begin with a starter."
            include = ("Add a Markdown file or folder…", partial(self.commands.start, "include"))
            starter = ("Add a starter", partial(self.shell.go, "starter"))
            self._pages.addWidget(EmptyState("library", "No knowledge here yet", text, include, starter))
        self._pages.setCurrentIndex(1)

    def _show_teach(self) -> None:
        if details := self.navigator.details:
            show_teach(self.shell, details.agent.id)

    def _show_prompt(self) -> None:
        if details := self.navigator.details:
            known = [agent for agent in self.session.snapshot.agents if agent.id == details.agent.id]
            if known:
                show_prompt(self.shell, known[0], details.node.path)
            else:
                self.shell.banner.info(f"{details.agent.name} has a prompt once your edits are committed.")

    def _show_row_menu(self, point: QPoint) -> None:
        self._show_menu(self.tree.viewport().mapToGlobal(point))

    def _show_menu(self, point: QPoint) -> None:
        if (node := self.tree.current()) is None:
            return
        shell, possible, menu = self.shell, self.commands.possible(), PopupMenu(self)
        for names in _ON_A_ROW:
            menu.addActions([shell.commands.item(f"knowledge.{name}") for name in names if name in possible])
            menu.addSeparator()
        if self._is_on_disk(node.agent):
            menu.addAction("Teach This Agent…", partial(show_teach, shell, node.agent))
            menu.addAction("Tidy This Agent…", partial(show_tidy, shell, node.agent))
            menu.addAction("Show Its Health", partial(shell.go, "health", Place(agent=node.agent)))
        menu.popup(point)
