"""Field types that read values as other labs' runners, and people, spell them."""

import re
from datetime import datetime
from typing import Annotated

from pydantic import BeforeValidator

from studio.learning.key_spellings import as_key
from studio.text.times import read_moment
from studio.wording import day_and_year

_YES = {"true", "yes", "y", "on", "1"}
_NO = {"false", "no", "n", "off", "0"}
_PASSED = {"pass", "passed"}
_FAILED = {"fail", "failed", "not_passed"}


def duration_text(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"


def day_text(moment: datetime) -> str:
    return day_and_year(moment.astimezone())


def _text(value: object) -> object:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_text(item)}" for key, item in value.items())
    if isinstance(value, list):
        return "; ".join(str(_text(item)) for item in value)
    return value.strip() if isinstance(value, str) else str(value)


def _text_or_flag(value: object) -> object:
    """Some runners write `doc_gap: true` where others name the gap."""
    key = as_key(value)
    return "" if key in _NO | {"none", "n/a"} else "Not described" if key in _YES else _text(value)


def _flag(value: object) -> bool:
    if as_key(value) not in _YES | _NO:
        raise ValueError(f"“{value}” is neither true nor false")
    return as_key(value) in _YES


def _count(value: object) -> int:
    found = re.fullmatch(r"(?:(?:iteration|level|l)_?)?\+?(\d{1,12})(?:[.,]0{1,2})?", as_key(value))
    if not found:
        raise ValueError(f"“{value}” is not a whole number")
    return int(found[1])


def _passed(value: object) -> bool:
    if as_key(value) not in _PASSED | _FAILED:
        raise ValueError(f"“{value}” is neither a pass nor a fail")
    return as_key(value) in _PASSED


def _moment(value: object) -> datetime:
    return read_moment(value.isoformat() if isinstance(value, datetime) else str(value))


Text = Annotated[str, BeforeValidator(_text)]
TextOrFlag = Annotated[str, BeforeValidator(_text_or_flag)]
Flag = Annotated[bool, BeforeValidator(_flag)]
Count = Annotated[int, BeforeValidator(_count)]
Moment = Annotated[datetime, BeforeValidator(_moment)]
OneOrMany = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
AsKey = BeforeValidator(as_key)
AsResult = BeforeValidator(lambda value: "PASS" if _passed(value) else "FAIL")
AsVerdict = BeforeValidator(lambda value: "PASSED" if _passed(value) else "NOT_PASSED")
