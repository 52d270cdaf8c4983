"""Sharing a proposal, and what colleagues have said and decided about it."""

from datetime import datetime
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout

from studio.actions.sharing import Comment, Decided, Shared, comment, comments_on, share, share_new, who_decided
from studio.actions.team_news import mark_read, unread
from studio.jobs import Control
from studio.text.invisible import reveal
from studio.ui.saving_dialog import SavingDialog
from studio.ui.screen import Place
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Card
from studio.ui.widgets.labels import Chip, ElidedLabel, Glyph, Label
from studio.ui.widgets.layout import STRETCH, clear, column, row
from studio.ui.widgets.text_editor import TextEditor
from studio.ui.wording import age
from studio.workspace.records import Proposal


def share_proposal(shell: Shell, proposal: Proposal) -> None:
    workspace = shell.session.workspace

    def shared(result: Shared) -> None:
        _offer_sync(shell, f"“{proposal.title}” is shared.")
        if result.id != proposal.id:
            shell.go("inbox", Place(proposal=result.id))

    shell.session.write("Sharing", lambda _: share(workspace, proposal.id), shared)


def share_new_proposals(shell: Shell) -> None:
    workspace = shell.session.workspace

    def report(problems: list[str]) -> None:
        if problems:
            shell.banner.warning(" ".join(problems))

    shell.session.write("Sharing", lambda _: share_new(workspace), report)


def _offer_sync(shell: Shell, news: str) -> None:
    shell.banner.success(
        f"{news} The team sees it after a sync.", ("Sync now", partial(shell.commands.trigger, "sync"))
    )


class CommentDialog(SavingDialog):
    def __init__(self, shell: Shell, proposal: Proposal) -> None:
        super().__init__(shell, "Add a comment", f"Everyone who reviews “{proposal.title}” sees it.", "Add comment")
        self._proposal = proposal
        self._text = TextEditor("Comment", placeholder="Ask for a second opinion, or give one", lines=5)
        self.body.addWidget(self._text)
        self._text.setFocus()

    def submit(self) -> None:
        work = partial(comment, self.workspace, self._proposal.id, self._text.text())
        self.save(work, lambda _: _offer_sync(self.shell, "Your comment is saved."))


class Discussion(Card):
    def __init__(self, shell: Shell, proposal: Proposal) -> None:
        super().__init__(spacing=10)
        self._session, self._id = shell.session, proposal.id
        self._unread: list[Comment] = []
        self.setAccessibleName("Discussion")
        self.hide()
        self._session.changed.connect(self._load)
        self._load(Changed(head=True))

    def _load(self, changed: Changed) -> None:
        workspace, proposal_id = self._session.workspace, self._id

        def read(_: Control) -> tuple[list[Comment], list[Decided], list[Comment]]:
            comments = comments_on(workspace.at(), proposal_id)
            return comments, who_decided(workspace.at(), proposal_id), unread(workspace, comments)

        if changed.head:
            self._session.read(("discussion", id(self)), read, self._show)

    def _show(self, found: tuple[list[Comment], list[Decided], list[Comment]]) -> None:
        self._unread = found[2]
        remarks = [(c.created, "message-square", c.author, c.text, c in self._unread) for c in found[0]]
        remarks += [(d.when, "list-checks", d.summary, d.reasons, False) for d in found[1]]
        clear(self.body)
        for remark in sorted(remarks):
            self.body.addLayout(_remark(*remark))
        self.setVisible(bool(remarks))
        self._note_read()

    def showEvent(self, event: QShowEvent) -> None:
        self._note_read()

    def _note_read(self) -> None:
        if self._unread and self.isVisible():
            workspace, shown, self._unread = self._session.workspace, self._unread, []
            self._session.write("Noting what you have read", lambda _: mark_read(workspace, shown), refresh=False)


def _remark(when: datetime, icon: str, who: str, text: str, is_new: bool) -> QVBoxLayout:
    marks = [Label(age(when), "small", "muted"), *([Chip("New", "accent")] if is_new else [])]
    heading = row(Glyph(icon, size=14), ElidedLabel(who, "strong"), *marks, STRETCH)
    words = [row(Label(reveal(text), wrap=True), margins=(22, 0, 0, 0))] if text else []
    return column(heading, *words, spacing=2)
