"""The lab's short forms: a sentence of text, a cohort to run, records to import, a result to enter."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSpinBox

from studio.actions.lab import enter_result, import_runs
from studio.errors import StudioError
from studio.lab.cohort_setup import CohortPlan, confirm_commands, prepare
from studio.lab.ledger import TierRecord
from studio.lab.records import EnteredResult
from studio.lab.settings import MOST_WORKERS
from studio.llm import ModelChoice, require_model
from studio.ui.lab.running_cohorts import Activity
from studio.ui.saving_dialog import SavingDialog
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.file_chooser import choose_path
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, form, row
from studio.ui.widgets.text_editor import TextEditor


class TextDialog(SavingDialog):
    def __init__(
        self, shell: Shell, title: str, text: str, field: str, verb: str, work: Callable[[str], object], start: str = ""
    ) -> None:
        super().__init__(shell, title, text, verb)
        self._work = work
        self._editor = TextEditor(field, start, placeholder=field, lines=4)
        self.body.addWidget(self._editor)
        self._editor.setFocus()

    def submit(self) -> None:
        text, work = self._editor.text(), self._work
        self.save(lambda: work(text), lambda _: self.shell.banner.success("Saved and committed."))


def _number(value: int, lowest: int = 0, highest: int = 9999, name: str = "", unset: str = "") -> QSpinBox:
    box = QSpinBox(minimum=lowest, maximum=highest)
    box.setSpecialValueText(unset)
    box.setValue(value)
    box.setAccessibleName(name)
    return box


def _tier_choice(tiers: Sequence[TierRecord], chosen: str, hint: str) -> QComboBox:
    box = QComboBox(editable=True)
    box.addItems([record.tier.title for record in tiers])
    box.setEditText(chosen)
    if editor := box.lineEdit():
        editor.setPlaceholderText(hint)
    return box


class RunDialog(SavingDialog):
    def __init__(self, shell: Shell, activity: Activity, plan: CohortPlan, model: str, sandbox: str) -> None:
        setup, limits = plan.setup, plan.setup.limits
        text = (
            f"{setup.tier.title}, watched by iteration {setup.iteration} of the expert. Each worker gets its own "
            f"{sandbox} sandbox and uses the model “{model}” for at most {limits.max_steps} steps, "
            f"{limits.max_minutes} minutes and {limits.max_tokens:,} tokens."
        )
        super().__init__(shell, "Run a cohort", text, "Run" if plan.confirmed else "Accept and run", width=760)
        self._activity, self._plan = activity, plan
        self._workers = _number(limits.workers, 1, MOST_WORKERS, "Workers")
        self._network = QCheckBox("Allow the network, including this computer's own servers")
        self._network.setAccessibleName("Allow the network")
        self.body.addLayout(row(Label("Workers", tone="muted"), self._workers, 12, self._network, STRETCH))
        if not plan.confirmed:
            warning = "This tier is new to you, or has changed. It comes from the workspace: read what it runs."
            commands = TextEditor("The tier's commands", setup.tier.disclosure, code=True, lines=14)
            commands.setReadOnly(True)
            self.body.addWidget(Strip(warning, "warning"))
            self.body.addWidget(commands)

    def submit(self) -> None:
        workspace, plan, network, workers = self.workspace, self._plan, self._network.isChecked(), self._workers.value()
        if plan.setup.tier.docs_are_online and not network:
            self.show_error("This tier's docs are on the web, so it runs only if you allow the network.")
        else:
            self.save(
                lambda: confirm_commands(workspace, plan.setup.tier),
                lambda _: self._activity.run(plan, workers, network),
            )


def open_run_dialog(shell: Shell, activity: Activity, tier: str) -> None:
    workspace = shell.session.workspace

    def failed(error: StudioError) -> None:
        shell.banner.error(error, ("Settings", lambda: shell.go("settings")))

    def read(_: object) -> tuple[CohortPlan, str, str]:
        plan = prepare(workspace, tier)
        return plan, require_model(ModelChoice.from_settings()).name, plan.backends(network=False)[0].name

    shell.session.read("lab plan", read, lambda found: RunDialog(shell, activity, *found).open(), failed)


class ImportRunsDialog(SavingDialog):
    def __init__(self, shell: Shell, tiers: Sequence[TierRecord], then: Callable[[str], object]) -> None:
        text = "A folder with one JSON or YAML record for each worker becomes a cohort, which the director reviews."
        super().__init__(shell, "Import run records", text, "Import", width=560)
        self._then = then
        self._folder = QLineEdit()
        self._folder.setAccessibleName("Folder")
        self._tier = _tier_choice(tiers, "", "As the records say")
        self._iteration = _number(-1, -1, unset="As the records say")
        folder = row(self._folder, Button("Choose…", self._choose, icon="folder-open"))
        self.body.addLayout(form(("Folder", folder), ("Tier", self._tier), ("Expert iteration", self._iteration)))
        self._folder.setFocus()

    def _choose(self) -> None:
        choose_path(self, "folder", "Run records", self._folder.setText, self._folder.text())

    def submit(self) -> None:
        workspace, folder, tier = self.workspace, self._folder.text().strip(), self._tier.currentText()
        iteration = self._iteration.value() if self._iteration.value() >= 0 else None
        if folder:
            self.save(lambda: import_runs(workspace, Path(folder).expanduser(), tier, iteration), self._then)
        else:
            self.show_error("Choose the folder that holds the records.")


class ResultDialog(SavingDialog):
    def __init__(self, shell: Shell, tiers: Sequence[TierRecord], then: Callable[[str], object]) -> None:
        text = "For a cohort that ran elsewhere and left no run records."
        super().__init__(shell, "Enter a cohort's result", text, "Save", width=560)
        self._then = then
        self._tier = _tier_choice(tiers, tiers[-1].tier.title if tiers else "", "Tier 1")
        self._iteration = _number(max((number for record in tiers for number in record.results), default=0))
        self._workers, self._passed, self._corrections = _number(3, 1), _number(0), _number(0)
        self._hints = [_number(0, name=f"Level {level} hints") for level in (1, 2, 3)]
        hints = row()
        for level, box in enumerate(self._hints, 1):
            box.setPrefix(f"Level {level}: ")
            hints.addWidget(box)
        self._review = QLineEdit(placeholderText="A web address, or a file in the workspace")
        self.body.addLayout(
            form(
                ("Tier", self._tier),
                ("Expert iteration", self._iteration),
                ("Workers", self._workers),
                ("Passed", self._passed),
                ("Hints", hints),
                ("Self-corrections", self._corrections),
                ("Written review", self._review),
            )
        )

    def submit(self) -> None:
        first, second, third = (box.value() for box in self._hints)
        result = EnteredResult(
            workers=self._workers.value(),
            passed=self._passed.value(),
            hints_by_level=(first, second, third),
            self_corrections=self._corrections.value(),
            written_review=self._review.text().strip(),
        )
        workspace, tier, iteration = self.workspace, self._tier.currentText(), self._iteration.value()
        self.save(lambda: enter_result(workspace, tier, iteration, result), self._then)
