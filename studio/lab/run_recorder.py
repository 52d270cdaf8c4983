"""Keeps a worker's run record as it grows, and times its wrong turns."""

from collections.abc import Callable
from typing import Any

from studio.lab.field_types import duration_text
from studio.lab.runs import Intervention, Interventions, NewcomerRecord, Run, WrongTurn


class RunRecorder:
    """`on_change` gets the whole record after every entry, so that whatever ends the worker, it has been kept."""

    def __init__(self, run: Run, on_change: Callable[[Run], None]) -> None:
        self.run = run
        self._on_change = on_change
        self._open_turns: dict[str, tuple[int, float]] = {}

    def update(self, **fields: Any) -> None:
        self.run = self.run.model_copy(update=fields)
        self._on_change(self.run)

    def intervention(self, event: Intervention) -> None:
        # Whatever is mended after the expert has spoken is no self-correction.
        self._open_turns.clear()
        self.update(interventions=Interventions(events=(*self.run.interventions.events, event)))

    def went_wrong(self, topic: str, turn: WrongTurn, now: float) -> None:
        hinted = any(hint.topic == topic for hint in self.run.hints)
        if topic not in self._open_turns and not hinted:
            self._open_turns[topic] = (len(self.run.swe.wrong_turns), now)
            self.update(swe=NewcomerRecord(wrong_turns=(*self.run.swe.wrong_turns, turn)))

    def went_right(self, topic: str, doc_that_helped: str, now: float) -> None:
        if topic in self._open_turns:
            index, since = self._open_turns.pop(topic)
            turns = list(self.run.swe.wrong_turns)
            turns[index] = WrongTurn(
                what=turns[index].what,
                timestamp=turns[index].timestamp,
                self_corrected=True,
                self_correction_time=duration_text(now - since),
                doc_that_helped=doc_that_helped,
            )
            self.update(swe=NewcomerRecord(wrong_turns=tuple(turns)))
