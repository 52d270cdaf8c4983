"""Ages and days as people say them."""

from datetime import UTC, date, datetime

from studio.wording import counted, day_and_year

_UNITS = ((86400 * 365, "year"), (86400 * 30, "month"), (86400, "day"))


def age(moment: datetime) -> str:
    seconds = int((datetime.now(UTC) - moment.astimezone(UTC)).total_seconds())
    for length, unit in _UNITS:
        if seconds >= length:
            return counted(seconds // length, unit)
    return f"{seconds // 3600} h" if seconds >= 3600 else f"{seconds // 60} min" if seconds >= 60 else "just now"


def day_in_words(day: date) -> str:
    """With its year only if that is not this one."""
    return day_and_year(day).removesuffix(f" {date.today().year}")


def day_and_time(moment: datetime) -> str:
    return f"{day_in_words(moment)} at {moment:%H:%M}"
