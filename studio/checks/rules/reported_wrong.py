"""Lessons that an agent found to be wrong while it worked."""

from collections.abc import Iterator

from studio.checks.finding import Evidence, Finding, brief
from studio.checks.rule import Rule
from studio.checks.scope import CheckedDocument, Scope
from studio.knowledge.change import remove_entry
from studio.knowledge.entry import Entry, digest_of
from studio.knowledge.tools import TOOLS
from studio.wording import day_and_year
from studio.workspace.marks import pinned_in
from studio.workspace.usage import WrongReport, lesson_id, wrong_reports


class ReportedWrong(Rule):
    name = "reported-wrong"
    label = "Reported as wrong"
    why = "An agent tried these and says that they misled it. It may be mistaken, so read its note."
    order = 8

    def in_workspace(self, scope: Scope) -> Iterator[Finding]:
        """Not by document, since a report comes without any change to the files."""
        reports = wrong_reports(scope.workspace) if scope.workspace else {}
        owners = {report.agent_id for each in reports.values() for report in each}
        for agent in (agent for agent in scope.snapshot.agents if agent.id in owners):
            for subject in (scope.subject(agent, info) for info in agent.documents):
                for entry, _ in subject.lessons:
                    if own := reports.get(lesson_id(entry)):
                        yield self._reported(scope, subject, entry, own)

    def _reported(self, scope: Scope, subject: CheckedDocument, entry: Entry, reports: list[WrongReport]) -> Finding:
        note = next(filter(None, (report.note for report in reports)), "")
        message = f"{_who(reports[0])} reported this as wrong" + (f": “{brief(note, 300)}”" if note else ".")
        removable = entry.kind not in ("file", "field") and entry not in pinned_in(scope.snapshot, entry.path)
        removal = remove_entry(subject.document, entry, reasoning=message)
        return self.finding(
            "warning",
            subject.agent,
            entry,
            message,
            basis=digest_of(repr(sorted(report.note for report in reports))),  # A new note is news; a repeat is not.
            weight=1.0,
            evidence=[
                Evidence(f"{_who(each)}, on {day_and_year(each.at.astimezone())}", each.note)
                for each in reports
                if each.note not in message
            ],
            fixes=scope.fix("Remove it", removal) if removable else (),
        )


def _who(report: WrongReport) -> str:
    return TOOLS[report.tool].label if report.tool in TOOLS else "An agent"


RULE = ReportedWrong()
