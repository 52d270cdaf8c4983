"""The findings on one entry or document, as tinted strips for the top of its card."""

from functools import partial

from PySide6.QtWidgets import QWidget

from studio.checks.finding import Finding
from studio.knowledge.entry import Locator
from studio.ui.health import finding_actions
from studio.ui.health.card import FindingCard
from studio.ui.health.monitor import monitor_of
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Link, Strip
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.layout import ScrollPage, clear, column

_MOST_STRIPS = 4


class FindingStrips(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._monitor = shell, monitor_of(shell)
        self._place: tuple[str, Locator | None] = ("", None)
        self._shown: list[Finding] = []
        self._strips = column(spacing=1)
        self.setLayout(self._strips)
        self._monitor.changed.connect(self._refill)
        self.hide()

    def show_for(self, path: str, locator: Locator | None = None) -> None:
        self._place = (path, locator)
        self._refill()

    def _refill(self) -> None:
        report, (path, locator) = self._monitor.report, self._place
        found = [each for each in report.of_document(path) if each.locator == locator] if report else []
        if found == self._shown:
            return
        self._shown = found
        clear(self._strips)
        serious = sum(finding.severity != "hint" for finding in found)
        # One hint at a time, or they would bury the lesson. The next shows when it has been answered.
        for finding in found[: min(serious + 1, _MOST_STRIPS)]:
            tone = "warning" if finding.rule == "drift" else finding_actions.TONES[finding.severity]
            self._strips.addWidget(Strip(finding.message, tone, *self._links(finding)))
        self.setVisible(bool(found))

    def _links(self, finding: Finding) -> list[Link]:
        links: list[Link] = []
        if finding.evidence or finding.fixes:
            name = "Fix…" if finding.fixes else "See what changed" if finding.rule == "drift" else "See why"
            links.append((name, partial(self._explain, finding)))
        return [
            *links,
            (finding_actions.silencing_label(finding), partial(finding_actions.silence, self._shell, finding)),
        ]

    def _explain(self, finding: Finding) -> None:
        dialog = Dialog(self, "Finding", width=760, height=440, close="Close")
        card = FindingCard(self._shell, after_answer=dialog.accept)
        card.show_finding(finding)
        dialog.body.addWidget(ScrollPage(card, margins=0))
        dialog.open()
