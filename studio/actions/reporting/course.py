"""What happened between the ends of a period: the sizes on the way, and the commit behind each change."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from studio.actions.reporting.growth import AgentFigures, LessonChange, counted_documents, counterparts
from studio.actions.reporting.period import Period
from studio.history import Difference, Event, History
from studio.jobs import Control
from studio.knowledge.memory_index import lessons_in
from studio.repository.branches import arrivals
from studio.repository.log import mainline
from studio.workspace import Snapshot, Workspace

_MOST_STEPS = 24
_LAST_STEP = 0.92  # The rest of a line shows where it ended.
_MOST_EXPLAINED = 500  # Commits. Each has to be read entry by entry.
_RECENT = 20  # Commits.
Steps = tuple[tuple[float, int], ...]
"""How far through the period, from 0 to 1, and the number of lessons from then on."""


class DatedChange(NamedTuple):
    change: LessonChange
    event: Event | None = None
    is_uncommitted: bool = False


def steps_by_agent(
    workspace: Workspace, period: Period, figures: Sequence[AgentFigures], revision: str | None, control: Control
) -> dict[str, Steps]:
    """`revision` is the period's last commit. A line spans only the part of the period that has commits."""
    commits = arrivals(workspace.repository, revision) if revision else []
    first = max(period.start.timestamp() if period.start else 0, commits[0][1] if commits else 0)
    length = max(commits[-1][1] - first if commits else 0, 1) / _LAST_STEP
    shares = ((commit, min((moment - first) / length, _LAST_STEP)) for commit, moment in commits if moment >= first)
    sampled = {int(share * _MOST_STEPS): (commit, share) for commit, share in shares}
    agents, counted = [each.agent for each in figures], dict[tuple[str, str], int]()
    steps = {each.agent.id: [(0.0, each.entries - each.growth)] for each in figures}

    def count(snapshot: Snapshot, path: str) -> int:
        if (key := (path, snapshot.listing[path].id)) not in counted:
            counted[key] = len(lessons_in(snapshot.document(path)))
        return counted[key]

    for _, (commit, share) in sorted(sampled.items()):
        snapshot = workspace.at(commit)
        were = counterparts(agents, snapshot.agents)
        for key, line in steps.items():
            control.check()
            paths = counted_documents(snapshot, were[key]).values() if key in were else ()
            line.append((share, sum(count(snapshot, path) for path in paths)))
    return {
        each.agent.id: (*steps[each.agent.id], ((1 + _LAST_STEP) / 2, each.entries), (1.0, each.entries))
        for each in figures
    }


def step_corners(steps: Steps, tallest: int) -> list[tuple[float, float]]:
    """A line through these points, from 0 to 1 each way, draws steps. Lines with one `tallest` can be compared."""
    low = min(size for _, size in steps)
    corners: list[tuple[float, float]] = []
    for share, size in steps:
        corners += [(share, corners[-1][1])] if corners else []
        corners.append((share, (size - low) / max(tallest, 1)))
    return corners


def tallest_of(lines: Sequence[Steps]) -> int:
    return max((max(size for _, size in line) - min(size for _, size in line) for line in lines), default=0)


def dated_changes(
    history: History, figures: Sequence[AgentFigures], start: Snapshot, end: Snapshot, control: Control
) -> list[DatedChange]:
    """Newest first, each with the latest event that brought it about, if that is among the latest commits."""
    changes = [change for each in figures for change in each.changes]
    wanted = {_outcome(change.difference) for change in changes}
    causes: dict[tuple[bool, str], Event] = {}
    index = history.commit_index()
    within = {*_ancestry(history, end.revision)} - {*_ancestry(history, start.revision)}
    for commit in [commit for commit in index.touched if commit in within][:_MOST_EXPLAINED]:
        control.check()
        if len(causes) == len(wanted):
            break
        for event in history.events(index.commits[commit]):
            done = event.difference
            if done.before != done.after and _outcome(done) in wanted:
                causes.setdefault(_outcome(done), event)
    places = {outcome: place for place, outcome in enumerate(causes)}

    def dated(change: LessonChange) -> DatedChange:
        event = causes.get(_outcome(change.difference))
        return DatedChange(change, event, not event and change.difference.path in end.status)

    def place(each: DatedChange) -> int:
        return -1 if each.is_uncommitted else places.get(_outcome(each.change.difference), len(places))

    return sorted(map(dated, changes), key=place)


def _outcome(difference: Difference) -> tuple[bool, str]:
    """A removed lesson goes by its title, since it may have been reworded before it went."""
    return (True, difference.title) if difference.kind == "removed" else (False, difference.after)


def _ancestry(history: History, revision: str | None) -> Iterator[str]:
    commits, reached = history.commit_index().commits, {revision}
    for commit in commits.values():  # No parent comes before its child.
        if commit.id in reached:
            reached.update(commit.parents)
            yield commit.id


def last_learned(history: History, work: Snapshot) -> date | None:
    """The day of the latest commit to knowledge. The whole log is read only if no recent one touched today's files."""
    for commit in mainline(history.workspace.repository, work.revision, _RECENT) if work.revision else ():
        if any(map(work.info, commit.touches)):
            return commit.date.astimezone().date()
    index = history.commit_index()
    latest = (commit for commit in index.commits.values() if any(map(index.is_knowledge, commit.touches.values())))
    return next((commit.date.astimezone().date() for commit in latest), None)
