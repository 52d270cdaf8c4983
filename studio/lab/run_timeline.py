"""A run as one list of moments, for the window and for the director."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from studio.lab.runs import Intervention, Run, WrongTurn
from studio.text.times import read_moment, seconds_in

Kind = Literal["command", "observation", "wrong_turn", "self_correction", "hint", "passed", "sent_back"]


@dataclass(frozen=True)
class RunMoment:
    kind: Kind
    seconds: float | None  # From the start of the run, where the record says.
    label: str
    text: str
    detail: str = ""

    @property
    def clock(self) -> str:
        return "" if self.seconds is None else "{}:{:02}".format(*divmod(int(self.seconds), 60))


def timeline(run: Run) -> list[RunMoment]:
    events = [
        RunMoment("command", _offset(run, step.timestamp), f"Exit {step.exit_status}", step.command, step.output)
        for step in run.shell_steps
    ]
    turns = {turn.what for turn in run.swe.wrong_turns}
    noted = [seen for seen in run.expert_observations if seen.observed not in turns]
    events += [RunMoment("observation", _offset(run, seen.timestamp), "Noted", seen.observed) for seen in noted]
    events += [turn_event(run, turn) for turn in run.swe.wrong_turns]
    events += [intervention_event(run, event) for event in run.interventions.events]
    return sorted(events, key=lambda event: (event.seconds is None, event.seconds or 0))


def length_of(run: Run) -> float:
    """In seconds, so far."""
    whole = (run.completed_at - run.started_at).total_seconds() if run.started_at and run.completed_at else 0
    return max([whole, *(event.seconds or 0 for event in timeline(run))])


def turn_event(run: Run, turn: WrongTurn) -> RunMoment:
    seconds = _offset(run, turn.timestamp)
    if not turn.self_corrected:
        return RunMoment("wrong_turn", seconds, "Wrong turn", turn.what)
    took = f"Mended in {turn.self_correction_time}" if turn.self_correction_time else "Mended"
    helped = f", with {turn.doc_that_helped}" if turn.doc_that_helped else ""
    return RunMoment("self_correction", seconds, "Self-corrected", turn.what, took + helped)


def intervention_event(run: Run, event: Intervention) -> RunMoment:
    seconds = _offset(run, event.timestamp)
    stuck = ", ".join(filter(None, [event.topic and f"on {event.topic}", event.trigger]))
    facts = {"Stuck": stuck, "Doc gap": event.doc_gap, "Suggested fix": event.suggested_doc_fix}
    detail = "\n".join(f"{name}: {text}" for name, text in facts.items() if text)
    if event.type == "stuck_hint":
        label = f"Level {event.hint_level} hint" if event.hint_level else "Hint"
        return RunMoment("hint", seconds, label, event.hint_given, detail)
    issues = "\n".join(event.issues)
    if event.verdict == "PASSED":
        return RunMoment("passed", seconds, "Review passed", issues or "All criteria are met.", detail)
    return RunMoment("sent_back", seconds, "Sent back" if event.verdict else "Review", issues, detail)


def _offset(run: Run, timestamp: str) -> float | None:
    """Other runners write a date and time, a time of day, or the time since the start."""
    start = run.started_at
    if re.search(r"\d{4}", timestamp):  # A year, or seconds since 1970.
        with suppress(ValueError):
            moment = read_moment(timestamp)
            return max(0, (moment - start).total_seconds()) if start else None
    seconds = seconds_in(timestamp)
    if seconds is not None and start and timestamp.count(":") == 2:
        since_midnight = start.hour * 3600 + start.minute * 60 + start.second
        return seconds - since_midnight if seconds >= since_midnight else seconds
    return seconds
