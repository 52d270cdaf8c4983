"""The Knowledge screen. Its tree is filled as a workspace opens; the rest is built when someone first looks."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QSplitter

from studio.ui.knowledge import nodes
from studio.ui.knowledge.menu_items import COMMANDS, STARTS
from studio.ui.knowledge.tree import KnowledgeTree
from studio.ui.knowledge.view_switch import ViewSwitch
from studio.ui.screen import Page, Place
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.layout import LIST_WIDTH, STRETCH, Pane, boxed, column, row

if TYPE_CHECKING:
    from studio.ui.knowledge.detail_pane import DetailPane


class KnowledgePage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.session, shell.stack)
        self.shell = shell
        self.tree = KnowledgeTree()
        new = Button("New", icon="plus", kind="quiet")
        new.setMenu(starts := QMenu(new))
        starts.addActions([shell.commands.item(f"knowledge.{name}") for name, _ in STARTS])
        self._beside = column()
        splitter = QSplitter(childrenCollapsible=False)
        foot = row(new, STRETCH, ViewSwitch(shell, is_table=False, place=self._place), margins=(8, 4, 8, 8))
        splitter.addWidget(Pane(column(self.tree, foot, spacing=0, margins=(0, 8, 0, 0))))
        splitter.addWidget(boxed(self._beside))
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([LIST_WIDTH, 600])
        self.setLayout(column(splitter))
        self.first_focus = self.tree
        rows = nodes.under_headings((agent, nodes.bare_node(agent)) for agent in self.session.snapshot.agents)
        self.tree.show_outline(nodes.Outline({nodes.ROOT: rows}))
        for name, *_ in COMMANDS:
            shell.commands.set_enabled(f"knowledge.{name}", False)

    @cached_property
    def details(self) -> DetailPane:
        from studio.ui.knowledge.detail_pane import DetailPane

        self._beside.addWidget(details := DetailPane(self.shell, self.tree))
        return details

    def _place(self) -> Place:
        if (node := self.tree.current()) is None:
            return Place(self.session.browsed_agent)
        return Place(node.agent, node.path, node.entry.locator if node.entry and node.kind == "entry" else None)

    def refresh(self, changed: Changed) -> None:
        self.details.navigator.refresh()

    def reveal(self, place: Place) -> None:
        self.details.reveal(place)
