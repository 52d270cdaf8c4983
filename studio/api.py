"""The public Python interface, for agent harnesses. It imports no Qt, and nothing else in `studio` is public."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from studio.actions.listing import entry_row, listing, prompt_of
from studio.errors import StudioError, unusable
from studio.workspace import Workspace

__all__ = [
    "Entry",
    "Prompt",
    "PromptPart",
    "RecalledLesson",
    "StudioError",
    "build_prompt",
    "file_proposal",
    "list_entries",
    "recall",
]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One lesson. `field` is its JSON key, or the Markdown heading that it stands under."""

    agent: str
    layout: str
    path: str
    field: str
    title: str
    text: str
    line: int


@dataclass(frozen=True, kw_only=True)
class RecalledLesson(Entry):
    """A committed entry. `warnings` says what Health holds against it."""

    id: str
    warnings: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class PromptPart:
    """`path` is empty for the task. For a principle, `why` names the words that matched."""

    label: str
    path: str
    text: str
    tokens: int
    why: str


@dataclass(frozen=True, kw_only=True)
class Prompt:
    """`tokens` is an estimate from the text's length."""

    text: str
    tokens: int
    parts: tuple[PromptPart, ...]


def build_prompt(
    folder: str | os.PathLike[str], agent: str, *, task: str = "", design: str | os.PathLike[str] = ""
) -> Prompt:
    """What the agent is given, from the files as they stand. `design` is a decision record in the workspace."""
    with _opened(folder) as workspace:
        prompt = prompt_of(workspace, agent, task, os.fspath(design) if design else "")
    parts = (PromptPart(label=p.label, path=p.path, text=p.text, tokens=p.tokens, why=p.why) for p in prompt.parts)
    return Prompt(text=prompt.text, tokens=prompt.tokens, parts=tuple(parts))


def list_entries(folder: str | os.PathLike[str], agent: str | None = None) -> list[Entry]:
    """The entries of one agent, or of all. A document that cannot be read is an error, never an empty one."""
    with _opened(folder) as workspace:
        snapshot = workspace.snapshot().answering_to(agent)
        return [
            Entry(**entry_row(owner, entry))
            for owner, paths in listing(snapshot, agent)
            for path in paths
            for entry in snapshot.document(path).readable().entries
        ]


def recall(
    folder: str | os.PathLike[str],
    task: str,
    *,
    agent: str | None = None,
    files: Sequence[str | os.PathLike[str]] = (),
    limit: int = 8,
    tokens: int = 3000,
) -> list[RecalledLesson]:
    """The committed lessons that fit a task and the files in hand, best first, within a budget of tokens."""
    from studio.actions import recalling
    from studio.serving.choosing import RecallRequest

    paths = [os.fspath(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]
    with _opened(folder) as workspace:
        lessons = recalling.recall(workspace, RecallRequest(task, paths, agent or "", limit, tokens))
    return [RecalledLesson(**vars(lesson)) for lesson in lessons]


def file_proposal(
    folder: str | os.PathLike[str],
    updates: Sequence[Mapping[str, object]],
    *,
    agent: str = "",
    title: str = "",
    trigger: str = "",
    query: str = "",
) -> str:
    """Put changes in the inbox, with a model's rights, and return the proposal's id. No knowledge file is written.

    Each update is as the `propose` command reads it. One that cannot be proposed refuses them all.
    """
    from studio.review import Inbox  # A harness that only builds prompts need not wait for the write path.

    fields = {"agent": agent, "title": title, "trigger": trigger, "query": query, "updates": updates}
    try:
        data = json.dumps(fields, default=dict).encode()
    except (TypeError, ValueError) as error:
        raise StudioError(f"The updates cannot be written as JSON: {error}.") from error
    with _opened(folder) as workspace:
        return Inbox(workspace).propose(data).id


@contextmanager
def _opened(folder: str | os.PathLike[str]) -> Iterator[Workspace]:
    try:
        with closing(Workspace(folder)) as workspace:
            yield workspace
    except OSError as error:
        raise unusable(error, os.fspath(folder)) from error
