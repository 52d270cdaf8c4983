"""Reads dates and durations as people, agents and other labs' runners write them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache

_LONGEST = 100
_DOTTED_DAY = re.compile(r"\d\d?\.\d\d?\.\d{4}")
_US_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


def seconds_in(duration: str) -> float | None:
    """Reads `45`, `~2 minutes`, `1 hr 5 min`, `1,200 s`, `1,5 s` and `1:30`. Prose such as `at once` has no figure."""
    from pytimeparse2 import parse

    text = re.sub(r"(?<=\d)(?<!\b0),(?=\d{3}(?!\d))", "", duration[: 10 * _LONGEST].strip().lower()).replace(",", ".")
    if re.fullmatch(r"\d+(:\d\d){0,2}(\.\d+)?", text):
        return float(sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":")))))
    known = [seconds for part in re.findall(r"\d+(?:\.\d+)?\s*[a-z]+", text) if (seconds := parse(part)) is not None]
    return float(sum(known)) if known else None


def read_moment(text: str) -> datetime:
    """In UTC unless it names a zone. With dots the day comes first. Raises ValueError with the cause."""
    text = text.strip()
    if re.fullmatch(r"\d{10}(\d{3})?(\.\d+)?", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    readings = _readings(text)
    if not readings:
        raise ValueError(f"“{text}” is not a date; write it as YYYY-MM-DD")
    if readings[0] != readings[-1] and not _DOTTED_DAY.match(text):
        raise ValueError(f"“{text}” could have the day or the month first; write it as YYYY-MM-DD")
    return readings[0] if readings[0].tzinfo else readings[0].replace(tzinfo=UTC)


@lru_cache(maxsize=1024)
def read_date(text: str) -> date | None:
    """A date that can be read in one way only. `03/02/2026` is None; `25/02/2026` is not."""
    text = re.sub("[年月] ?", "-", text.strip("`*_. \xa0")).replace("日", "")
    # Whatever follows the start of a time does not change the day.
    days = {reading.date() for reading in _readings(re.sub(r"(?<=\d)[Tt ]\d\d?:.*", "", text))}
    return days.pop() if len(days) == 1 else None


def _readings(text: str) -> list[datetime]:
    """With the day first, then with the month first. There are none unless it names a year, a month and a day."""
    with suppress(ValueError):
        return [datetime.fromisoformat(text.upper())]
    # Only in the form that mail uses can a year of two digits be told from the day.
    if len(text) > _LONGEST or not re.search(r"\d{4}|\d [A-Za-z]{3} \d\d \d\d?:", text):
        return []
    from dateutil.parser import parse

    text = re.sub(r"(?:UTC|GMT)(?=[-+])", " ", text)  # The library would take UTC+2 to be west of UTC.

    def read(day_first: bool, filler: int) -> datetime:
        return parse(text, default=datetime(2000 + filler, filler, filler), dayfirst=day_first, tzinfos=_offset)

    with suppress(ValueError, ArithmeticError):
        if read(False, 1).isoformat() == read(False, 3).isoformat():  # What the text leaves out comes from the filler.
            return [read(not text[:4].isdigit(), 1), read(False, 1)]
    return []


def _offset(zone: str | None, seconds: int | None) -> int | None:
    return 3600 * _US_ZONES[zone] if zone in _US_ZONES else seconds
