"""A run as one list of moments, for the window and for the director."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from studio.lab.runs import Intervention, Observation, Run, WrongTurn
from studio.text.times import read_moment, seconds_in

Kind = Literal["command", "observation", "wrong_turn", "self_correction", "hint", "held", "passed", "sent_back"]
_MAIN_FIELDS = ("description", "issue", "problem", "message", "summary", "what", "text", "detail", "details", "title")
_CLOCK = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))? ?([ap]m)?", re.I)
_DAY, _LONGEST_RUN = 86_400, 6 * 3600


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
    events += [
        RunMoment("held", _offset(run, held.timestamp), "Hint held back", held.observed) for held in run.held_hints
    ]
    events += [turn_event(run, turn) for turn in run.swe.wrong_turns]
    events += [intervention_event(run, event) for event in run.interventions.events]
    return sorted(events, key=lambda event: (event.seconds is None, event.seconds or 0))


def length_of(run: Run) -> float:
    """In seconds, so far."""
    return max([run.seconds or 0, *(event.seconds or 0 for event in timeline(run))])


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
    in_docs = {True: "yes", False: "no", None: ""}[event.fact_in_docs]
    facts = {"Stuck": stuck, "Doc gap": event.doc_gap, "In the docs": in_docs, "Suggested fix": event.suggested_doc_fix}
    detail = "\n".join(f"{name}: {text}" for name, text in facts.items() if text)
    if event.type == "stuck_hint":
        label = f"Level {event.hint_level} hint" if event.hint_level else "Hint"
        return RunMoment("hint", seconds, label, event.hint_given, detail)
    issues = "\n".join(map(_as_sentences, event.issues))
    if event.verdict == "PASSED":
        return RunMoment("passed", seconds, "Review passed", issues or "All criteria are met.", detail)
    return RunMoment("sent_back", seconds, "Sent back" if event.verdict else "Review", issues, detail)


def _as_sentences(issue: str) -> str:
    """A structured issue is stored as `key: value; key: value`. Its description leads, and the rest follows."""
    lead, *parts = re.split(r"(?:^|; )(\w+): ", issue)
    fields = {key.lower(): value for key, value in zip(parts[::2], parts[1::2], strict=True)}
    main = next((key for key in _MAIN_FIELDS if key in fields), "")
    if lead or 2 * len(fields) < len(parts) or not (main or len(fields) > 1):
        return issue
    sentences = [fields.pop(main)] if main else []
    for key, value in fields.items():
        is_label = key in ("category", "classification", "type", "kind", "status")
        sentences.append(f"{key.replace('_', ' ').capitalize()}: {value.replace('_', ' ') if is_label else value}")
    return " ".join(text if text.endswith((".", "?", "!")) else f"{text}." for text in sentences)


def _offset(run: Run, timestamp: str) -> float | None:
    """Other runners write a date and time, a time of day, or the time since the start."""
    start = run.started_at
    if re.search(r"\d{4}", timestamp):  # A year, or seconds since 1970.
        with suppress(ValueError):
            moment = read_moment(timestamp)
            return max(0, (moment - start).total_seconds()) if start else None
    if (clock := _time_of_day(timestamp)) is not None and (origin := _clock_origin(run)) is not None:
        return (clock - origin) % _DAY
    return seconds_in(timestamp)


def _clock_origin(run: Run) -> int | None:
    """The time of day at which the run began, or None if its times, such as `1:30`, fit only as lengths of time."""
    moments: list[Observation | WrongTurn | Intervention] = [*run.expert_observations, *run.swe.wrong_turns]
    moments += run.interventions.events
    times = [_time_of_day(each.timestamp) for each in moments if re.match(r"\d\d?:", each.timestamp)]
    clocks = [time for time in times if time is not None]
    if not clocks or len(clocks) < len(times):
        return None
    if not (start := run.started_at):
        return min(clocks) if min(clocks) >= 3600 and max(clocks) - min(clocks) <= _LONGEST_RUN else None
    minute = start.hour * 3600 + start.minute * 60
    if any((clock - minute) % _DAY > (run.seconds or _LONGEST_RUN) + 300 for clock in clocks):
        return None
    return minute + min(start.second, *((clock - minute) % _DAY for clock in clocks))


def _time_of_day(text: str) -> int | None:
    if not (found := _CLOCK.fullmatch(text)):
        return None
    hour = int(found[1]) % 12 + 12 * (found[4].lower() == "pm") if found[4] else int(found[1])
    return hour * 3600 + int(found[2]) * 60 + int(found[3] or 0)
