"""Faults in an expert's iterations, most of which come from moving `current` or copying folders by hand."""

from collections.abc import Iterator
from itertools import pairwise

from studio.checks.finding import Evidence, Finding, Fix, Severity
from studio.checks.rule import Rule
from studio.checks.scope import Scope
from studio.history.file_history import FileHistory
from studio.knowledge.change import file_change
from studio.knowledge.document import LINK, File
from studio.knowledge.layouts.base import Agent, DocumentInfo
from studio.knowledge.layouts.expert import DRAFT, PROMPT_NAME, Expert, Iteration, Iterations, iterations_of
from studio.knowledge.paths import join, name_of
from studio.repository.log import Touch
from studio.wording import listed
from studio.workspace import Snapshot


class IterationRule(Rule):
    name = "iteration"
    label = "Iterations"
    why = "An expert is given only its current iteration, and results compare only if the old ones stay put."
    order = 5

    def in_workspace(self, scope: Scope) -> Iterator[Finding]:
        for agent in scope.snapshot.experts:
            iterations = iterations_of(scope.snapshot, agent.root)
            yield from self.about_current(scope.snapshot, agent, iterations)
            for check in (self._sealed, self._links, self._lost, self._prompt):
                yield from check(scope, agent, iterations)

    def about_current(self, snapshot: Snapshot, agent: Agent, iterations: Iterations) -> Iterator[Finding]:
        newest = next((each for each in reversed(iterations.all) if not each.is_draft), None)
        current, link = iterations.current, iterations.link
        severity: Severity = "warning"
        if current is None:
            severity = "error"
            target = iterations.link_target
            message = f"current points at “{target}”, which is no iteration." if target else "There is no current link."
        elif current.is_draft:
            message = f"current points at {_name(current)}, which is still a draft."
        elif newest and newest.number > current.number:
            message = f"current still points at {_name(current)}, although {_name(newest)} exists."
        else:
            return
        fixes: tuple[Fix, ...] = ()
        if newest and not snapshot.under(link):
            moved = file_change(link, snapshot.file(link), File(_name(newest).encode(), LINK), reasoning=message)
            fixes = (Fix(f"Make {_name(newest)} current", (moved,)),)
        lacking = (
            sorted(_contents(snapshot, current).keys() - _contents(snapshot, newest).keys())
            if current and newest
            else []
        )
        evidence = [Evidence("Moving it would drop", "\n".join(lacking))] if lacking else []
        place = DocumentInfo(link, "current")
        yield self.finding(severity, agent, place, message, weight=0.9, evidence=evidence, fixes=fixes)

    def _sealed(self, scope: Scope, agent: Agent, iterations: Iterations) -> Iterator[Finding]:
        snapshot = scope.snapshot
        uncommitted = sorted(scope.workspace.certainly_edited(snapshot) if scope.workspace else snapshot.status)
        for each in iterations.all:
            place = DocumentInfo(each.folder, _name(each))
            was_sealed = any(map(snapshot.is_committed, each.files)) and not snapshot.is_committed(
                f"{each.folder}/{DRAFT}"
            )
            edited = [_inside(each, path) for path in uncommitted if path.startswith(each.folder + "/")]
            if was_sealed and edited:
                message = f"{_name(each)} is sealed, but has uncommitted changes to {listed(edited)}."
                yield self.finding("error", agent, place, message, weight=0.8)
            if scope.past and (late := _after_sealing(scope.past, each)):
                names = sorted({_inside(each, touch.path) for touch in late})
                commits = dict.fromkeys(touch.commit.line for touch in late)
                yield self.finding(
                    "warning",
                    agent,
                    place,
                    f"{_name(each)} was sealed, yet files in it changed later: {listed(names)}.",
                    basis=repr(sorted((touch.path, touch.new) for touch in late)),
                    weight=0.5,
                    evidence=[Evidence("Altered in", "\n".join(list(commits)[:8]))],
                )

    def _links(self, scope: Scope, agent: Agent, iterations: Iterations) -> Iterator[Finding]:
        for each in iterations.all:
            for path in filter(scope.snapshot.is_link, each.files):
                file = scope.snapshot.file(path)
                target = file.data.decode(errors="replace").rstrip("/") if file else ""
                aim = "itself" if target == name_of(path) else f"“{target}”"
                message = f"{_name(each)} holds a stray link, {_inside(each, path)}, that points at {aim}."
                removal = (Fix("Delete the link", (file_change(path, file, None, reasoning=message),)),)
                place = DocumentInfo(path, f"{_name(each)}/{_inside(each, path)}")
                yield self.finding("warning", agent, place, message, weight=0.4, fixes=removal if each.is_draft else ())

    def _lost(self, scope: Scope, agent: Agent, iterations: Iterations) -> Iterator[Finding]:
        contents = [_contents(scope.snapshot, each) for each in iterations.all]
        basis = _contents(scope.snapshot, iterations.basis) if iterations.basis else {}
        for at, (earlier, later) in enumerate(pairwise(iterations.all)):
            lost = sorted(contents[at].keys() - contents[at + 1].keys())
            if not lost:
                continue
            message = f"{_name(later)} lacks {listed(lost)}, which {_name(earlier)} has."
            still = [_name(each) for each, held in zip(iterations.all, contents, strict=True) if not held.keys() & lost]
            also = still[still.index(_name(later)) + 1 :]
            copies = [
                file_change(
                    f"{iterations.link}/{name}", None, scope.snapshot.file(contents[at][name]), reasoning=message
                )
                for name in lost
                if name not in basis
            ]
            yield self.finding(
                "warning" if contents[-1].keys().isdisjoint(lost) else "hint",
                agent,
                DocumentInfo(later.folder, _name(later)),
                message,
                weight=0.85,
                evidence=[Evidence("Also missing from", listed(also, 6))] if also else [],
                fixes=(Fix("Bring them into the draft", tuple(copies)),) if copies else (),
            )

    def _prompt(self, scope: Scope, agent: Agent, iterations: Iterations) -> Iterator[Finding]:
        path = join(agent.root, PROMPT_NAME)
        if path not in scope.snapshot.listing:
            message = f"There is no {PROMPT_NAME}, so nothing tells the expert to read current/."
            starter = next(file for name, file in Expert().starter().items() if name_of(name) == PROMPT_NAME)
            fix = Fix("Create one", (file_change(path, None, starter, reasoning=message),))
            yield self.finding("warning", agent, DocumentInfo(path, PROMPT_NAME), message, weight=0.6, fixes=(fix,))


def _name(iteration: Iteration) -> str:
    return name_of(iteration.folder)


def _inside(iteration: Iteration, path: str) -> str:
    return path[len(iteration.folder) + 1 :]


def _contents(snapshot: Snapshot, iteration: Iteration) -> dict[str, str]:
    """Its real files, by their names within it."""
    files = [path for path in iteration.files if name_of(path) != DRAFT and not name_of(path).startswith(".")]
    return {_inside(iteration, path): path for path in files if not snapshot.is_link(path)}


def _after_sealing(past: FileHistory, iteration: Iteration) -> list[Touch]:
    touches = [t for path, each in past.touches.items() if path.startswith(iteration.folder + "/") for t in each]
    marks = past.touches.get(f"{iteration.folder}/{DRAFT}")
    if not touches or (marks and marks[0].new):
        return []
    sealed = marks[0].commit.age if marks else max(touch.commit.age for touch in touches)
    return sorted((touch for touch in touches if touch.commit.age < sealed), key=lambda touch: touch.commit.age)


RULE = IterationRule()
