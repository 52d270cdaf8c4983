"""What .studio/config.toml may hold. Each description completes “must be” in a message."""

import re
import tomllib
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError, model_validator

from studio.storage import format_problem
from studio.text.encoding import UNKNOWN, UNKNOWN_CAUSE, decode, pasting_slip

_Lowered = BeforeValidator(lambda value: str(value).lower())
_OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Pattern = Annotated[str, AfterValidator(lambda text: text.replace("\\", "/").removeprefix("./").strip("/"))]
_Patterns = Annotated[tuple[_Pattern, ...], _OneOrMany, Field(description="a list of texts")]
_Texts = Annotated[tuple[str, ...], _OneOrMany, Field(description="a list of texts")]
# As text, so that a number in quotes counts and `true` does not.
_Budget = Annotated[int | None, Field(gt=0, description="a whole number above zero"), BeforeValidator(str)]


class _Table(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        table = {key.lower(): value for key, value in table.items()}
        if problem := format_problem(table.pop("format", None)):
            raise ValueError(f"it {problem}")
        if unknown := next((key for key in table if key not in cls.model_fields), None):
            raise ValueError(f"“{unknown}” is not a setting; the settings there are {', '.join(cls.model_fields)}")
        return table


class _Budgets(_Table):
    lines: _Budget = None
    file_tokens: _Budget = None
    prompt_tokens: _Budget = None


class _ConfigFile(_Table):
    include: _Patterns = ()
    exclude: _Patterns = ()
    loaded: _Texts = ()
    budgets: _Budgets = Field(default_factory=_Budgets, description="a table, written [budgets]")
    split: dict[_Pattern, Annotated[Literal["whole", "h2", "h3", "list", "sections", "divided"], _Lowered]] = Field(
        default={}, description="one of whole, h2, h3, list, sections, divided for each path, under [split]"
    )
    principles: dict[Annotated[str, _Lowered], _Texts] = Field(
        default={}, description="a list of texts for each name, under [principles]"
    )
    subject: str = Field(
        default="",
        pattern=r"^(\PC*\{subject\}\PC*)?$",
        description='one line with {subject} in it, such as "docs: {subject}"',
    )


def settings_in(data: bytes) -> dict[str, Any]:
    """The fields of a `Config` that the file sets. Raises ValueError with the cause."""
    text, encoding = decode(data)
    if encoding is UNKNOWN:
        raise ValueError(UNKNOWN_CAUSE)
    try:
        settings = _ConfigFile.model_validate(tomllib.loads(text)).model_dump(exclude_unset=True)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+), column (\d+)", str(error))
        if place and (slip := pasting_slip(text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :])):
            raise ValueError(f"{slip} (line {place[1]})") from None
        raise
    except ValidationError as error:
        raise ValueError(_cause(error)) from None
    budgets: dict[str, Any] = settings.pop("budgets", {})
    return settings | budgets


def _cause(error: ValidationError) -> str:
    first = error.errors()[0]
    names = [part for part in first["loc"] if isinstance(part, str)]
    if first["type"] == "value_error":
        return "".join(f"in [{name}], " for name in names) + first["msg"].removeprefix("Value error, ")
    field = _Budgets.model_fields[names[-1]] if names[:-1] == ["budgets"] else _ConfigFile.model_fields[names[0]]
    return f"{'.'.join(names)} must be {field.description}, not {first['input']!r}"
