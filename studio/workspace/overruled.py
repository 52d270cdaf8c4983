"""Decisions that no longer stand. Their records are never rewritten: a later one says which decision was upheld."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from studio.knowledge.paths import name_of
from studio.workspace.records import DecidedChange, DecidedProposal, Decision

_UPHOLDING = re.compile(r"Upheld .*'s decision over .*'s\.")


@dataclass(frozen=True)
class Overruling:
    loser: Decision
    part: DecidedProposal
    by: str  # Who chose between the two.
    reason: str


def upholding(winner: str, loser: str, reason: str) -> str:
    return f"Upheld {winner}'s decision over {loser}'s. {reason}".strip()


def may_uphold(record: bytes) -> bool:
    """A quick look, which spares parsing the many that do not."""
    return b'"Upheld ' in record


def overrulings(records: Collection[Decision]) -> dict[tuple[str, str, str], Overruling]:
    """By the ids of the decision, the proposal and the change that lost."""
    upheld = {
        (part.proposal.id, each.change.id): (decision, each)
        for decision, part, each in _verdicts(sorted(records, key=lambda decision: decision.decided))
        if _UPHOLDING.match(each.reason)
    }
    found = {}
    for decision, part, each in _verdicts(records if upheld else ()):
        key = (part.proposal.id, each.change.id)
        if key in upheld and _outcome(each) != _outcome(upheld[key][1]):
            found[decision.id, *key] = Overruling(decision, part, upheld[key][0].reviewer, upheld[key][1].reason)
    return found


def still_standing(records: Collection[Decision]) -> list[Decision]:
    """The same decisions, less the verdicts that were overruled and those that only repeat the winner."""
    if not (lost := set(overrulings(records))):
        return list(records)
    given = {(d.id, part.proposal.id, each.change.id): each for d, part, each in _verdicts(records)}
    original = {key[1:] for key, each in given.items() if key not in lost and not _UPHOLDING.match(each.reason)}
    lost |= {key for key, each in given.items() if key[1:] in original and _UPHOLDING.match(each.reason)}
    losers = {key[0] for key in lost}

    def kept(decision: Decision, part: DecidedProposal) -> DecidedProposal:
        changes = (each for each in part.changes if (decision.id, part.proposal.id, each.change.id) not in lost)
        return part.model_copy(update={"changes": tuple(changes)})

    return [
        each.model_copy(update={"proposals": tuple(kept(each, part) for part in each.proposals)})
        if each.id in losers
        else each
        for each in records
    ]


def _verdicts(records: Iterable[Decision]) -> Iterator[tuple[Decision, DecidedProposal, DecidedChange]]:
    return ((decision, part, each) for decision in records for part in decision.proposals for each in part.changes)


def _outcome(each: DecidedChange) -> tuple[object, ...] | None:
    change = each.change  # An expert's draft may have another folder on each side.
    return (
        None if each.verdict == "rejected" else (name_of(change.destination), change.group, change.after, each.lessons)
    )
