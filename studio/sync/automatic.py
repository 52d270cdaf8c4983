"""What the two team settings add to a command that filed or committed something."""

from pathlib import Path

from studio.errors import StudioError
from studio.sync.settings import TeamSettings


def follow_up(folder: Path) -> list[str]:
    """Lines for standard error. The command itself has succeeded, so trouble here is only a warning."""
    settings = TeamSettings.load()
    if not settings.share_since and not settings.send_on_commit:
        return []
    from studio.jobs import Control
    from studio.sync.exchange import Consent, Exchange, uncommitted_words
    from studio.sync.sharing import share_new
    from studio.sync.sign_in import SignIn
    from studio.sync.upstream import standing_of
    from studio.workspace import Workspace

    notes: list[str] = []
    try:
        workspace = Workspace(folder)
        notes += share_new(workspace)
        if settings.send_on_commit and standing_of(workspace).outgoing:
            outcome = Exchange(workspace, SignIn(), Control()).sync(Consent())
            notes += outcome.notes
            if outcome.uncommitted:
                notes.append(f"{uncommitted_words(outcome.uncommitted)} Run “knowledge-studio sync --commit”.")
    except StudioError as error:
        notes.append(f"Not sent yet; run “knowledge-studio sync”. {error.message}")
    return list(dict.fromkeys(notes))
