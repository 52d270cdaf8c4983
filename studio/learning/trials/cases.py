"""The questions that trials ask, kept under .studio/cases."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from studio.errors import StudioError
from studio.knowledge.layouts.base import Agent
from studio.knowledge.paths import stem_of
from studio.learning.benchmark_results import same_query
from studio.workspace import Snapshot
from studio.workspace.stored import Stored, new_id

CASES = ".studio/cases"


def _phrases(value: object) -> object:
    """People who write a case by hand give one phrase without a list, and a number without quotes."""
    items = value if isinstance(value, list | tuple) else [value]
    return [text for item in items if item is not None and (text := str(item).strip())]


Phrases = Annotated[tuple[str, ...], BeforeValidator(_phrases)]


class Case(Stored):
    id: str = Field(default_factory=new_id, exclude=True)  # The file's name.
    agent: str
    question: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    must_contain: Phrases = ()
    must_not_contain: Phrases = ()
    rubric: str = ""

    @property
    def path(self) -> str:
        return f"{CASES}/{self.id}.json"


@dataclass(frozen=True)
class Cases:
    by_agent: dict[str, list[Case]]  # By agent id.
    problems: tuple[str, ...]

    def of(self, agent: Agent) -> list[Case]:
        return self.by_agent.get(agent.id, [])

    def asking(self, agent: Agent, question: str) -> Case | None:
        return next((case for case in self.of(agent) if same_query(case.question) == same_query(question)), None)


def read_cases(snapshot: Snapshot) -> Cases:
    """One case that cannot be read hides no other."""
    by_agent: dict[str, list[Case]] = {}
    problems = []
    for path in snapshot.under(CASES):
        if path == f"{CASES}/{stem_of(path)}.json":
            try:
                case = Case.load(path, snapshot.read(path) or b"").model_copy(update={"id": stem_of(path)})
                by_agent.setdefault(_agent_of(snapshot, case).id, []).append(case)
            except StudioError as error:
                problems.append(error.message)
    for cases in by_agent.values():
        cases.sort(key=lambda case: case.question.casefold())
    return Cases(by_agent, tuple(problems))


def _agent_of(snapshot: Snapshot, case: Case) -> Agent:
    with suppress(StudioError):
        return snapshot.agent(case.agent)
    raise StudioError(f"{case.path} is for “{case.agent}”, which does not name one agent here.")
