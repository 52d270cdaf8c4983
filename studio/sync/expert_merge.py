"""Lines up two sides' iterations. Sealed ones are never blended; whatever else either side learned meets in a draft."""

from dataclasses import dataclass

from studio.knowledge.document import LINK, File, Files
from studio.knowledge.layouts.expert import DRAFT, DRAFT_MARK, Iteration, Iterations, iteration_prompt, iterations_of
from studio.knowledge.paths import join, name_of
from studio.sync.choices import Choice, Chooser, Version
from studio.sync.entry_merge import MergeSides, same
from studio.workspace import Snapshot


@dataclass(frozen=True)
class MeetingDraft:
    folder: str
    needless_as: dict[str, File] | None  # With just these files it would add nothing, and is left out.
    note: str


@dataclass(frozen=True)
class _Line:
    """One side's iterations, seen from the common version."""

    snapshot: Snapshot
    iterations: Iterations
    open: tuple[Iteration, ...]  # Those that were not sealed yet.

    @property
    def sealed(self) -> list[Iteration]:
        return [iteration for iteration in self.open if not iteration.is_draft]

    @property
    def paths(self) -> set[str]:
        return {path for iteration in self.open for path in iteration.files}

    def contents(self, iteration: Iteration | None) -> dict[str, File]:
        return contents_of(self.snapshot, iteration.folder) if iteration else {}

    @property
    def newest(self) -> dict[str, File]:
        latest = self.iterations.draft or (self.open[-1] if self.open else self.iterations.basis)
        return {name: file for name, file in self.contents(latest).items() if file.mode != LINK}


def contents_of(snapshot: Snapshot, folder: str) -> dict[str, File]:
    files = {path[len(folder) + 1 :]: snapshot.file(path) for path in snapshot.under(folder)}
    return {name: file for name, file in files.items() if file and name != DRAFT}


def line_up(sides: MergeSides, root: str, choose: Chooser) -> tuple[MergeSides, MeetingDraft | None]:
    """Rewrites the three sides so that they agree on this expert, but for the files of one draft."""
    old = {iteration.folder for iteration in iterations_of(sides.base, root).all if not iteration.is_draft}
    base, mine, theirs = (
        _Line(side, found, tuple(iteration for iteration in found.all if iteration.folder not in old))
        for side in (sides.base, sides.mine, sides.theirs)
        for found in [iterations_of(side, root)]
    )
    link, paths = base.iterations.link, base.paths | mine.paths | theirs.paths
    published = {iteration.folder: theirs.contents(iteration) for iteration in theirs.sealed}
    clashing = any(published.get(i.folder, mine.contents(i)) != mine.contents(i) for i in mine.sealed)
    targets = [line.iterations.link_target for line in (base, mine, theirs)]
    if clashing or len(set(targets)) == 3:
        leader = mine if choose(_promotions(root, mine, theirs)) == "mine" else theirs
    else:
        leader = mine if targets[1] not in (targets[0], targets[2]) else theirs
    agreed: Files = {link: leader.snapshot.file(link)}
    if any(all(same(sides.base, side, path) for path in paths) for side in (sides.mine, sides.theirs)):
        return (sides.with_files(agreed, agreed, agreed) if sides.is_contested(link) else sides), None

    sealed = dict(published)
    highest = max((i.number for i in (*base.iterations.all, *theirs.sealed) if not i.is_draft), default=-1)
    for iteration in mine.sealed if leader is mine or not clashing else ():
        if published.get(iteration.folder) != mine.contents(iteration):
            # The team's iteration is published, so it is mine that takes another number.
            folder = join(root, f"iteration-{highest + 1}") if clashing else iteration.folder
            highest = highest + 1 if clashing else max(highest, iteration.number)
            sealed[folder] = mine.contents(iteration)
            if clashing and iteration == mine.iterations.current:
                agreed[link] = File(name_of(folder).encode(), LINK)

    drafts = [d for line in (theirs, mine) if (d := line.iterations.draft) and d.number > highest]
    folder = drafts[0].folder if drafts else join(root, f"iteration-{highest + 1}")
    mark = f"{folder}/{DRAFT}"
    agreed = dict.fromkeys(paths) | agreed | {mark: sides.theirs.file(mark) or sides.mine.file(mark) or DRAFT_MARK}
    agreed |= {f"{place}/{name}": file for place, files in sealed.items() for name, file in files.items()}
    versions = (agreed | {f"{folder}/{name}": f for name, f in line.newest.items()} for line in (base, mine, theirs))

    live = sides.theirs.with_files(agreed)
    current = iterations_of(live, root).current
    latest = list(sealed.values())[-1] if sealed else contents_of(live, current.folder) if current else {}
    kept = any(draft.folder not in {iteration.folder for iteration in base.open} for draft in drafts)
    note = f"Lessons that missed the promotion of {name_of(root) or 'the expert'} are in its draft, {name_of(folder)}."
    needless_as = {name: file for name, file in latest.items() if file.mode != LINK}
    return sides.with_files(*versions), MeetingDraft(
        folder, None if kept or len(drafts) == 2 else needless_as, note if sealed and len(drafts) < 2 else ""
    )


def _promotions(root: str, mine: _Line, theirs: _Line) -> Choice:
    def version(line: _Line) -> Version:
        agent, current = line.snapshot.owner(line.iterations.link), line.iterations.current
        text = iteration_prompt(line.snapshot, agent, current).text if agent else ""
        return Version(f"Made iteration {current.number} current" if current else "Has no current iteration", text)

    where = (name_of(root) or "Expert", "Current iteration")
    return Choice("promotion", mine.iterations.link, where, version(mine), version(theirs))
