"""Commit messages. Text from a lesson or a model is flattened, so it can never start a line or forge a trailer."""

import re
import textwrap
from collections.abc import Sequence

from studio.knowledge.change import Change
from studio.knowledge.markdown_spans import title_of
from studio.review.edits_summary import summary_of
from studio.text.encoding import encodable
from studio.text.secrets import redact
from studio.wording import shortened
from studio.workspace import Workspace
from studio.workspace.pending_marks import is_marking
from studio.workspace.records import DecidedProposal

_WIDTH = 72
_MOST_LISTED = 50
_VERBS = {"edit": "Reword", "replace": "Rewrite"}
_CONVENTIONAL = re.compile(r"(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\([^)]*\))?!?: ")
_LONGEST_CONVENTIONAL_LINE = 100
_COMMITS_CONSULTED = 40


def safe_line(text: str, limit: int = 400) -> str:
    """One line that is fit for a commit message: no secrets and no control characters."""
    flat = " ".join("".join(c if c.isprintable() else " " for c in redact(text[:20_000])).split())
    return shortened(flat, limit)


def describe(change: Change) -> str:
    verb = _VERBS.get(change.action, change.action.capitalize())
    if is_marking(change):
        return "Mark as still true"
    if change.on_file:
        return f"{verb} {change.path}" + (f" to {change.to}" if change.to else "")
    if change.kind in ("gap", "spacing"):
        return f"Change the {'text around the entries' if change.kind == 'gap' else 'spacing'} in {change.path}"
    title = safe_line(title_of(change.after or change.before or ""), 90)
    where = {"add": "to", "remove": "from", "move": "to"}.get(change.action, "in")
    return f"{verb} “{title}” {where} {change.destination}"


def default_message(parts: Sequence[DecidedProposal]) -> str:
    """The subject and body. Trailers are added when it is committed."""
    parts = [part for part in parts if not part.proposal.kind.rides_along] or parts
    decided = [each for part in parts for each in part.changes]
    approved = [each for each in decided if each.verdict != "rejected"]
    titles = [_title_of(part) for part in parts if _lands(part)]
    if len(titles) > 1:
        subject = f"Approve {len(approved)} changes from {len(titles)} proposals"
    else:
        subject = titles[0] if titles else f"Reject: {parts[0].proposal.title}"
    lines = []
    for each in decided[:_MOST_LISTED]:
        rejected = each.verdict == "rejected"
        lead = "Repeat: " if each.repeat_of else "Rejected: " if rejected else ""
        lines += _wrapped(lead + describe(each.change), "- ")
        lines += _wrapped(each.reason if rejected else each.change.reasoning, "  ")
    if len(decided) > _MOST_LISTED:
        lines.append(f"- {len(decided) - _MOST_LISTED} more are in the decision record.")
    return safe_line(subject, _WIDTH) + "\n\n" + "\n".join(lines)


def _lands(part: DecidedProposal) -> bool:
    """A review of what is committed already has a title that fits any verdicts."""
    return part.proposal.kind.committed or any(each.verdict != "rejected" for each in part.changes)


def _title_of(part: DecidedProposal) -> str:
    if not part.proposal.kind.by_hand:
        return part.proposal.title
    return summary_of([each.change for each in part.changes if each.verdict != "rejected"], part.proposal.agents)


def styled(workspace: Workspace, message: str) -> str:
    """One of the studio's own messages, with its subject as the config or the repository's history has them."""
    template = workspace.at().config.subject or _usual_template(workspace)
    subject, separator, body = message.partition("\n")
    if _CONVENTIONAL.match(subject) and _CONVENTIONAL.match(template):
        template = "{subject}"
    elif _CONVENTIONAL.match(template):  # Its checkers refuse a capital, a full stop and long lines.
        first, space, rest = subject.partition(" ")
        subject = (first.lower() + space + rest).rstrip(".")
        body = re.sub(f"(.{{{_LONGEST_CONVENTIONAL_LINE}}})(?=.)", "\\1\n", body)
    room = max(_WIDTH - len(template.replace("{subject}", "")), _WIDTH // 2)
    return template.replace("{subject}", shortened(subject, room)) + separator + body


def _usual_template(workspace: Workspace) -> str:
    recent = workspace.repository.recent_subjects(_COMMITS_CONSULTED)
    # The studio's earlier commits say nothing about the team's habit, unless there are no others.
    subjects = [subject for subject, reviewed in recent if not reviewed] or [subject for subject, _ in recent]
    following = sum(bool(_CONVENTIONAL.match(subject)) for subject in subjects)
    return "docs: {subject}" if following and 2 * following >= len(subjects) else "{subject}"


def with_trailers(message: str, parts: Sequence[DecidedProposal], reviewer: str) -> str:
    trailers = [f"Proposal: {part.proposal.id}" for part in parts]
    trailers += dict.fromkeys(f"Model: {safe_line(part.proposal.model)}" for part in parts if part.proposal.model)
    text = encodable(message).replace("\0", "").strip()
    return "\n".join([text, "", *trailers, f"Reviewed-by: {safe_line(reviewer)}", ""])


def _wrapped(text: str, lead: str) -> list[str]:
    return textwrap.wrap(
        safe_line(text),
        _WIDTH,
        initial_indent=lead,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
