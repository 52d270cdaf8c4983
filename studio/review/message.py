"""Commit messages. Text from a lesson or a model is flattened, so it can never start a line or forge a trailer."""

import textwrap
from collections.abc import Sequence

from studio.checks.secrets import redact
from studio.knowledge.change import Change
from studio.knowledge.markdown_spans import title_of
from studio.wording import shortened
from studio.workspace.records import DecidedProposal

_WIDTH = 72
_MOST_LISTED = 50
_VERBS = {"edit": "Reword", "replace": "Rewrite"}


def safe_line(text: str, limit: int = 400) -> str:
    """One line that is fit for a commit message: no secrets and no control characters."""
    flat = " ".join("".join(c if c.isprintable() else " " for c in redact(text[:20_000])).split())
    return shortened(flat, limit)


def describe(change: Change) -> str:
    verb = _VERBS.get(change.action, change.action.capitalize())
    if change.on_file:
        return f"{verb} {change.path}" + (f" to {change.to}" if change.to else "")
    if change.kind in ("gap", "spacing"):
        return f"Change the {'text around the entries' if change.kind == 'gap' else 'spacing'} in {change.path}"
    title = safe_line(title_of(change.after or change.before or ""), 90)
    where = {"add": "to", "remove": "from", "move": "to"}.get(change.action, "in")
    return f"{verb} “{title}” {where} {change.destination}"


def default_message(parts: Sequence[DecidedProposal]) -> str:
    """The subject and body. Trailers are added when it is committed."""
    decided = [each for part in parts for each in part.changes]
    approved = [each for each in decided if each.verdict != "rejected"]
    titles = [part.proposal.title for part in parts if any(e.verdict != "rejected" for e in part.changes)]
    if len(titles) > 1:
        subject = f"Approve {len(approved)} changes from {len(titles)} proposals"
    else:
        subject = titles[0] if titles else f"Reject: {parts[0].proposal.title}"
    lines = []
    for each in decided[:_MOST_LISTED]:
        rejected = each.verdict == "rejected"
        lines += _wrapped(("Rejected: " if rejected else "") + describe(each.change), "- ")
        lines += _wrapped(each.reason if rejected else each.change.reasoning, "  ")
    if len(decided) > _MOST_LISTED:
        lines.append(f"- {len(decided) - _MOST_LISTED} more are in the decision record.")
    return safe_line(subject, _WIDTH) + "\n\n" + "\n".join(lines)


def with_trailers(message: str, parts: Sequence[DecidedProposal], reviewer: str) -> str:
    trailers = [f"Proposal: {part.proposal.id}" for part in parts]
    trailers += dict.fromkeys(f"Model: {safe_line(part.proposal.model)}" for part in parts if part.proposal.model)
    return "\n".join([message.replace("\0", "").strip(), "", *trailers, f"Reviewed-by: {safe_line(reviewer)}", ""])


def _wrapped(text: str, lead: str) -> list[str]:
    return textwrap.wrap(
        safe_line(text),
        _WIDTH,
        initial_indent=lead,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
