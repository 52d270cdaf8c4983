"""A range's changes and new findings, written for a pull request and for GitHub's annotations."""

from collections import Counter
from collections.abc import Sequence

from studio.checks.finding import Finding
from studio.checks.run import check
from studio.knowledge.change import Change
from studio.review.commit_message import describe
from studio.review.sources.committed_range import CommittedChanges
from studio.text.escaping import fenced, markdown_text
from studio.text.invisible import reveal
from studio.text.secrets import redact
from studio.wording import counted, shortened
from studio.workspace import Snapshot, Workspace

_LONGEST_PAGE = 60_000  # GitHub refuses a comment of over 65,536 characters.
_LONGEST_TEXT = 4_000
_MOST_FINDINGS = 50
_LEVELS = {"error": "error", "warning": "warning", "hint": "notice"}


def new_findings(workspace: Workspace, found: CommittedChanges) -> list[Finding]:
    """Those at the range's end that its start did not have. Code that moved can make an old lesson stale."""

    def of(snapshot: Snapshot) -> Sequence[Finding]:
        return [finding for finding in check(workspace, snapshot).findings if finding.severity != "hint"]

    def about(finding: Finding) -> tuple[str, str, str]:
        return finding.rule, finding.path, finding.locator.digest if finding.locator else ""

    base = found.between.base
    earlier, new = Counter(map(about, of(base) if base.revision else ())), []
    for finding in of(found.between.work):
        earlier[about(finding)] -= 1
        if earlier[about(finding)] < 0:
            new.append(finding)
    return new


def as_markdown(found: CommittedChanges, findings: Sequence[Finding]) -> str:
    changes = found.waiting
    summary = f"{counted(len(changes), 'change')} to review and {counted(len(findings), 'new finding')}."
    parts = ["## What the agents learned", summary, *(["### New findings"] if findings else [])]
    rows = [f"- **{f.severity}** {markdown_text(f'{f.path}:{f.line}: {f.title}: {f.message}')}" for f in findings]
    parts += ["\n".join(rows[:_MOST_FINDINGS])] if rows else []
    parts += [f"{len(rows) - _MOST_FINDINGS:,} more findings are not shown."] if rows[_MOST_FINDINGS:] else []
    room = _LONGEST_PAGE - sum(map(len, parts))
    for at, change in enumerate(changes):
        room -= len(section := _section(change))
        if room < 0:
            parts.append(f"{counted(len(changes) - at, 'more change')} did not fit. The studio shows them all.")
            break
        parts.append(section)
    return "\n\n".join(parts) + "\n"


def as_annotations(findings: Sequence[Finding], prefix: str) -> str:
    """`prefix` leads from the repository's top to the workspace."""

    def data(text: str) -> str:
        return reveal(text.replace("\r\n", "\n")).replace("%", "%25").replace("\n", "%0A")

    def value(text: str) -> str:
        return data(text).replace(":", "%3A").replace(",", "%2C")

    def line(finding: Finding) -> str:
        place = f"file={value(prefix + finding.path)},line={finding.line},title={value(finding.rule)}"
        return f"::{_LEVELS[finding.severity]} {place}::{data(finding.message)}\n"

    return "".join(map(line, findings))


def _section(change: Change) -> str:
    sides = (("-", change.before), ("+", change.after))
    shown = ((sign, shortened(redact(text), _LONGEST_TEXT).replace("\r\n", "\n")) for sign, text in sides if text)
    diff = "\n".join(f"{sign} {line}" for sign, text in shown for line in reveal(text).split("\n"))
    return f"### {markdown_text(describe(change))}\n\n{markdown_text(change.reasoning)}\n\n{fenced(diff, 'diff')}"
