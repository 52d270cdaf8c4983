"""Offers the first files of each layout. They arrive as a proposal, like every other change."""

from functools import partial

from studio.actions.new_files import propose_starter
from studio.knowledge.layouts import LAYOUTS
from studio.knowledge.layouts.base import Layout
from studio.ui.screen import Page, Place
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import FORM_PAGE_WIDTH, ScrollPage, boxed, column, row
from studio.workspace.records import Proposal


class StarterPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.session, shell.stack)
        self.shell = shell
        self._title = Label(role="title")
        note = "Choose how your agents will keep what they learn. You review the new files before anything is written."
        cards = [self._card(layout) for layout in LAYOUTS.values()]
        content = boxed(column(self._title, Label(note, tone="muted", wrap=True), 4, *cards, spacing=10))
        self.setLayout(column(ScrollPage(content, widest=FORM_PAGE_WIDTH)))

    def refresh(self, changed: Changed) -> None:
        self._title.setText("Add a starter" if self.session.snapshot.agents else "This folder holds no knowledge yet")

    def _card(self, layout: Layout) -> Card:
        files = ElidedLabel(", ".join(layout.starter()), "small", "muted")
        words = column(Label(layout.label, "strong"), Label(layout.summary, wrap=True), files, spacing=3)
        button = Button("Start with this", partial(self._propose, layout), name=f"Start with {layout.label}")
        return Card(row(words, button, spacing=20, grow=words), margins=14)

    def _propose(self, layout: Layout) -> None:
        workspace, snapshot = self.session.workspace, self.session.snapshot

        self.session.write("Proposing a starter", lambda _: propose_starter(workspace, snapshot, layout), self._review)

    def _review(self, proposal: Proposal) -> None:
        self.shell.go("inbox", Place(proposal=proposal.id))
