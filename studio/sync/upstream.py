"""Where this branch is sent, and how far apart the two were at the last contact. Nothing here uses the network."""

from dataclasses import dataclass

from studio.errors import StudioError
from studio.repository import Repository
from studio.repository.branches import HEADS
from studio.repository.log import count_commits
from studio.sync.review_branches import never_sent
from studio.sync.sign_in import without_credentials
from studio.workspace import Workspace


class NoRemote(StudioError):
    pass


class Unpublished(StudioError):
    """The team's copy has no branch that this one is known to belong to."""

    def __init__(self, upstream: "Upstream") -> None:
        super().__init__(
            f"The branch “{upstream.branch}” is not shared with {upstream.address} yet. "
            "To share it under that name, run “knowledge-studio sync --publish”."
        )
        self.upstream = upstream


@dataclass(frozen=True)
class Upstream:
    remote: str
    address: str  # For display.
    branch: str  # Its name on the server.
    local: str  # The full name of the branch here.
    tracked: bool

    @property
    def tracking_ref(self) -> str:
        return f"refs/remotes/{self.remote}/{self.branch}"


@dataclass(frozen=True)
class Standing:
    upstream: Upstream | None = None
    incoming: int = 0
    outgoing: int = 0


def upstream_of(repository: Repository) -> Upstream:
    repository.read_config()
    config, local = repository.config, repository.branch()
    remotes = [key[7:-4] for key in config if key.startswith("remote.") and key.endswith(".url")]
    if not remotes:
        raise NoRemote(
            "This workspace is only on this computer. Make an empty repository on your team's git server, then run "
            "“knowledge-studio sync --connect ADDRESS”."
        )
    if local is None:
        raise StudioError("This folder shows an old version rather than a branch. Run “git switch BRANCH”, then sync.")
    name = local.removeprefix(HEADS)
    remote, merged = config.get(f"branch.{name}.remote"), config.get(f"branch.{name}.merge", "")
    # A branch made from the team's main one follows it, but its work must not be sent there unasked.
    tracked = merged == local or (merged.startswith(HEADS) and config.get("push.default") in ("upstream", "tracking"))
    if remote not in remotes:
        remote, tracked = "origin" if "origin" in remotes else remotes[0], False
    address = without_credentials(config[f"remote.{remote}.url"])
    return Upstream(remote, address, merged.removeprefix(HEADS) if tracked else name, local, tracked)


def same_files(repository: Repository, mine: str | None, theirs: str | None) -> bool:
    """So it is after a review branch was accepted as one new commit: mine are left over, with nothing to add."""
    trees = {commit and repository.objects.read(f"{commit}^{{tree}}", 0) for commit in (mine, theirs)}
    return len(trees) == 1


def standing_of(workspace: Workspace) -> Standing:
    repository = workspace.repository
    try:
        upstream = upstream_of(repository)
    except StudioError:
        return Standing()
    if not upstream.tracked:
        return Standing(upstream)
    mine, theirs = repository.commit_id(), repository.commit_id(upstream.tracking_ref)
    is_settled = not mine or same_files(repository, mine, theirs)
    outgoing = 0 if is_settled else len(never_sent(repository, upstream.remote, str(mine), theirs))
    return Standing(upstream, count_commits(repository, theirs, mine), outgoing)
