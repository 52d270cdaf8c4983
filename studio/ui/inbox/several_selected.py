"""Stands in for a proposal while several are selected."""

from PySide6.QtWidgets import QLineEdit

from studio.ui.inbox import verdicts
from studio.ui.inbox.state import InboxState
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import EmptyState
from studio.ui.widgets.dialog import Dialog
from studio.wording import counted
from studio.workspace.records import Proposal


def reject_all(shell: Shell, state: InboxState, proposals: list[Proposal]) -> None:
    """Rejects what is undecided, with one reason."""
    number = sum(len(verdicts.undecided(state, proposal)) for proposal in proposals)
    if not number:
        shell.banner.info("Every change here has a verdict already.")
        return
    note = "Later suggestions take your reason into account, and you can bring any of these back."
    dialog = Dialog(shell, f"Reject {counted(number, 'undecided change')}?", note)
    reason = QLineEdit(placeholderText="Why not? (optional)")
    reason.setAccessibleName("Reason")
    dialog.body.addWidget(reason)

    def reject() -> None:
        waiting = [(proposal, changes) for proposal in proposals if (changes := verdicts.undecided(state, proposal))]
        verdicts.reject_many(state, waiting, reason.text().strip())
        dialog.accept()

    dialog.add_button("Reject", reject)
    dialog.open()
    reason.setFocus()


class SeveralSelected(EmptyState):
    def __init__(self, shell: Shell, state: InboxState) -> None:
        super().__init__("list-checks", "")
        self._state = state
        self._proposals: list[Proposal] = []
        self.buttons.addWidget(Button("Reject all…", lambda: reject_all(shell, state, self._proposals), icon="x"))
        self.buttons.addWidget(Button("Clear verdicts", self.clear_verdicts, icon="undo-2"))

    def show_proposals(self, proposals: list[Proposal]) -> None:
        self._proposals = proposals
        changes = counted(sum(len(proposal.changes) for proposal in proposals), "change")
        self.title.setText(f"{len(proposals):,} proposals selected")
        self.text.setText(f"They hold {changes}. Approving them all leaves out any with a warning or a conflict.")

    def clear_verdicts(self) -> None:
        decided = [(proposal, proposal.changes) for proposal in self._proposals if any(self._state.tally(proposal.id))]
        verdicts.clear_many(self._state, decided)
