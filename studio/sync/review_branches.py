"""The branches that take a reviewer's commits when the team's own is protected. Nothing here uses the network."""

import re
from urllib.parse import quote

from studio.errors import StudioError
from studio.repository import Repository
from studio.repository.branches import REMOTES, Branch, branches
from studio.repository.log import commits_outside, merge_base
from studio.sync.choices import ChoicesNeeded
from studio.workspace.records import DECISIONS

REVIEW = "review/"
_ADDRESS = re.compile(
    r"(?:(?P<web>https?)://|ssh://|(?!\w+://))(?:[^@/]+@)?([\w.-]+\.\w+)(?P<port>:\d+(?=/))?[:/](.+?)(?:\.git)?/?"
)
_REQUEST_PAGES = {
    "github|gitea|forgejo|codeberg": "compare/{onto}...{branch}?expand=1",
    "gitlab": "-/merge_requests/new?merge_request[source_branch]={branch}&merge_request[target_branch]={onto}",
    "bitbucket.org": "pull-requests/new?source={branch}&dest={onto}",
}


class ReviewDisagrees(ChoicesNeeded):
    """In these choices, “mine” is the team's branch and “theirs” the review branch."""


class CannotAccept(StudioError):
    """The server takes nothing straight into the branch from this person either."""

    def __init__(self, name: str, onto: str, page: str, said: str) -> None:
        where = f"at {page}" if page else "on the server's web site"
        super().__init__(
            f"The server does not let you change “{onto}” directly, so “{name}” was not accepted. "
            f"If it wants a pull request, open one {where}.",
            said,
        )
        self.page, self.said = page, said


def review_branch_name(person: str, onto: str) -> str:
    word = re.sub(r"\W+", "-", person.lower()).strip("-") or "studio"
    return f"{REVIEW}{word}-{onto.replace('/', '-')}"


def is_review_branch(name: str, onto: str) -> bool:
    return bool(re.fullmatch(rf"{REVIEW}.+-{re.escape(onto.replace('/', '-'))}(-[0-9a-f]{{8}})?", name))


def never_sent(repository: Repository, remote: str, mine: str, theirs: str | None, *, merges: bool = True) -> list[str]:
    """The commits that are neither in the team's branch nor waiting in a review branch."""
    sent = [*filter(None, [theirs]), f"--glob={REMOTES}{remote}/{REVIEW}*"]
    return commits_outside(repository, mine, sent, merges=merges)


def holding_branch(repository: Repository, onto: str, mine: str, theirs: str | None) -> Branch | None:
    """The review branch that this person's unsent commits have gone to."""
    for branch in branches(repository).values():
        if branch.fetched and is_review_branch(branch.name, onto):
            shared = merge_base(repository, mine, branch.fetched)
            if shared and commits_outside(repository, shared, [theirs] if theirs else []):
                return branch
    return None


def is_accepted(repository: Repository, tip: str, into: str) -> bool:
    """Also where the server has squashed or rebased it, which leaves its records but not its commits."""
    base = merge_base(repository, into, tip)
    brought = set(repository.differing_paths(base or None, tip))
    lacking = brought & set(repository.differing_paths(into, tip))
    records = {path for path in brought if path.startswith(f"{repository.prefix}{DECISIONS}/")}
    return lacking.isdisjoint(records or brought)


def request_page(address: str, branch: str, onto: str) -> str:
    """Where a pull request is opened, on the hosts that are known by their names."""
    if not (parts := _ADDRESS.fullmatch(address)):
        return ""
    host, path = parts[2], parts[4].strip("/")
    page = next((page for names, page in _REQUEST_PAGES.items() if re.search(names, host, re.I)), "")
    site = f"{parts['web']}://{host}{parts['port'] or ''}" if parts["web"] else f"https://{host}"
    return page and f"{site}/{path}/{page.format(branch=quote(branch), onto=quote(onto))}"
