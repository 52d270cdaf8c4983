"""The figures of a cohort that ran elsewhere, as fields, and the dialog that enters or corrects one."""

from collections.abc import Callable, Sequence
from datetime import date

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QWidget

from studio.actions.lab import correct_result, enter_results
from studio.lab.ledger import Cohort, TierRecord
from studio.lab.written_reviews import MOST, ReportedResult
from studio.ui.lab.dialogs import number_box, tier_choice
from studio.ui.saving_dialog import SavingDialog
from studio.ui.shell import Shell
from studio.ui.widgets.layout import form, row

_UNSTATED = "Not stated"
_CAPTION_WIDTH = 108


class ResultForm(QWidget):
    edited = Signal()

    def __init__(self, tiers: Sequence[TierRecord]) -> None:
        super().__init__()
        self._titles = {record.tier.id: record.tier.title for record in tiers}
        self._shown = ReportedResult()
        self._tier = tier_choice(tiers, "", "Tier 1")
        self._date = QLineEdit(placeholderText="YYYY-MM-DD")
        self._optional = {
            "iteration": number_box(0, -1, name="Expert iteration", unset=_UNSTATED),
            "workers": number_box(0, 0, name="Workers", unset=_UNSTATED),
            "passed": number_box(0, -1, name="Passed", unset=_UNSTATED),
            "at_goal": number_box(0, -1, name="Met the goal", unset=_UNSTATED),
            "hints": number_box(0, -1, name="Hints", unset=_UNSTATED),
            "self_corrections": number_box(0, -1, name="Self-corrections", unset=_UNSTATED),
        }
        self._unjudged = number_box(0, name="Without a verdict")
        self._unjudged.setSuffix(" unjudged")
        self._optional["at_goal"].setToolTip("Passed at the first review, with no hint")
        self._levels = [number_box(0, highest=999, name=f"Level {level} hints") for level in (1, 2, 3)]
        for level, box in enumerate(self._levels, 1):
            box.setPrefix(f"Level {level}: ")
            box.setMinimumWidth(88)
        self._minutes = QDoubleSpinBox(decimals=1, maximum=MOST, suffix=" minutes for a worker")
        self._minutes.setSpecialValueText(_UNSTATED)
        fields = form(
            ("Tier", self._tier),
            ("Expert iteration", self._optional["iteration"]),
            ("Date", self._date),
            ("Duration", self._minutes),
            ("Workers", self._optional["workers"]),
            ("Passed", row(self._optional["passed"], self._unjudged, spacing=4)),
            ("Met the goal", self._optional["at_goal"]),
            ("Hints", self._optional["hints"]),
            ("By level", row(*self._levels, spacing=4)),
            ("Self-corrections", self._optional["self_corrections"]),
            caption_width=_CAPTION_WIDTH,
        )
        fields.setVerticalSpacing(4)
        self.setLayout(fields)
        for number in (*self._optional.values(), *self._levels, self._unjudged):
            number.valueChanged.connect(self.edited)
        self._minutes.valueChanged.connect(self.edited)
        self._tier.editTextChanged.connect(self.edited)
        self._date.textChanged.connect(self.edited)
        for box in self._levels:
            box.valueChanged.connect(self._count_levels)

    def show_result(self, result: ReportedResult) -> None:
        self._shown = result
        self.blockSignals(True)
        self._tier.setEditText(self._titles.get(result.tier, result.tier))
        self._date.setText(result.date)
        for box, count in zip(self._levels, result.hints_by_level, strict=True):
            box.setValue(count)
        for name, box in self._optional.items():
            box.setValue(box.minimum() if (value := getattr(result, name)) is None else value)
        self._unjudged.setValue(result.without_verdict)
        self._minutes.setValue(result.minutes or 0)
        self.blockSignals(False)

    def result(self) -> ReportedResult:
        optional = {name: None if box.value() == box.minimum() else box.value() for name, box in self._optional.items()}
        typed = {
            "tier": self._tier.currentText().strip(),
            "date": self._date.text().strip(),
            "without_verdict": self._unjudged.value(),
            "hints_by_level": tuple(box.value() for box in self._levels),
            "minutes": self._minutes.value() or None,
        }
        return self._shown.model_copy(update=typed | optional)

    def _count_levels(self) -> None:
        total = self._optional["hints"]
        total.setValue(max(total.value(), sum(box.value() for box in self._levels)))


class ResultDialog(SavingDialog):
    def __init__(
        self, shell: Shell, tiers: Sequence[TierRecord], then: Callable[[str], object], cohort: Cohort | None = None
    ) -> None:
        if cohort and cohort.header.entered:
            title, text = "Correct the result", "The history keeps the earlier figures."
            start = ReportedResult.of(cohort, cohort.header.entered)
        else:
            title, text = "Enter a cohort's result", "For a cohort that ran elsewhere and left no run records."
            latest = max((number for record in tiers for number in record.results), default=0)
            tier, today = tiers[-1].tier.id if tiers else "", date.today().isoformat()
            start = ReportedResult(tier=tier, iteration=latest, date=today, workers=3)
        super().__init__(shell, title, text, "Save", width=560)
        self._then, self._cohort = then, cohort
        self._form = ResultForm(tiers)
        self._form.show_result(start)
        self._review = QLineEdit(start.review, placeholderText="A web address, or a file in the workspace")
        self.body.setSpacing(4)
        self.body.addWidget(self._form)
        self.body.addLayout(form(("Written review", self._review), caption_width=_CAPTION_WIDTH))

    def submit(self) -> None:
        workspace, cohort = self.workspace, self._cohort
        result = self._form.result().model_copy(update={"review": self._review.text().strip()})
        if cohort:
            self.save(lambda: correct_result(workspace, cohort.id, result), self._then)
        else:
            self.save(lambda: enter_results(workspace, [result])[0], self._then)
