"""Whether a lesson that an agent offers is known already, waits already, or was rejected before."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from studio.checks.finding import brief
from studio.review.inbox import Inbox
from studio.review.twins import Filed, can_be_settled, twin_key, twins_in
from studio.wording import day_and_year
from studio.workspace.records import Note, Proposal

_MOST_NOTES = 20
_LIKENESS_RULES = ("duplicate", "conflict", "rejected", "same-entry")


@dataclass(frozen=True)
class Offered:
    status: Literal["filed", "known", "pending", "rejected"]
    message: str  # In whole sentences, for whoever offered it.
    proposal_id: str = ""  # The new proposal, or the one that was waiting.
    times: int = 1  # How often it has been proposed now.


def offer_lesson(inbox: Inbox, proposal: Proposal) -> Offered:
    """Files a proposal of one change, unless that has a twin. A lesson that is only alike is filed, and told so."""
    (change,) = proposal.changes
    with inbox.workspace.repository.lock():
        snapshot = inbox.workspace.snapshot()
        pending = inbox.pending(snapshot)
        if twins_in(snapshot.document(path := snapshot.locate(change.path)), change):
            return Offered("known", f"This is known already: {path} says it. Nothing was filed.")
        key = twin_key(change) or object()
        twins = [Filed(p, c) for p in pending.cards.proposals for c in can_be_settled(p) if twin_key(c) == key]
        verdicts = [pending.verdicts[each.proposal.id].get(each.change.id) for each in twins]
        refusals = [verdict.reason for verdict in verdicts if verdict and verdict.state == "rejected"]
        if len(refusals) < len(twins):
            first = next(each for each, v in zip(twins, verdicts, strict=True) if not v or v.state != "rejected")
            _count_again(inbox, first, proposal)
            times = pending.cards.times(*first) + 1
            message = f"This waits for review already, as {first.proposal.id}. It has now been proposed {times} times."
            return Offered("pending", message, first.proposal.id, times)
        if refusals:
            return _rejected("", refusals[0])
        for rejection in inbox.rejections(snapshot):
            if twin_key(rejection.change) == key:
                return _rejected(f" on {day_and_year(rejection.decided)}", rejection.reason)
        filed = inbox.file(proposal, snapshot)
    notices = inbox.review(filed, snapshot, pending).changes[0].notices
    alike = [notice.message for notice in notices if notice.rule in _LIKENESS_RULES]
    return Offered("filed", " ".join([f"Filed as {filed.id}, for a person to review.", *alike]), filed.id)


def _rejected(when: str, reason: str) -> Offered:
    why = f"Reason: “{brief(reason, 300)}”" if reason else "No reason was given."
    return Offered("rejected", f"A reviewer rejected this{when}, so nothing was filed. {why}")


def _count_again(inbox: Inbox, first: Filed, again: Proposal) -> None:
    """The first proposal keeps the count, and any reason that is new."""
    reason, change_id = again.changes[0].reasoning, first.change.id
    is_new = reason and reason != first.change.reasoning
    notes: Sequence[Note] = [Note(label="Proposed again", text=reason)] if is_new else []
    # A shared proposal changes only by a commit, and a long list of reasons is not read.
    if first.proposal.rights == "shared" or (notes and len(first.proposal.evidence) >= _MOST_NOTES):
        inbox.file(again)
        return

    def counted(stored: Proposal | None) -> Proposal | None:
        if stored is None:
            return None
        repeated = stored.repeated | {change_id: stored.repeated.get(change_id, 0) + 1}
        evidence = (*stored.evidence, *(note for note in notes if note not in stored.evidence))
        return stored.model_copy(update={"repeated": repeated, "evidence": evidence})

    inbox.update(first.proposal.id, counted)
