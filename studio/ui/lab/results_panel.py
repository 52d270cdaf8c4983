"""The lab's results for one expert, as the Iterations screen shows them."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from studio.lab.ledger import Ledger, TierRecord
from studio.lab.store import LabStore
from studio.ui.lab.results_chart import ResultsChart
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.layout import column


class ResultsPanel(QWidget):
    summaries_changed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._session = shell.session
        self._expert: str | None = None
        self._tiers: list[TierRecord] = []
        self._choice = QComboBox()
        self._choice.setAccessibleName("Tier")
        self._choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._choice.setMaximumWidth(200)
        self._chart = ResultsChart(self._choice)
        self._nothing = Strip(
            "No cohort has tried this expert yet.",
            "neutral",
            ("Open the Lab", lambda: shell.go("lab")),
            icon="flask-conical",
        )
        self.setLayout(column(self._chart, self._nothing))
        self._chart.hide()
        self._nothing.hide()
        self._choice.activated.connect(self._show_chosen)
        self._session.changed.connect(self._changed)

    def show_expert(self, folder: str) -> None:
        if folder != self._expert:
            self._expert = folder
            self._load()

    def summary(self, iteration: int) -> str:
        """For the chosen tier, such as "2 of 3 passed". Empty if it was not run on that iteration."""
        figures = self._chosen.results.get(iteration) if self._chosen else None
        return figures.passed_text if figures and figures.judged else ""

    @property
    def _chosen(self) -> TierRecord | None:
        return next((record for record in self._tiers if record.tier.id == self._choice.currentData()), None)

    def _changed(self, changed: Changed) -> None:
        if changed.head:
            self._load()

    def _load(self) -> None:
        if self._expert is not None and self._session.is_open:
            store = LabStore(self._session.workspace)
            self._session.read(("lab results", id(self)), lambda _: store.ledger(), self._show)

    def _show(self, ledger: Ledger) -> None:
        chosen = self._choice.currentData()
        self._tiers = [r for r in ledger.tiers if r.results and r.tier.expert in ("", self._expert)]
        self._choice.clear()
        for record in self._tiers:
            self._choice.addItem(record.tier.short_title, record.tier.id)
        if self._tiers:
            latest = max(self._tiers, key=lambda record: record.cohorts[-1].header.started_at)
            kept = self._choice.findData(chosen)
            self._choice.setCurrentIndex(kept if kept >= 0 else self._tiers.index(latest))
        self._chart.setVisible(bool(self._tiers))
        self._nothing.setVisible(not self._tiers)
        self._show_chosen()

    def _show_chosen(self) -> None:
        if self._chosen:
            self._chart.show_tier(self._chosen)
        self.summaries_changed.emit()
