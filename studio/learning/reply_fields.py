"""Reads a model's reply kindly. Not every server enforces the schema, and one sloppy part must not spoil the rest."""

from typing import Any

from pydantic import BaseModel, model_validator


class ReplyPart(BaseModel):
    """Its fields are texts, numbers, truth values or lists. One that is absent or of another type counts as empty."""

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, given: Any) -> Any:
        return completed(cls, given)


class WholeReply(BaseModel):
    """It may leave out its texts, and nothing else."""

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, given: Any) -> Any:
        texts = (name for name, field in cls.model_fields.items() if field.annotation is str)
        return given | {name: str(given.get(name) or "") for name in texts} if isinstance(given, dict) else given


def completed(shape: type[BaseModel], given: Any) -> dict[str, Any]:
    given = given if isinstance(given, dict) else {}
    return {name: _as(field.annotation, given.get(name)) for name, field in shape.model_fields.items()}


def _as(kind: Any, found: Any) -> Any:
    if kind is int:
        return int(found) if str(found).isdecimal() and len(str(found)) < 10 else 0
    if kind in (str, bool):
        return found if isinstance(found, kind) else kind()
    (inner,), items = kind.__args__, found if isinstance(found, list) else []
    return [_as(inner, item) for item in items] if inner in (str, int) else items
