"""What follows a write: the one rule for what the team settings share and send."""

from dataclasses import dataclass

from studio.errors import StudioError
from studio.jobs import Control
from studio.sync.settings import TeamSettings
from studio.workspace import Workspace


@dataclass(frozen=True)
class Due:
    to_share: frozenset[str] = frozenset()  # Proposals, by id.
    to_send: str | None = None  # A commit.


def due(workspace: Workspace) -> Due:
    """Only reads. Most people have neither setting, so they do not wait for sync's imports."""
    settings, repository = TeamSettings.load(), workspace.repository
    if not settings.share_since and not settings.send_on_commit:
        return Due()
    from studio.actions.sharing import unshared_new
    from studio.sync.outgoing import other_commits
    from studio.sync.upstream import standing_of

    new, head = frozenset(proposal.id for proposal in unshared_new(workspace)), repository.commit_id()
    if not (settings.send_on_commit and head and standing_of(workspace).outgoing):
        return Due(new)
    # A commit made with git is no reason to send, and nor is the merge of a sync that could not.
    unprompted = repository.commit_id(f"{head}^2") or other_commits(repository, head, repository.commit_id(f"{head}^"))
    return Due(new, None if unprompted else head)


def follow_up(workspace: Workspace) -> list[str]:
    """Does what is due and asks nothing. The write itself has succeeded, so trouble here is only a warning."""
    notes: list[str] = []
    try:
        if (found := due(workspace)).to_share:
            from studio.actions.sharing import share_new

            notes += share_new(workspace)
            found = due(workspace)
        if found.to_send:
            from studio.actions.syncing import Consent, Exchange, uncommitted_words
            from studio.sync.sign_in import SignIn

            outcome = Exchange(workspace, SignIn(), Control()).sync(Consent())
            notes += outcome.notes
            if outcome.uncommitted:
                notes.append(f"{uncommitted_words(outcome.uncommitted)} Run “knowledge-studio sync --commit”.")
    except StudioError as error:
        notes.append(f"Not sent yet; run “knowledge-studio sync”. {error.message}")
    return list(dict.fromkeys(notes))
