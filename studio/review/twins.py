"""Pending changes that do the same, which a reviewer decides once, and those that aim at the same entry."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from studio.checks.finding import Notice, brief
from studio.knowledge.change import Change
from studio.knowledge.document import Document
from studio.knowledge.entry import Entry, Locator
from studio.knowledge.lesson import read_lesson
from studio.workspace.records import Proposal, Verdict

_ARTICLES = ("a", "an", "the")
_LEADING_MARK = re.compile(r"\A[-*+] +")
_EMPHASIS = re.compile(r"\*\*(\w[^*]*)\*\*")
_WORD_OR_CODE = re.compile(r"```.*?```|`[^`]+`|\S+", re.S)
_DOES = {"edit": "rewords", "remove": "removes", "move": "moves"}
_MOST_NAMED = 3


class Filed(NamedTuple):
    proposal: Proposal
    change: Change

    @property
    def key(self) -> tuple[str, str]:
        return self.proposal.id, self.change.id


@lru_cache(maxsize=8192)
def wording(text: str) -> tuple[tuple[str, ...], ...]:
    """A lesson's words in order, less its dates, its bullet, capitals, articles and closing punctuation.

    Twins are settled unread, so likeness is not enough: one other word, such as "not" or "3", can reverse a lesson.
    """
    lesson = read_lesson(text)
    return _words(lesson.title), _words(lesson.body), _words(lesson.related)


def _words(text: str) -> tuple[str, ...]:
    words = []
    for at, word in enumerate(_WORD_OR_CODE.findall(_EMPHASIS.sub(r"\1", _LEADING_MARK.sub("", text)))):
        bare = re.sub(r"(?<=\w)[.,;:!。]$", "", word)
        if bare.isalpha() and bare.istitle() and (len(bare) > 1 or not at):
            bare = bare.lower()
        words.append(bare)
    return tuple(word for word in words if word not in (*_ARTICLES, ".", ","))


def twin_key(change: Change) -> Hashable | None:
    """The same for twins. None for a change that is never taken for another."""
    if change.action not in ("add", "edit", "remove") or change.kind in ("gap", "spacing", "file"):
        return None
    # An edit may be about nothing but a comma or a date.
    loosely = change.action == "add" and change.kind != "field" and not change.literal
    text = wording(change.after or "") if loosely else change.after
    return change.action, change.path, change.group, change.target, change.literal, text


def twins_in(document: Document, change: Change) -> list[Entry]:
    """The entries that say already what this change would add."""
    if change.action != "add" or change.kind == "field" or change.literal or not twin_key(change):
        return []
    words = wording(change.after or "")
    longest = max(chain(*words), key=len, default="").lower()  # It spares reading most entries.
    near = (entry for entry in document.entries if entry.group == change.group and longest in entry.text.lower())
    return [entry for entry in near if wording(entry.text) == words]


def can_be_settled(proposal: Proposal) -> list[Change]:
    """Those that another decision may end: not a person's own work here, and none that lands only with others."""
    if proposal.rights == "person" or proposal.kind.in_files:
        return []
    whole_files = {path for change in proposal.changes if change.on_file for path in change.paths}
    return [change for change in proposal.changes if not change.tie and whole_files.isdisjoint(change.paths)]


class Cards:
    """The inbox as a reviewer goes through it: each repeat is folded into the first of its twins."""

    def __init__(self, proposals: Sequence[Proposal], verdicts: Mapping[str, Mapping[str, Verdict]]) -> None:
        groups: dict[Hashable, list[Filed]] = defaultdict(list)
        for proposal in sorted(proposals, key=lambda each: each.created):
            for change in can_be_settled(proposal):
                if key := twin_key(change):
                    groups[key].append(Filed(proposal, change))

        def is_begun(filed: Filed) -> bool:
            return filed.change.id in verdicts.get(filed.proposal.id, ())

        self.first_of: dict[tuple[str, str], Filed] = {}
        self._repeats: dict[tuple[str, str], list[Filed]] = {}
        for twins in groups.values():
            first = next(filter(is_begun, twins), twins[0])
            repeats = [each for each in twins if each.proposal is not first.proposal and not is_begun(each)]
            self._repeats[first.key] = repeats
            self.first_of |= {each.key: first for each in repeats}
        self.proposals = tuple(shown for proposal in proposals if (shown := self._folded(proposal)).changes)
        self._by_entry: dict[Locator, list[Filed]] = defaultdict(list)
        for proposal in self.proposals:
            for change in () if proposal.kind.rides_along else proposal.changes:
                if change.target and change.kind not in ("gap", "spacing"):
                    self._by_entry[change.target].append(Filed(proposal, change))

    def _folded(self, proposal: Proposal) -> Proposal:
        own = tuple(change for change in proposal.changes if (proposal.id, change.id) not in self.first_of)
        return proposal if len(own) == len(proposal.changes) else proposal.model_copy(update={"changes": own})

    def repeats_of(self, proposal: Proposal, change: Change) -> Sequence[Filed]:
        return self._repeats.get((proposal.id, change.id), ())

    def shown_for(self, proposal_id: str, change_id: str = "") -> Filed | None:
        """The card that stands for this repeat, or for a proposal that holds nothing but repeats."""
        if change_id or any(proposal.id == proposal_id for proposal in self.proposals):
            return self.first_of.get((proposal_id, change_id))
        return next((first for (repeat, _), first in self.first_of.items() if repeat == proposal_id), None)

    def times(self, proposal: Proposal, change: Change) -> int:
        """How often it was proposed."""
        first = self.first_of.get((proposal.id, change.id), Filed(proposal, change))
        return sum(1 + each.proposal.repeated.get(each.change.id, 0) for each in (first, *self.repeats_of(*first)))

    def on_the_same_entry(self, proposal: Proposal, change: Change) -> list[Notice]:
        """What other proposals would do to the entry that this change aims at."""
        if not change.target or change.kind in ("gap", "spacing") or proposal.kind.rides_along:
            return []
        first = self.first_of.get((proposal.id, change.id), Filed(proposal, change))
        others = (each for each in self._by_entry.get(change.target, ()) if each.proposal.id != first.proposal.id)
        return [_overlap(Filed(proposal, change), other) for other in islice(others, _MOST_NAMED)]


def _overlap(own: Filed, other: Filed) -> Notice:
    message = f"A pending change in “{brief(other.proposal.title, 60)}” {_DOES[other.change.action]} the same entry."
    by_action = {each.change.action: each for each in (own, other)}
    if by_action.keys() == {"edit", "remove"} and by_action["edit"].proposal.rights != "person":
        message += " Approving the removal settles the edit."
    return Notice("same-entry", message, match=other.change.after or "")
