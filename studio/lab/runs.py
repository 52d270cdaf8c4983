"""The run record: what one worker did, under the names that existing labs use."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from studio.lab.field_types import AsKey, AsResult, AsVerdict, Count, Flag, Moment, OneOrMany, Text, TextOrFlag
from studio.learning.key_spellings import as_key
from studio.wording import counted
from studio.workspace.stored import Stored

HINT_LEVELS = {1: "a direction", 2: "specific", 3: "the answer"}


class _Part(BaseModel):
    """Keys match in any letter case, an empty value is an absent one, and unknown keys are kept."""

    model_config = ConfigDict(frozen=True, extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _under_known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        tidy: dict[str, Any] = {}
        for key, value in data.items():
            known = as_key(key) in cls.model_fields
            name = as_key(key) if known else str(key)
            if name in tidy:
                raise ValueError(f"“{key}” is given twice")
            if not known or not (value is None or (isinstance(value, str) and not value.strip())):
                tidy[name] = value
        return tidy


class WrongTurn(_Part):
    what: Text = ""
    self_corrected: Flag = False
    self_correction_time: Text = ""
    doc_that_helped: TextOrFlag = ""
    timestamp: Text = ""


class NewcomerRecord(_Part):
    wrong_turns: Annotated[tuple[WrongTurn, ...], OneOrMany] = ()


class Observation(_Part):
    timestamp: Text = ""
    observed: Text = ""


class Intervention(_Part):
    type: Annotated[Literal["stuck_hint", "completion_review"], AsKey]
    timestamp: Text = ""
    hint_level: Annotated[Count, Field(ge=1, le=3)] | None = None
    hint_given: Text = ""
    topic: Text = ""
    trigger: Text = ""
    verdict: Annotated[Literal["PASSED", "NOT_PASSED"], AsVerdict] | None = None
    issues: Annotated[tuple[Text, ...], OneOrMany] = ()
    doc_gap: TextOrFlag = ""
    suggested_doc_fix: Text = ""
    fact_in_docs: Flag | None = None

    @model_validator(mode="before")
    @classmethod
    def _type_from_content(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        given = {as_key(key) for key, value in data.items() if value}
        if "type" in given:
            return data
        rest = {key: value for key, value in data.items() if as_key(key) != "type"}
        return {**rest, "type": "completion_review" if given & {"verdict", "issues"} else "stuck_hint"}


class Interventions(_Part):
    events: Annotated[tuple[Intervention, ...], OneOrMany] = ()

    @model_validator(mode="before")
    @classmethod
    def _bare_list(cls, data: Any) -> Any:
        return {"events": data} if isinstance(data, list) else data


class RunStep(_Part):
    """One command of the newcomer. Only the studio's own workers record these."""

    timestamp: Text = ""
    note: Text = ""
    command: Text = ""
    exit_status: Count | None = None
    output: Text = ""


class WorkFile(_Part):
    """A file that the newcomer wrote. `text` is empty for one that is not text, and `cut` says that there was more."""

    path: str
    size: Count = 0
    text: str = ""
    cut: Flag = False

    @property
    def remark(self) -> str:
        kept = "only its start is kept" if self.text else "over the cap, so not kept"
        return counted(self.size, "byte") + (
            f", {kept}" if self.cut else "" if self.text or not self.size else ", not text"
        )


class Run(_Part, Stored):
    format: Count = 1
    worker_id: Text
    tier: Text = ""
    assignment: Text = ""
    expert_iteration: Count | None = None
    started_at: Moment | None = None
    completed_at: Moment | None = None
    result: Annotated[Literal["PASS", "FAIL"], AsResult] | None = None
    completion_review_attempts: Count | None = None
    swe: NewcomerRecord = NewcomerRecord()
    expert_observations: Annotated[tuple[Observation, ...], OneOrMany] = ()
    interventions: Interventions = Interventions()
    shell_steps: tuple[RunStep, ...] = ()
    stopped_because: Text = ""
    tokens_used: Count | None = None
    assignment_variant: Text = ""
    held_hints: tuple[Observation, ...] = ()
    work_files: tuple[WorkFile, ...] = ()
    more_work_files: Flag = False

    @property
    def seconds(self) -> float | None:
        return (self.completed_at - self.started_at).total_seconds() if self.started_at and self.completed_at else None

    @property
    def hints(self) -> list[Intervention]:
        return [event for event in self.interventions.events if event.type == "stuck_hint"]

    @property
    def reviews(self) -> list[Intervention]:
        return [event for event in self.interventions.events if event.type == "completion_review"]

    @property
    def self_corrections(self) -> list[WrongTurn]:
        return [turn for turn in self.swe.wrong_turns if turn.self_corrected]

    @property
    def review_attempts(self) -> int:
        return max(self.completion_review_attempts or 0, len(self.reviews))

    @property
    def passed(self) -> bool | None:
        """The expert's verdict. None is no verdict (cancelled, broken, not recorded), which is not a fail."""
        if self.result:
            return self.result == "PASS"
        verdicts = [review.verdict for review in self.reviews if review.verdict]
        return verdicts[-1] == "PASSED" if verdicts and not self.stopped_because else None
