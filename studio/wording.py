"""Counts, lists, days and cut texts, worded alike in the window, on the command line and in records."""

from datetime import date


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def day_and_year(day: date) -> str:
    """For text that is stored or printed, and so may be read in another year."""
    return f"{day.day} {day:%B} {day.year}"


def listed(names: list[str], most: int = 3) -> str:
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def shortened(text: str, length: int) -> str:
    """At most `length` characters, the ellipsis included."""
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
