"""Tells a job what is pending and what was rejected for its agent, so that the inbox does not fill with repeats."""

from rapidfuzz.distance import Postfix, Prefix

from studio.knowledge.change import Change
from studio.knowledge.layouts.base import Agent
from studio.knowledge.paths import name_of
from studio.learning.budget import Material
from studio.learning.quoting import clip, headline
from studio.review import Inbox
from studio.text.ranking import most_relevant
from studio.text.secrets import redact
from studio.workspace import Snapshot, Workspace

_MOST = 25
_LENGTH, _CONTEXT = 400, 40


def earlier_changes(
    workspace: Workspace, snapshot: Snapshot, agent: Agent, subject: str, without: str = ""
) -> list[Material]:
    """Only this agent's own, the most relevant first. `without` is the id of a change to pass over."""

    def own(change: Change) -> bool:
        owners = {owner.id if (owner := snapshot.owner(path)) else None for path in change.paths}
        return owners == {agent.id} and change.id != without and change.kind != "spacing"

    def rejected(change: Change, reason: str) -> str:
        return f"- {describe(change, _LENGTH)}\n  Reason: {clip(reason, _LENGTH) or 'none was given'}"

    inbox = Inbox(workspace)
    pending = inbox.pending(snapshot)
    waiting, refused = [], []
    for proposal in pending.proposals:
        for change in filter(own, () if proposal.kind.in_files else proposal.changes):
            verdict = pending.verdicts[proposal.id].get(change.id)
            if verdict and verdict.state == "rejected":
                refused.append(rejected(change, verdict.reason))
            else:
                waiting.append(f"- {describe(change, _LENGTH)}")
    refused += [rejected(each.change, each.reason) for each in inbox.rejections(snapshot) if own(each.change)]
    return [
        Material(label, "\n".join(lines[at] for at in most_relevant(subject, lines)[:_MOST]), essential=True)
        for label, lines in (("Rejected by reviewers", refused), ("Pending changes, already proposed", waiting))
    ]


def describe(change: Change, length: int) -> str:
    place, sides = f"{change.action} in {name_of(change.path)} {change.group}".strip(), [change.before, change.after]
    if change.before and change.after and len(change.before) > length:
        # Cut to their ends, two versions of a long entry look the same.
        before, after = redact(change.before), redact(change.after)
        start, end = (max(same.similarity(before, after) - _CONTEXT, 0) for same in (Prefix, Postfix))
        place += f", within “{headline(before)}”"
        sides = [text[start : len(text) - end] for text in (before, after)]
    return f"{place}: " + " becomes ".join(f"“{clip(text, length)}”" for text in sides if text)
