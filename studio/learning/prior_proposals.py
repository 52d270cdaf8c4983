"""Tells a job what is pending and what was rejected for its agent, so that the inbox does not fill with repeats."""

from studio.knowledge.change import Change
from studio.knowledge.layouts.base import Agent
from studio.knowledge.paths import name_of
from studio.learning.budget import Material
from studio.learning.quoting import clip
from studio.review import Inbox
from studio.text.ranking import most_relevant
from studio.workspace import Snapshot, Workspace

_MOST = 25
_LENGTH = 400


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
    texts = [f"“{clip(text, length)}”" for text in (change.before, change.after) if text]
    return f"{change.action} in {name_of(change.path)} {change.group}".strip() + ": " + " becomes ".join(texts)
