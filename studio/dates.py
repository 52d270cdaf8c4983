"""Dates as people say them."""

from datetime import date


def day_and_year(day: date) -> str:
    """For text that is stored or printed, and so may be read in another year."""
    return f"{day.day} {day:%B} {day.year}"
