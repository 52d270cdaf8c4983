"""What the Teach dialog needs from disk. A worker reads it, so the window never waits for it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.layouts import layout_of
from studio.learning.experience_context import IGNORED_CONTEXT, ExperienceContext
from studio.learning.triggers import Unfinished, unfinished
from studio.llm import ModelChoice, open_model
from studio.repository.log import subjects_by_id
from studio.settings import PROVIDERS, Settings, consent
from studio.storage import write_atomically
from studio.workspace import Snapshot, Workspace
from studio.workspace.stored import NewerFormat, Stored

_COMMITS_LISTED = 30


class Typed(Stored):
    """What stands in the dialog's fields and has not been sent."""

    fields: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True)
class TeachData:
    workspace: Workspace
    snapshot: Snapshot
    chosen: str  # The id of the agent to start with.
    model: str  # Empty when none is set.
    typed: dict[str, str]
    commits: dict[str, str]
    unfinished: tuple[Unfinished, ...]
    problems: tuple[str, ...]
    has_ignored_context: bool
    consented: bool
    token_budget: int


def read_teach_data(workspace: Workspace, snapshot: Snapshot, named: str, browsed: str, control: Control) -> TeachData:
    """`named` is the agent that was asked for, and `browsed` the one last looked at. Either may be empty."""
    problems: list[str] = []
    typed = _read_typed(workspace)
    # Feedback that is half typed stays with its agent.
    half_taught = typed.get("Agent") if "Your feedback" in typed else ""
    return TeachData(
        workspace,
        snapshot,
        named or half_taught or browsed or typed.get("Agent", ""),
        model_name(),
        typed,
        subjects_by_id(workspace.repository, _COMMITS_LISTED),
        tuple(unfinished(workspace, problems)),
        tuple(problems),
        any(
            ExperienceContext(workspace, a, control).ignored for a in snapshot.agents if layout_of(a).answers_questions
        ),
        bool(consent(workspace.folder, IGNORED_CONTEXT)),
        Settings.load().token_budget,
    )


def model_name() -> str:
    model = open_model(ModelChoice.from_settings())
    return model.name or PROVIDERS[model.choice.provider].label if model else ""


def save_typed(workspace: Workspace, fields: dict[str, str]) -> None:
    write_atomically(_typed_file(workspace), Typed(fields=fields).dump())


def _read_typed(workspace: Workspace) -> dict[str, str]:
    path = _typed_file(workspace)
    with suppress(FileNotFoundError):
        try:
            return Typed.load(str(path), path.read_bytes()).fields
        except NewerFormat:
            raise
        except StudioError:
            path.replace(path.with_suffix(".unreadable"))
    return {}


def _typed_file(workspace: Workspace) -> Path:
    return workspace.local / "typed-in-teach.json"
