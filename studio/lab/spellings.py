"""Field types that read values as other labs' runners, and people, spell them."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Annotated, Any

from pydantic import BeforeValidator

from studio.learning.keys import as_key
from studio.wording import day_and_year

_YES = {"true", "yes", "y", "on", "1"}
_NO = {"false", "no", "n", "off", "0"}
_PASSED = {"pass", "passed"}
_FAILED = {"fail", "failed", "not_passed"}
_SECONDS_IN = {"ms": 0.001, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hour": 3600}
_DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d-%b-%Y")
_SLASHED_DAYS = ("%d/%m/%Y", "%m/%d/%Y")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S%z", " %H:%M:%S %z", " %H:%M:%S %Z")


def seconds_in(duration: str) -> float | None:
    """Reads `45`, `45s`, `~2 minutes`, `1m30s` and `1:30`. Prose such as `at once` has no figure."""
    text = duration.strip().lower().replace(",", ".")
    if re.fullmatch(r"\d+(:\d\d){0,2}(\.\d+)?", text):
        return float(sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":")))))
    parts = [
        (float(number), _SECONDS_IN.get(unit) or _SECONDS_IN.get(unit.removesuffix("s")))
        for number, unit in re.findall(r"(\d+(?:\.\d+)?)\s*([a-z]+)", text)
    ]
    known = [number * unit for number, unit in parts if unit]
    return sum(known) if known else None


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


def _readings(text: str, days: tuple[str, ...]) -> set[datetime]:
    found = set()
    for pattern in (day + time for day in days for time in _TIMES):
        try:
            found.add(datetime.strptime(text, pattern))
        except ValueError:
            continue
    return found


def _written_moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        pass
    if re.fullmatch(r"\d{10}(\d{3})?(\.\d+)?", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    plain = " ".join(re.sub(r"(?<=\d)(st|nd|rd|th|T(?=\d))|,", " ", text).split())
    readings = _readings(plain, _DAYS) or _readings(plain, _SLASHED_DAYS)
    if len(readings) > 1:
        raise ValueError(f"“{text}” could have the day or the month first; write it as YYYY-MM-DD")
    try:
        return readings.pop() if readings else parsedate_to_datetime(text)
    except ValueError:
        raise ValueError(f"“{text}” is not a date; write it as YYYY-MM-DD") from None


def _moment(value: object) -> datetime:
    moment = value if isinstance(value, datetime) else _written_moment(str(value).strip())
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Text = Annotated[str, BeforeValidator(_text)]
TextOrFlag = Annotated[str, BeforeValidator(_text_or_flag)]
Flag = Annotated[bool, BeforeValidator(_flag)]
Count = Annotated[int, BeforeValidator(_count)]
Moment = Annotated[datetime, BeforeValidator(_moment)]
OneOrMany = BeforeValidator(_as_list)
AsKey = BeforeValidator(as_key)
AsResult = BeforeValidator(lambda value: "PASS" if _passed(value) else "FAIL")
AsVerdict = BeforeValidator(lambda value: "PASSED" if _passed(value) else "NOT_PASSED")
