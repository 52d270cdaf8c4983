"""Whether a pending change repeats or contradicts an entry, the definition, another change or a rejected one."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import inf

from studio.checks.finding import Notice, brief
from studio.checks.rivals import Pools, Rival, RivalPool, Rivals, brings_a_lesson, cached_gist
from studio.checks.rules import conflict, duplicate
from studio.checks.scope import Scope, comparable
from studio.checks.similar_lessons import Known, Twins, resembling
from studio.knowledge.change import Change
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import Agent
from studio.knowledge.markdown_spans import title_of
from studio.text.similarity import Likeness, candidate_pairs, compare
from studio.wording import day_and_year
from studio.workspace.records import Proposal, Rejection

_MOST_PAIRS = 20_000  # Past this, only pairs that share rare words are compared.
_SAME_CHANGE = Likeness(1.0, True, None)


def repeats(scope: Scope, proposal: Proposal, rivals: Rivals) -> Iterator[tuple[Change, Notice]]:
    by_agent: dict[str, tuple[Agent, list[Change]]] = {}
    for change in proposal.changes:
        if agent := scope.snapshot.owner(change.destination):
            by_agent.setdefault(agent.id, (agent, []))[1].append(change)
    for agent, changes in by_agent.values():
        yield from _of_entries(scope, agent, changes)
        own = RivalPool(scope.snapshot, [Rival(change, proposal) for change in changes])
        yield from _of_changes(proposal, changes, own, rivals.of_agent(scope.snapshot, agent))


def _of_entries(scope: Scope, agent: Agent, changes: list[Change]) -> Iterator[tuple[Change, Notice]]:
    lessons = [change for change in changes if brings_a_lesson(change)]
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
    return Known(
        agent, Entry(change.path, change.group, "item", title_of(text or ""), text or ""), cached_gist(text or "")
    )


def _entry_notice(twins: Twins) -> Notice:
    match = twins.earlier.gist.body if twins.earlier.in_definition else twins.earlier.entry.text
    if twins.likeness.clash:
        return Notice(conflict.RULE.name, conflict.describe(twins), match=match)
    return Notice(duplicate.RULE.name, duplicate.describe(twins), match=match)


def _of_changes(
    proposal: Proposal, changes: list[Change], own: RivalPool, others: Pools
) -> Iterator[tuple[Change, Notice]]:
    for change in changes:
        rejected = [pair for pair in _alike(change, others.rejected) if not pair[1].clash]
        here = _alike(change, own, before=change.number) if brings_a_lesson(change) else []
        waiting = [*here, *_alike(change, others.pending, besides=proposal.id)]
        for group in filter(None, (rejected, waiting)):
            best = max(group, key=lambda pair: (pair[1].score, pair[1] is _SAME_CHANGE))
            yield change, _change_notice(proposal, *best)


def _alike(change: Change, pool: RivalPool, besides: str = "", before: float = inf) -> list[tuple[Rival, Likeness]]:
    """Among the rivals whose number is lower than `before`."""
    same = pool.same_as(change, besides)
    if same and change.kind != "spacing" and same.change.number < before:
        return [(same, _SAME_CHANGE)]
    if not brings_a_lesson(change):
        return []
    lesson = cached_gist(change.after or "")
    return [
        (rival, likeness)
        for rival in pool.near(lesson, besides)
        if rival.change.number < before
        and (likeness := compare(rival.gist, lesson))
        and _same_news(change, rival.change)
    ]


def _same_news(change: Change, other: Change) -> bool:
    """Two edits of one entry are alike through the text that neither touched, so compare what they bring."""
    if change.before is None or change.before != other.before:
        return True
    old = cached_gist(change.before).words
    ours, theirs = (cached_gist(each.after or "").words ^ old for each in (change, other))
    return 2 * len(ours & theirs) > len(ours | theirs)


def _change_notice(proposal: Proposal, rival: Rival, likeness: Likeness) -> Notice:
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
    for earlier, later in candidate_pairs([cached_gist(text) for text in (*others, *texts)]):
        if earlier < len(others) <= later:
            near[later - len(others)].append(earlier)
    return near
