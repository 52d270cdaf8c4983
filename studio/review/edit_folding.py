"""Folds one more hand edit into those made so far, so that successive edits of one entry are one change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from studio.errors import StudioError
from studio.knowledge.applying import apply, attempt
from studio.knowledge.change import Change
from studio.knowledge.document import Files
from studio.knowledge.file_diff import compare
from studio.review.three_way_apply import paths_of
from studio.workspace import Snapshot


@dataclass(frozen=True)
class Laid:
    """Changes laid over the work tree. Those on an expert lie in its draft, which is started if need be."""

    work: Snapshot
    base: Snapshot  # The work tree with the drafts started.
    snapshot: Snapshot
    fitting: tuple[Change, ...] = ()  # With the paths that get written.
    conflicting: frozenset[str] = frozenset()  # Ids.


def lay_over(work: Snapshot, changes: Sequence[Change]) -> Laid:
    if not changes:
        return Laid(work, work, work)
    first, routed = work.route(changes)
    base = work.with_files(attempt(first, work)[0]) if first else work
    files, conflicts = attempt(routed, base)
    failed = frozenset(conflict.change.id for conflict in conflicts)
    return Laid(work, base, base.with_files(files), tuple(c for c in routed if c.id not in failed), failed)


def fold(work: Snapshot, changes: Sequence[Change], step: Change) -> list[Change]:
    """`changes` apply to the work tree and `step` to their result. What is returned does both to the work tree."""
    first, (*routed, step) = work.route([*changes, step])
    base = work.with_files(apply(first, work)) if first else work
    files, conflicts = attempt(routed, base)
    failed = {id(conflict.change) for conflict in conflicts}
    fitting = [change for change in routed if id(change) not in failed]
    files |= apply([step], base.with_files(files))
    folded = _stepwise(base, fitting, step, files)
    if folded is None:
        folded = _compared(base, fitting, step, files)
    folded += [change for change in routed if id(change) in failed]
    return [base.as_proposed(change) for change in folded]


def fold_all(work: Snapshot, changes: Sequence[Change], steps: Sequence[Change]) -> list[Change]:
    """For steps that apply together. Those on text that no earlier edit wrote are only added, which is much quicker."""
    written = {change.after for change in changes} - {None}
    rewritten = {change.path for change in changes if change.on_file}
    apart = [step for step in steps if step.before not in written and rewritten.isdisjoint(step.paths)]
    if "" in lay_over(work, [*changes, *apart]).conflicting:  # A step has no id yet.
        apart = []
    folded = [*changes, *apart]
    for step in steps:
        if step not in apart:
            folded = fold(work, folded, step)
    return folded


def _stepwise(base: Snapshot, changes: list[Change], step: Change, wanted: Files) -> list[Change] | None:
    """Keeps what the person did, so that a complete rewording is still an edit and not a removal and an add."""
    if step.on_file or any(change.on_file and change.path in step.paths for change in changes):
        return None
    for candidate in _candidates(changes, step):
        try:
            files = apply(candidate, base)
        except StudioError:
            continue
        if all(_entries(base, files, path) == _entries(base, wanted, path) for path in {*files, *wanted}):
            return candidate
    return None


def _candidates(changes: list[Change], step: Change) -> Iterator[list[Change]]:
    for at, earlier in enumerate(changes):
        written = (earlier.destination, earlier.group, earlier.after)
        if step.target and written == (step.path, step.target.group, step.before):
            yield changes[:at] + changes[at + 1 :]
            yield [*changes[:at], _joined(earlier, step), *changes[at + 1 :]]
            yield [*changes[:at], *changes[at + 1 :], _joined(earlier, step)]
            return
    yield [*changes, step]


def _joined(earlier: Change, step: Change) -> Change:
    joined = replace(earlier, after=step.after, reasoning=step.reasoning or earlier.reasoning, touch_ups=None)
    joined = replace(joined, tie=step.tie or earlier.tie)
    if step.action == "remove":
        group = earlier.target.group if earlier.target else earlier.group
        return replace(joined, action="remove", group=group, to=None, anchor=None, scaffold=None)
    if step.action == "edit":
        return replace(joined, literal=step.literal)
    stays = step.destination == earlier.destination
    scaffold = earlier.scaffold if stays else step.scaffold
    joined = replace(joined, kind=step.kind, group=step.group, anchor=step.anchor, leads=False, scaffold=scaffold)
    if earlier.action == "add":
        return replace(joined, path=step.destination, split=earlier.split if stays else None)
    return replace(joined, action="move", to=None if step.destination == earlier.path else step.destination)


def _entries(base: Snapshot, files: Files, path: str) -> list[tuple[str, str, bool]]:
    file = files[path] if path in files else base.file(path)
    return [(e.group, e.text, e.literal) for e in base.parse(path, file.data).entries] if file else []


def _compared(base: Snapshot, changes: list[Change], step: Change, wanted: Files) -> list[Change]:
    """Works the changes out afresh for the files that the step touches, and those joined to them by a move."""
    paths = set(step.paths)
    while (joined := paths_of(c for c in changes if paths.intersection(c.paths))) - paths:
        paths |= joined
    replaced = [change for change in changes if change.path in paths]
    fresh = []
    for change in compare(base, base.with_files(wanted), paths):
        earlier = next((c for c in replaced if _about_the_same(c, change)), None)
        if earlier is None:
            fresh.append(replace(change, reasoning=step.reasoning))
            continue
        replaced.remove(earlier)
        reasoning = (step.reasoning if change.after != earlier.after else "") or earlier.reasoning
        fresh.append(replace(change, id=earlier.id, number=earlier.number, reasoning=reasoning))
    return [change for change in changes if change.path not in paths] + fresh


def _about_the_same(one: Change, other: Change) -> bool:
    if one.path != other.path or one.on_file != other.on_file:
        return False
    return one.on_file or (one.before == other.before if one.before else one.after == other.after)
