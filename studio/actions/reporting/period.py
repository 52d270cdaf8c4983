"""A span of days, and the knowledge as it stood at each end."""

from dataclasses import dataclass
from datetime import date, datetime, time

from studio.errors import StudioError
from studio.repository.log import last_commit_before
from studio.wording import day_and_year
from studio.workspace import Snapshot, Workspace


@dataclass(frozen=True)
class Period:
    """Both days are included, in this computer's time zone. An end that is left out is open."""

    since: date | None = None
    until: date | None = None

    def __post_init__(self) -> None:
        if self.since and self.since > self.last_day:
            raise StudioError(f"The period cannot start on {day_and_year(self.since)}, which is after its end.")
        if min(self.since or date.max, self.last_day).year <= 1970:
            raise StudioError("A period must lie after 1970.")

    @property
    def last_day(self) -> date:
        return min(self.until or date.max, date.today())

    @property
    def is_past(self) -> bool:
        return self.last_day < date.today()

    @property
    def start(self) -> datetime | None:
        return datetime.combine(self.since, time.min).astimezone() if self.since else None

    @property
    def end(self) -> datetime:
        return datetime.combine(self.last_day, time(23, 59, 59)).astimezone()

    def holds(self, moment: datetime) -> bool:
        return (self.since or date.min) <= moment.astimezone().date() <= self.last_day

    @property
    def in_words(self) -> str:
        return f"{day_and_year(self.since) if self.since else 'From the start'} to {day_and_year(self.last_day)}"


def ends_of(workspace: Workspace, period: Period, work: Snapshot) -> tuple[Snapshot, Snapshot]:
    """A period that runs until today ends with the files as they stand, as every other screen shows them."""

    def at(moment: datetime | None) -> Snapshot:
        commit = last_commit_before(workspace.repository, moment) if moment and work.revision else ""
        return workspace.at_or_empty(commit)

    return at(period.start), at(period.end) if period.is_past else work
