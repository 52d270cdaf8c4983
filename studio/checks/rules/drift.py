"""Entries whose related files have changed since they did. That is common, so it is a hint, ranked by how much."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from studio.checks.finding import Evidence, Finding
from studio.checks.rule import Rule
from studio.checks.scope import CheckedDocument, Scope
from studio.history.file_history import FileHistory
from studio.knowledge.entry import digest_of
from studio.repository.log import Commit
from studio.wording import counted, day_and_year, listed

_MOST_MEASURED = 12
_COMMITS_SHOWN = 8


class _Drift(NamedTuple):
    message: str
    basis: str
    weight: float
    evidence: tuple[Evidence, ...]


class Drift(Rule):
    name = "drift"
    label = "Related code changed"
    why = "The code has moved on since these were written. Most still hold; those with the most change come first."
    order = 40

    def in_document(self, scope: Scope, subject: CheckedDocument) -> Iterator[Finding]:
        if not scope.past:
            return
        for entry, lesson in subject.lessons:
            files = [path for path in scope.related_files(entry, lesson) if path != entry.path]
            if not files or not (written := scope.written(entry)):
                continue
            if drift := scope.once((self.name, written.age, *files), partial(_measure, scope.past, files, written)):
                message, basis, weight, proof = drift
                yield self.finding("hint", subject.agent, entry, message, basis=basis, weight=weight, evidence=proof)


def _measure(past: FileHistory, files: list[str], written: Commit) -> _Drift | None:
    changed = [
        touches for path in files if (touches := past.since(path, written)) and touches[-1].old != touches[0].new
    ]
    if not changed:
        return None
    changed.sort(key=len, reverse=True)
    commits = sorted({touch.commit for touches in changed for touch in touches}, key=lambda commit: commit.age)
    differing = total = 0
    for touches in changed[:_MOST_MEASURED]:
        then, now = (Counter(past.data(blob).splitlines()) for blob in (touches[-1].old, touches[0].new))
        differing += (then - now).total() + (now - then).total()
        total += then.total() + now.total()
    # One busy file in a cited folder says little about a lesson on the whole folder.
    share = differing / max(total, 1) * len(changed) / len(files)
    names = listed([touches[0].path for touches in changed], 2)
    times = counted(len(commits), "commit")
    lines = [commit.line for commit in commits[:_COMMITS_SHOWN]]
    return _Drift(
        f"{names} changed in {times} since this was written.",
        digest_of(" ".join(sorted(touches[0].new for touches in changed))),
        (share + differing / (differing + 100) + len(commits) / (len(commits) + 5)) / 3,
        (Evidence(f"{differing:,} lines differ since {day_and_year(written.date)}", "\n".join(lines)),),
    )


RULE = Drift()
