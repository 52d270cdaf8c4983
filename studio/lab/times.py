"""Reads durations and dates as other labs' runners, and people, write them."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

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


def read_moment(text: str) -> datetime:
    """In UTC unless it names a zone. Raises ValueError with the cause."""
    moment = _written_moment(text.strip())
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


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
    except (ValueError, OverflowError):
        raise ValueError(f"“{text}” is not a date; write it as YYYY-MM-DD") from None
