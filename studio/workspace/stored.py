"""How the studio's own records are written and read."""

import json
import secrets
from datetime import UTC, datetime
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from studio.errors import StudioError
from studio.knowledge.document import load_json
from studio.storage import FORMAT


class NewerFormat(StudioError):
    pass


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    return secrets.token_hex(6)


class Record(BaseModel):
    """Fields at their default are not written, so a default is part of the format and must never change."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Stored(Record):
    """A record that is a file of its own."""

    def dump(self) -> bytes:
        fields = {"format": FORMAT} | self.model_dump(mode="json", exclude_defaults=True)
        return (json.dumps(fields, indent=2, ensure_ascii=False) + "\n").encode(errors="replace")

    @classmethod
    def load(cls, name: str, data: bytes) -> Self:
        try:
            fields = json.loads(data)
        except (ValueError, RecursionError):
            fields = load_json(name, data)  # Slower, but it knows more encodings and names the cause.
        version = fields.get("format") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise NewerFormat(f"{name} was written by a newer Knowledge Studio (format {version}). Update to open it.")
        if version != FORMAT:
            raise StudioError(f'{name} cannot be read: it does not say "format": {FORMAT}.')
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            raise StudioError(f"{name} cannot be read: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
