"""Counts and cut texts, worded alike in the window, on the command line and in records."""


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def shortened(text: str, length: int) -> str:
    """At most `length` characters, the ellipsis included."""
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
