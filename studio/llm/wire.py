"""What passes between `Model` and the code for one wire format."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol
from urllib.parse import urlsplit

from pydantic import BaseModel

from studio.llm.failures import Failure

RETRIES = 1


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens)

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class Server:
    url: str
    key: str = field(repr=False)
    timeout: float
    workspace: str = ""

    @property
    def http_options(self) -> dict[str, Any]:
        # A redirect would carry the key elsewhere, and a proxy cannot reach a server on this computer.
        local = urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")
        return {"follow_redirects": False, "trust_env": not local}


@dataclass(frozen=True)
class Request:
    model: str
    instructions: str
    messages: list[Any]
    shape: type[BaseModel] | None


@dataclass(frozen=True)
class ModelReply:
    text: str
    usage: Usage
    failure: Failure | None = None


class Wire(Protocol):
    async def complete(self, request: Request) -> ModelReply: ...

    async def models(self) -> list[str]: ...

    async def close(self) -> None: ...

    def classify(self, error: Exception) -> Failure: ...


def portable_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """Closed objects with every field required, which is all that strict servers accept."""
    schema = shape.model_json_schema()
    for each in (schema, *schema.get("$defs", {}).values()):
        if "properties" in each:
            each |= {"additionalProperties": False, "required": list(each["properties"])}
            for name, field_schema in each["properties"].items():
                field_schema.pop("default", None)
                if "$ref" in field_schema:
                    each["properties"][name] = {"$ref": field_schema["$ref"]}
    return schema


def described(request: Request) -> str:
    """The instructions for a server or program that cannot enforce the schema."""
    if not request.shape:
        return request.instructions
    return (
        f"{request.instructions}\n\nAnswer only with JSON of this schema:\n{json.dumps(portable_schema(request.shape))}"
    )
