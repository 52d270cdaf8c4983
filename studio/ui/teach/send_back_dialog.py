"""Asks for the comment with which a change goes back to the model."""

from studio.knowledge.change import Change
from studio.learning.triggers import SentBack
from studio.ui.shell import Shell
from studio.ui.teach.start_jobs import start_jobs
from studio.ui.widgets.cards import Card
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.diff_view import DiffView
from studio.ui.widgets.text_editor import TextEditor
from studio.ui.wording import is_code, texts_of
from studio.workspace.records import Proposal


class _UnsentComments(dict[str, str]):
    """What has been typed and not sent, which outlasts the dialog."""


class SendBackDialog(Dialog):
    def __init__(self, shell: Shell, proposal: Proposal, change: Change, model: str) -> None:
        text = f"{model} revises the change as you ask, and the revision takes its place for you to review."
        super().__init__(shell, "Send back with a comment", text, width=680)
        self._shell, self._proposal, self._change = shell, proposal, change
        self._unsent = shell.session.keep(_UnsentComments)
        hint = "What should be different? It can be the wording, or the place."
        self._comment = TextEditor("Comment", self._unsent.get(change.id, ""), placeholder=hint, lines=4)
        self._comment.textChanged.connect(self._remember)
        self.body.addWidget(Card(DiffView(*texts_of(change), max_height=200, code=is_code(change)), margins=0))
        self.body.addWidget(self._comment)
        self.add_button("Send back", self._start)
        self._comment.setFocus()

    def _remember(self) -> None:
        self._unsent[self._change.id] = self._comment.text()

    def _start(self) -> None:
        comment = self._comment.text().strip()
        if not comment:
            self.show_error("Say what should be different.")
            return
        self.hold()
        trigger = SentBack(kind="revision", proposal=self._proposal.id, change=self._change.id, comment=comment)
        start_jobs(self._shell, [trigger], self.accept, self.show_error, self)
