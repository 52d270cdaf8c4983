"""Events in words."""

from studio.history import Event
from studio.history.events import UNREVIEWED
from studio.knowledge.paths import in_words
from studio.ui.wording import day_in_words

_TRIGGERS = {"explicit_feedback": "feedback", "benchmark_gap": "a benchmark", "self_correction": "a self-correction"}
ACTIONS = {"added": "Add", "edited": "Edit", "moved": "Move", "removed": "Remove", "restored": "Restore"}


def when(event: Event) -> str:
    return day_in_words(event.commit.date.date())


def how(event: Event) -> str:
    """The origin where one was recorded, and otherwise the author."""
    reason = event.reason
    if reason.origin == "log" and reason.trigger:
        return _trigger(reason.trigger)
    return event.commit.author if reason.origin == UNREVIEWED else reason.origin_label.lower()


def provenance(event: Event) -> str:
    """Everything known about who and what made the change, on one line."""
    commit, reason = event.commit, event.reason
    parts = [when(event) if commit.author == reason.reviewer else f"{commit.author}, {when(event)}"]
    parts += [reason.origin_label] if reason.origin != UNREVIEWED else []
    trigger = _trigger(reason.trigger) if reason.trigger else ""
    parts += [f"prompted by {trigger}"] if trigger.removeprefix("a ") not in ("", reason.origin_label.lower()) else []
    parts += [f"asked “{reason.query[:200]}”"] if reason.query else []
    parts += [f"written by {reason.model}"] if reason.model else []
    parts += [reason.approval] if reason.approval else []
    return " · ".join(parts)


def _trigger(trigger: str) -> str:
    return _TRIGGERS.get(trigger, in_words(trigger).lower())
