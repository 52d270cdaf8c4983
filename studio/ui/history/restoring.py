"""Files the proposal that undoes an event, and leads to it."""

from studio.actions.restoring import undo_event
from studio.history import Event
from studio.jobs import Control
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.workspace.records import Proposal


def restore(shell: Shell, event: Event) -> None:
    """Undo any event; for a removal, that is restoring the entry."""
    history = shell.session.history

    def file(_: Control) -> Proposal:
        return undo_event(history, event)

    shell.session.write(
        "Restoring" if event.difference.kind == "removed" else "Undoing", file, lambda p: offer(shell, p)
    )


def offer(shell: Shell, proposal: Proposal) -> None:
    review = ("Review", lambda: shell.go("inbox", Place(proposal=proposal.id)))
    shell.banner.success(f"Added to the Inbox: {proposal.title}. Nothing changes until you approve it.", review)
