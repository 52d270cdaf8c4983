"""Chooses the lessons to give: the best that the agent lacks, within a budget."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from studio.knowledge.prompt import estimate_tokens
from studio.serving.doubts import marker
from studio.serving.index import LessonIndex
from studio.serving.loaded import RunningTool, loaded_by
from studio.serving.ranking import Recalled, lessons_of, ranked

LIMIT, TOKENS = 8, 3000
_LEAST_WORTH_CUTTING = 40  # Tokens.
_CUT = "This is only its start. The rest is in its file."


@dataclass(frozen=True)
class RecallRequest:
    task: str
    files: Sequence[str] = ()  # From the top of the workspace.
    agent: str = ""
    limit: int = LIMIT
    tokens: int = TOKENS
    fitting: bool = False  # Nobody asked for lessons, so a word in common is not enough.
    filling: bool = False  # Room that is left goes to the agent's other lessons.
    given: Collection[str] = ()  # Ids of the lessons that the conversation has had.
    asker: RunningTool | None = None


def choose(index: LessonIndex, request: RecallRequest) -> list[Recalled]:
    agent_id = index.agent(request.agent).id if request.agent else None
    lessons: Iterable[Recalled] = ranked(index.database, request.task, request.files, agent_id, fitting=request.fitting)
    if request.filling and agent_id:
        lessons = chain(lessons, lessons_of(index.database, agent_id))
    marked, seen, room = marker(index), set(), request.tokens
    is_loaded = loaded_by(index, request.asker, request.files)
    chosen: list[Recalled] = []
    for lesson in lessons:
        if lesson.id in seen or is_loaded(lesson):
            continue
        seen.add(lesson.id)
        # One that was given keeps its place, or asking twice would dredge up ever weaker lessons.
        if lesson.id not in request.given and (fitted := _fitted(marked(lesson), room, request.tokens)):
            chosen.append(fitted)
            room -= _cost(fitted)
        if len(chosen) + len(seen.intersection(request.given)) >= request.limit or room < _LEAST_WORTH_CUTTING // 2:
            break
    return chosen


def _fitted(lesson: Recalled, room: int, budget: int) -> Recalled | None:
    """A lesson that could never be given whole is cut, to leave room for others too."""
    if (cost := _cost(lesson)) <= room:
        return lesson
    bare = replace(lesson, text="", warnings=(*lesson.warnings, _CUT))
    left = min(room, max(budget // 3, 200)) - _cost(bare)
    if cost <= budget or left < _LEAST_WORTH_CUTTING:
        return None
    return replace(bare, text=lesson.text.encode()[: 4 * left].decode(errors="ignore"))


def _cost(lesson: Recalled) -> int:
    return estimate_tokens(lesson.for_an_agent) + 1
