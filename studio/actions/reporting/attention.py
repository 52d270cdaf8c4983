"""What needs a person now. Each figure is counted as the list behind it is."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from studio.actions.lesson_table import documents_of
from studio.checks.finding import ABOUT_TRUTH
from studio.checks.report import Report
from studio.jobs import Control
from studio.review import Inbox
from studio.workspace import Snapshot


class Backlog(NamedTuple):
    proposals: int
    oldest: datetime | None
    has_problems: bool = False  # The Inbox names something that it cannot show.


@dataclass(frozen=True)
class Doubts:
    out_of_date: Counter[str]  # Lessons, by agent id.
    warnings: Counter[str]  # With errors, by agent name.


def backlog_of(inbox: Inbox, work: Snapshot) -> Backlog:
    pending = inbox.pending(work)
    # Uncommitted edits are found afresh each time, so they have no age.
    filed = (each.created for each in pending.cards.proposals if not each.kind.in_files)
    return Backlog(len(pending.cards.proposals), min(filed, default=None), bool(pending.problems))


def doubts_of(findings: Report, work: Snapshot, control: Control) -> Doubts:
    doubts = Doubts(Counter(), Counter())
    for agent in work.agents:
        control.check()
        if findings.worst_of_agent(agent.name):
            selected = findings.of_agent(agent.name)
            doubts.warnings[agent.name] = selected.count("", "error", "warning")
            paths = filter(findings.worst, documents_of(work, agent.id).values())
            found = (each for path in paths for each in findings.of_document(path) if each.severity != "hint")
            doubts.out_of_date.update({agent.id: len({f.locator for f in found if f.rule in ABOUT_TRUTH} - {None})})
    return Doubts(+doubts.out_of_date, doubts.warnings)
