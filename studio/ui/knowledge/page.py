"""The Knowledge screen: the tree, and beside it the chosen row."""

from PySide6.QtWidgets import QSplitter

from studio.ui.knowledge.navigator import Navigator
from studio.ui.knowledge.nodes import Spot
from studio.ui.knowledge.reader import Reader
from studio.ui.screen import Page, Place
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.widgets.layout import LIST_WIDTH, Pane, column


class KnowledgePage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.navigator = Navigator(shell, self)
        self.tree = self.navigator.tree
        self.reader = Reader(shell, self.navigator.go)
        splitter = QSplitter()
        splitter.addWidget(Pane(column(self.tree)))
        splitter.addWidget(self.reader)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([LIST_WIDTH, 600])
        self.setLayout(column(splitter))
        self.setFocusProxy(self.tree)
        self.navigator.subject_changed.connect(self._show_subject)

    def refresh(self, changed: Changed) -> None:
        self.navigator.refresh()

    def reveal(self, place: Place) -> None:
        self.navigator.go(Spot(place.agent, path=place.path, locator=place.locator))

    def _show_subject(self) -> None:
        if subject := self.navigator.subject:
            self.reader.show_subject(subject)
