"""The chosen row's timeline: a pane of its own where there is room, and otherwise a card under the page."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from studio.history import Filter
from studio.ui.history.event_cards import EventSection
from studio.ui.history.timeline_panel import PendingMoment, TimelinePanel
from studio.ui.knowledge.navigator import Navigator
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Card
from studio.ui.widgets.layout import boxed, column
from studio.wording import counted
from studio.workspace.records import MY_EDITS

_CARD_HEIGHT, _UNBOUNDED = 260, 10_000
_PASSING_MS = 150


class RowTimeline(QObject):
    """The page lays out `pane`, `card` and `event_section`."""

    event_clicked = Signal()

    def __init__(self, shell: Shell, navigator: Navigator) -> None:
        super().__init__(navigator)
        self._shell, self._navigator = shell, navigator
        self._panel = TimelinePanel(shell)
        self._pane_width = self._panel.maximumWidth()
        self._beside = column(self._panel)
        self._key = ""
        self._is_behind = False
        self.pane, self.card, self.event_section = boxed(self._beside), Card(margins=0), EventSection(shell)
        self.card.setFixedHeight(_CARD_HEIGHT)
        self.card.hide()
        self._passing = QTimer(self, singleShot=True, interval=_PASSING_MS)
        self._passing.timeout.connect(self._catch_up)
        self._panel.chosen.connect(self.event_section.show_event)
        self._panel.list.clicked.connect(self.event_clicked)
        navigator.details_changed.connect(self._follow)
        shell.session.findings_changed.connect(self._findings_changed)

    def arrange(self, *, is_wide: bool, is_editing: bool) -> None:
        holder = self._beside if is_wide else self.card.body
        if holder.indexOf(self._panel) < 0:
            holder.addWidget(self._panel)
            self._panel.setMaximumWidth(self._pane_width if is_wide else _UNBOUNDED)
        self.pane.setVisible(is_wide and not is_editing)
        self.card.setVisible(not is_wide)

    def _follow(self) -> None:
        """Rows that an arrow key only passes over get no history read."""
        details = self._navigator.details
        key = details.node.key if details else ""
        if self._passing.isActive() and key != self._key:
            self._panel.show_subject(None)
            self._is_behind = True
        else:
            self._show()
        self._key = key
        self._passing.start()

    def _catch_up(self) -> None:
        if self._is_behind:
            self._show()

    def _findings_changed(self) -> None:
        if not self._is_behind:
            self._show()

    def _show(self) -> None:
        self._is_behind = False
        details, panel = self._navigator.details, self._panel
        if details is None:
            panel.show_subject(None)
            return
        if details.info and details.info.access == "log":
            panel.show_subject(Filter(agent=details.agent.id))  # A log has no past but the changes that it records.
        elif details.saved_entry and details.node.kind != "document":
            panel.show_subject(details.saved_entry)
        elif details.saved_path and details.node.kind in ("document", "group"):
            panel.show_subject(Filter(path=details.saved_path))
        elif not details.node.path and details.agent.id in {agent.id for agent in self._shell.session.snapshot.agents}:
            panel.show_subject(Filter(agent=details.agent.id))
        else:
            panel.show_subject(None)
        remarks = []
        if details.edits:
            review = partial(self._shell.go, "inbox", Place(proposal=MY_EDITS, change=details.edits[0]))
            remarks.append(PendingMoment("Not committed yet", f"{counted(len(details.edits), 'edit')} by you", review))
        report, entry = self._shell.session.findings, details.saved_entry
        for finding in report.of_document(entry.path) if report and entry else ():
            if entry and finding.rule == "drift" and finding.locator == entry.locator:
                remarks.append(
                    PendingMoment("Related code changed", finding.evidence[0].label if finding.evidence else "")
                )
        panel.set_remarks(remarks)
