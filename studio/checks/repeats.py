"""Whether a pending change repeats or contradicts an entry, the definition, another change or a rejected one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from studio.checks.finding import brief
from studio.checks.likeness import Likeness, candidate_pairs, compare, gist
from studio.checks.notice import Notice
from studio.checks.rules import conflict, duplicate
from studio.checks.scope import Scope, comparable
from studio.checks.twins import Known, Twins, resembling
from studio.knowledge.change import Change
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import Agent
from studio.knowledge.markdown_spans import title_of
from studio.wording import day_and_year
from studio.workspace.records import Proposal, Rejection

_MOST_PAIRS = 20_000  # Past this, only pairs that share rare words are compared.
_gist = lru_cache(maxsize=4096)(gist)


@dataclass(frozen=True)
class _Rival:
    change: Change
    source: Proposal | Rejection


def repeats(
    scope: Scope, proposal: Proposal, others: Sequence[Proposal], rejections: Sequence[Rejection]
) -> Iterator[tuple[Change, Notice]]:
    by_agent: dict[str, tuple[Agent, list[Change]]] = {}
    for change in proposal.changes:
        if agent := scope.snapshot.owner(change.destination):
            by_agent.setdefault(agent.id, (agent, []))[1].append(change)
    everyone = [_Rival(rejection.change, rejection) for rejection in rejections]
    everyone += [_Rival(change, other) for other in (proposal, *others) for change in other.changes]
    for agent, changes in by_agent.values():
        yield from _of_entries(scope, agent, changes)
        rivals = [rival for rival in everyone if scope.snapshot.owner(rival.change.destination) is agent]
        yield from _of_changes(scope, proposal, changes, rivals)


def _brings_a_lesson(change: Change) -> bool:
    return change.action in ("add", "edit") and change.kind not in ("gap", "spacing") and not change.literal


def _of_entries(scope: Scope, agent: Agent, changes: list[Change]) -> Iterator[tuple[Change, Notice]]:
    lessons = [change for change in changes if _brings_a_lesson(change)]
    if not lessons:
        return
    # A merge resembles what it replaces, and that is no repeat.
    going = {
        (scope.snapshot.locate(change.path), change.before, change.target.occurrence)
        for change in changes
        if change.target and change.action != "move"
    }
    everything = scope.once(("known", agent.id), partial(_known, scope, agent))
    staying = [k for k in everything if (k.entry.path, k.entry.text, k.entry.occurrence) not in going]
    entries = [known for known in staying if not known.in_definition]
    definition = [known for known in staying if known.in_definition]
    near = _near([change.after or "" for change in lessons], [known.entry.text for known in entries])
    for at, change in enumerate(lessons):
        info = scope.snapshot.info(change.path)
        pool = [entries[other] for other in near[at]] + ([] if info and info.access == "people" else definition)
        found = resembling(_as_known(agent, change, change.after), pool)
        if found and change.before:
            had = {
                (id(t.earlier), bool(t.likeness.clash))
                for t in resembling(_as_known(agent, change, change.before), pool)
            }
            found = [twins for twins in found if (id(twins.earlier), bool(twins.likeness.clash)) not in had]
        if found:
            yield change, _entry_notice(max(found, key=lambda twins: (twins.likeness.identical, twins.likeness.score)))


def _known(scope: Scope, agent: Agent) -> list[Known]:
    return [known for info in agent.documents for known in comparable(scope.subject(agent, info))]


def _as_known(agent: Agent, change: Change, text: str | None) -> Known:
    return Known(agent, Entry(change.path, change.group, "item", title_of(text or ""), text or ""), _gist(text or ""))


def _entry_notice(twins: Twins) -> Notice:
    match = twins.earlier.gist.body if twins.earlier.in_definition else twins.earlier.entry.text
    if twins.likeness.clash:
        return Notice(conflict.RULE.name, conflict.describe(twins), match=match)
    return Notice(duplicate.RULE.name, duplicate.describe(twins), match=match)


def _of_changes(
    scope: Scope, proposal: Proposal, changes: list[Change], rivals: list[_Rival]
) -> Iterator[tuple[Change, Notice]]:
    def aim(change: Change) -> tuple[object, ...]:
        path = scope.once(("named", change.path), partial(scope.snapshot.proposal_path, change.path))
        return change.action, path, change.group, change.before, change.after

    same_aim: dict[tuple[object, ...], list[_Rival]] = defaultdict(list)
    for rival in rivals:
        same_aim[aim(rival.change)].append(rival)
    lessons = [rival for rival in rivals if _brings_a_lesson(rival.change)]
    near = _near([change.after or "" for change in changes], [rival.change.after or "" for rival in lessons])
    for at, change in enumerate(changes):
        found = [(rival, Likeness(1.0, True, None)) for rival in same_aim[aim(change)] if change.kind != "spacing"]
        for rival in (lessons[other] for other in near[at]) if _brings_a_lesson(change) else ():
            likeness = compare(_gist(rival.change.after or ""), _gist(change.after or ""))
            if likeness and _same_news(change, rival.change):
                found.append((rival, likeness))
        rejected = [pair for pair in found if isinstance(pair[0].source, Rejection) and not pair[1].clash]
        waiting = [
            (rival, likeness)
            for rival, likeness in found
            if isinstance(rival.source, Proposal)
            and (rival.source is not proposal or (rival.change.number < change.number and _brings_a_lesson(change)))
        ]
        for group in filter(None, (rejected, waiting)):
            yield change, _change_notice(proposal, *max(group, key=lambda pair: pair[1].score))


def _same_news(change: Change, other: Change) -> bool:
    """Two edits of one entry are alike through the text that neither touched, so compare what they bring."""
    if change.before is None or change.before != other.before:
        return True
    old = _gist(change.before).words
    ours, theirs = (_gist(each.after or "").words ^ old for each in (change, other))
    return 2 * len(ours & theirs) > len(ours | theirs)


def _change_notice(proposal: Proposal, rival: _Rival, likeness: Likeness) -> Notice:
    text = rival.change.after or rival.change.before or ""
    relation = "The same as" if likeness.identical else "Close to"
    if isinstance(rival.source, Rejection):
        reason = f"Reason: “{brief(rival.source.reason, 300)}”" if rival.source.reason else "No reason was given."
        return Notice(
            "rejected", f"{relation} a change rejected on {day_and_year(rival.source.decided)}. {reason}", match=text
        )
    if likeness.clash:
        relation = f"Differs by {likeness.clash.cause} from"
    own = rival.source is proposal
    which = f"change {rival.change.number} here" if own else f"a pending change in “{brief(rival.source.title, 60)}”"
    rule = conflict.RULE.name if likeness.clash else duplicate.RULE.name
    return Notice(rule, f"{relation} {which}: “{brief(title_of(text))}”", match=text)


def _near(texts: list[str], others: list[str]) -> Sequence[Sequence[int]]:
    """For each of `texts`, which of `others` to compare it with."""
    if len(texts) * len(others) <= _MOST_PAIRS:
        return [range(len(others))] * len(texts)
    near: list[list[int]] = [[] for _ in texts]
    for earlier, later in candidate_pairs([_gist(text) for text in (*others, *texts)]):
        if earlier < len(others) <= later:
            near[later - len(others)].append(earlier)
    return near
