"""How much waits for review, for the commands that people run anyway."""

from studio.wording import counted
from studio.workspace import Workspace


def waiting_note(workspace: Workspace) -> str:
    """A sentence, or nothing. Repeats count once, as in the inbox, and uncommitted edits are not looked for."""
    from studio.workspace.records import SHARED_INBOX

    folders = (workspace.private / "proposals", workspace.hand_edits / "proposals", workspace.folder / SHARED_INBOX)
    if not any(any(folder.glob("*.json")) for folder in folders):
        return ""  # Most checks need not load the write path.
    from studio.review.store import Store
    from studio.review.twins import Cards

    store = Store(workspace)
    filed = {proposal.id: proposal for proposal in store.proposals([])} | store.shared([])
    if not (number := len(Cards(list(filed.values()), {}).proposals)):
        return ""
    return f"{counted(number, 'proposal')} {'waits' if number == 1 else 'wait'} for review: knowledge-studio inbox"
