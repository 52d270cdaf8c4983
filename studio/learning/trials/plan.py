"""Turns the user's choices into a trial that is ready to run."""

from pathlib import Path

from studio.errors import StudioError
from studio.learning.trials.agent_command import AgentCommand
from studio.learning.trials.answers import MOST_REPEATS, Answerer, ModelAnswerer, TrialSettings
from studio.learning.trials.comparison import Comparison
from studio.learning.trials.run import TrialRun
from studio.llm import Model


def plan_trial(
    comparison: Comparison,
    folder: Path,
    model: Model | None,
    *,
    own_agent: bool = False,
    repeats: int | None = None,
    fresh: bool = False,
) -> TrialRun:
    """The model answers, unless `own_agent` is set or there is no model. Either way, it judges the rubrics."""
    comparison.require_cases()
    settings = TrialSettings.load()
    repeats = settings.repeats if repeats is None else repeats
    if not 1 <= repeats <= MOST_REPEATS:
        raise StudioError(f"Repeats must be between 1 and {MOST_REPEATS}.")
    answerer: Answerer
    if model and not own_agent:
        answerer = ModelAnswerer(model)
    elif settings.agent_command:
        answerer = AgentCommand(settings.agent_command, folder, settings.agent_timeout)
    elif own_agent:
        raise StudioError("No agent command is set. Enter one in Settings, under Trials.")
    else:
        raise StudioError("A trial needs someone to answer. Choose a model in Settings, or enter your agent’s command.")
    return TrialRun(comparison, answerer, model, repeats, fresh=fresh)
