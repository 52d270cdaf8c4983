"""Tells the commits that the studio made for this person from those that it should ask about before sending."""

import re
from dataclasses import dataclass

from studio.errors import StudioError
from studio.repository import Repository
from studio.repository.log import messages_since
from studio.review.commit_message import safe_line
from studio.workspace.records import DECISIONS, Decision

MERGE_TRAILER = "Synced-by"
_MOST_LISTED = 20
_MOST_EXAMINED = 500


@dataclass(frozen=True)
class OutgoingCommit:
    id: str
    author: str
    subject: str


class OtherCommits(StudioError):
    def __init__(self, commits: list[OutgoingCommit]) -> None:
        lines = [f"  {c.id[:8]}  {c.subject} ({c.author})" for c in commits[:_MOST_LISTED]]
        lines += [f"  and {len(commits) - _MOST_LISTED} more"] if commits[_MOST_LISTED:] else []
        opening = "Sync would also send these commits, which you did not make in the studio:"
        self.listing = "\n".join([opening, *lines])
        super().__init__(f"{self.listing}\nAdd --send-all to send them, or --receive-only.")
        self.commits = commits


def other_commits(repository: Repository, mine: str, sent: str | None) -> list[OutgoingCommit]:
    """Newest first. Another author's commit counts: the team may have taken it out of their history on purpose."""
    found = []
    for at, (commit, parents, author, email, message) in enumerate(messages_since(repository, mine, sent)):
        trailer = re.search(rf"^(Reviewed-by|{MERGE_TRAILER}): .*<{re.escape(email)}>$", message, re.M)
        own = trailer if at < _MOST_EXAMINED and trailer and email == _own_email(repository) else None
        merged = " " in parents
        if not own or not (own[1] == MERGE_TRAILER if merged else _only_reviewed(repository, commit, parents)):
            found.append(OutgoingCommit(commit, safe_line(author), safe_line(message.partition("\n")[0])))
    return found


def _own_email(repository: Repository) -> str:
    try:
        return repository.identity()[1]
    except StudioError:
        return ""


def _only_reviewed(repository: Repository, commit: str, parent: str) -> bool:
    """People write Reviewed-by too, and amend the studio's commits, so the files are held against its record."""
    paths, prefix = repository.differing_paths(parent or None, commit), repository.prefix
    reviewed: set[str] = set()
    for path in paths:
        if path.startswith(f"{prefix}{DECISIONS}/") and (found := repository.objects.read(f"{commit}:{path}")):
            try:
                reviewed |= {prefix + name for name in Decision.load(path, found[1]).paths}
            except StudioError:
                return False
    return all(path in reviewed or path.startswith(f"{prefix}.studio/") for path in paths)
