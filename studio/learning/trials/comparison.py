"""A subject's cases, each with the two prompts that it is asked with, and what earlier trials found."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.layouts.base import Agent
from studio.knowledge.prompt import Prompt
from studio.learning.trials.cases import CASES, Case, read_cases
from studio.learning.trials.subjects import IterationsSubject, ProposalSubject, Subject
from studio.workspace import Workspace
from studio.workspace.records import decisions
from studio.workspace.trials import Trial, TrialStore


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Pairing:
    case: Case
    before: str
    after: str


@dataclass(frozen=True)
class Comparison:
    subject: str
    private_folder: Path
    agents: tuple[Agent, ...]
    pairings: tuple[Pairing, ...]
    changes: tuple[str, ...]
    notes: tuple[str, ...]

    @cached_property
    def digest(self) -> str:
        return digest([(pairing.case.model_dump_json(), pairing.before, pairing.after) for pairing in self.pairings])

    def require_cases(self) -> None:
        if not self.agents:
            raise StudioError("There is nothing to try: no change that still stands alters what an agent knows.")
        if not self.pairings:
            names = " or ".join(agent.name for agent in self.agents)
            advice = f"Add one in the window, or as a file in {CASES}/."
            raise StudioError(" ".join([f"There are no cases for {names} yet. {advice}", *self.notes]))


def compare(workspace: Workspace, subject: Subject) -> Comparison:
    sides, cases = subject.sides(workspace), read_cases(workspace.snapshot())
    pairings = tuple(
        Pairing(case, *map(_without_the_task, sides.prompts(agent, case.question)))
        for agent in sides.agents
        for case in cases.of(agent)
    )
    notes = [*sides.left_out, *cases.problems]
    if pairings and all(pairing.before == pairing.after for pairing in pairings):
        notes.append("The prompt is the same on both sides, so the answers will be too.")
    return Comparison(subject.key, workspace.private, sides.agents, pairings, sides.changes, tuple(notes))


def last_trial(workspace: Workspace, subject: Subject) -> Trial | None:
    if not workspace.is_repository:
        return None
    store = TrialStore(workspace.private)
    if isinstance(subject, ProposalSubject):
        return store.load_for(subject.key, [change.id for change in subject.changes])
    return store.load(subject.key)


def promotion_warning(workspace: Workspace, subject: IterationsSubject) -> str:
    """Why to think twice before `after` replaces `before` as current, or nothing.

    A trial of the two, in either direction, has the last word. Without one, the trials of the lessons in it speak.
    """
    if trial := last_trial(workspace, subject):
        return trial.warning
    if trial := last_trial(workspace, replace(subject, before=subject.after, after=subject.before)):
        return trial.warning_about("better")
    for decision in decisions(workspace.snapshot()).values():
        for part in decision.proposals:
            landed = [each.change.destination for each in part.changes if each.verdict != "rejected"]
            if part.trial and part.trial.warning and any(path.startswith(f"{subject.after}/") for path in landed):
                return f"{subject.captions[1]} holds “{part.proposal.title}”. {part.trial.warning}"
    return ""


def _without_the_task(prompt: Prompt) -> str:
    """The question picks the principles, but is sent as the user's message."""
    return replace(prompt, parts=tuple(part for part in prompt.parts if part.path)).text
