"""What Health has found in each lesson."""

from collections import defaultdict
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.actions.lesson_table import LessonRow
from studio.checks.finding import ABOUT_TRUTH, Finding
from studio.knowledge.entry import Entry, Locator
from studio.ui.curate.facts import OUT_OF_DATE, Fact, Flag, Reading
from studio.ui.curate.state import Facet, TableState
from studio.ui.health.finding_actions import TONES
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.layout import STRETCH, boxed, column, row

_CHIPS = {
    "missing-file": "File gone",
    "vanished-name": "Name gone",
    "dead-command": "Command gone",
    "drift": "Code changed",
    "conflict": "Disagrees",
    "duplicate": "Repeated",
    "secret": "Secret",
    "hidden-text": "Hidden text",
    "never-loaded": "Never loaded",
}
_MUCH_CHANGE = 0.6
_URGENCY = {"error": 3.0, "warning": 2.0, "hint": 0.0}


class Findings(Facet):
    order = 10
    filters = (OUT_OF_DATE,)

    def read(self, reading: Reading) -> dict[Entry, Fact]:
        if not reading.findings:
            return {}
        found: dict[Locator | None, list[Finding]] = defaultdict(list)
        for path in {entry.path for entry in reading.entries}:
            for finding in reading.findings.of_document(path):
                # The twins have a facet of their own, and hints on form would bury what is untrue.
                if finding.rule != "similar" and (finding.rule, finding.severity) != ("format", "hint"):
                    found[finding.locator].append(finding)
        return {entry: _fact(found[entry.locator]) for entry in reading.entries if entry.locator in found}

    def card(self, state: TableState, lesson: LessonRow, fact: Fact) -> QWidget | None:
        strips = column(spacing=4)
        # Of changed code, the cards below say more than the finding does.
        for finding in (finding for finding in fact.value if finding.rule != "drift"):
            strips.addWidget(Strip(finding.message, TONES[finding.severity]))
            if finding.fixes and not lesson.outcome:
                fixes = [Button(fix.label, partial(state.fix, lesson, fix), kind="link") for fix in finding.fixes]
                strips.addLayout(row(*fixes, STRETCH, spacing=14, margins=(34, 0, 0, 0)))
        return boxed(strips) if strips.count() else None


def doubts_in(fact: Fact | None) -> list[Finding]:
    """The findings that "Still true" answers."""
    return [finding for finding in fact.value if finding.rule in ABOUT_TRUTH] if fact else []


def _fact(findings: list[Finding]) -> Fact:
    stale = any(finding.rule in ABOUT_TRUTH and finding.severity != "hint" for finding in findings)
    # Most cited files change, and that alone says little.
    flagged = [finding for finding in findings if finding.rule != "drift" or finding.weight >= _MUCH_CHANGE]
    return Fact(flags=tuple(map(_flag, flagged)), filters=(OUT_OF_DATE,) * stale, value=findings)


def _flag(finding: Finding) -> Flag:
    moved = any(fix.label == "Use the new path" for fix in finding.fixes)
    text = "File moved" if moved else _CHIPS.get(finding.rule, finding.rule.replace("-", " ").capitalize())
    return Flag(text, TONES[finding.severity], _URGENCY[finding.severity] + 0.01 + 0.9 * finding.weight)


FACET = Findings()
