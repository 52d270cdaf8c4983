"""Decides when the expert may give a hint, and at which level. No model has a say in it."""

from collections import Counter
from dataclasses import dataclass

from studio.lab.field_types import duration_text

TOP_LEVEL = 3


@dataclass(frozen=True)
class Thresholds:
    idle_seconds: float = 300
    failed_attempts: int = 3
    escalation_seconds: float = 120


@dataclass(frozen=True)
class HintDue:
    level: int
    topic: str
    trigger: str


class StuckWatch:
    """Times are seconds on the newcomer's own clock, which starts at zero."""

    def __init__(self, thresholds: Thresholds, now: float = 0) -> None:
        self._thresholds = thresholds
        self._progress_at = now
        self._failures: Counter[str] = Counter()
        self._topic = ""
        self._just_failed = False
        self._hint: HintDue | None = None
        self._hinted_at = now
        self._moved_since_hint = False

    def progressed(self, topic: str, now: float) -> None:
        """Progress on one thing does not wipe out the failures at another: editing a file does not fix its test."""
        self._topic, self._just_failed, self._progress_at = topic, False, now
        self._moved_since_hint = True
        del self._failures[topic]
        if self._hint and not self._failures[self._hint.topic]:
            self._hint = None

    def failed(self, topic: str) -> None:
        self._topic, self._just_failed = topic, True
        self._failures[topic] += 1

    def looked_around(self, topic: str) -> None:
        self._topic, self._just_failed = topic, False

    def hint_due(self, now: float) -> HintDue | None:
        trigger = self._trigger(now)
        last, waited = self._hint, now - self._hinted_at
        if last and (not self._moved_since_hint or (trigger and last.topic == self._topic)):
            if last.level == TOP_LEVEL or waited < self._thresholds.escalation_seconds:
                return None
            return HintDue(last.level + 1, last.topic, f"still stuck {duration_text(waited)} after a hint")
        return HintDue(1, self._topic, trigger) if trigger else None

    def hinted(self, hint: HintDue, now: float) -> None:
        self._hint, self._hinted_at = hint, now
        self._moved_since_hint = False

    def _trigger(self, now: float) -> str:
        failures = self._failures[self._topic]
        if self._just_failed and failures >= self._thresholds.failed_attempts:
            return f"{failures} failed attempts"
        idle = now - self._progress_at
        return f"{duration_text(idle)} without progress" if idle >= self._thresholds.idle_seconds else ""
