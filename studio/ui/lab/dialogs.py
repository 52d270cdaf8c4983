"""The lab's short forms: a sentence of text, a cohort to run, and records to import."""

from collections.abc import Callable, Collection, Sequence

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSpinBox

from studio.actions.lab import import_runs
from studio.errors import StudioError
from studio.lab.cohort_setup import CohortPlan, confirm_commands, prepare
from studio.lab.ledger import TierRecord
from studio.lab.settings import MOST_WORKERS
from studio.lab.store import LabStore
from studio.llm import ModelChoice, require_model
from studio.ui.lab.running_cohorts import Activity
from studio.ui.saving_dialog import SavingDialog
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.file_chooser import choose_path, typed_path
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, boxed, column, form, row
from studio.ui.widgets.text_editor import TextEditor
from studio.wording import listed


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


def number_box(value: int, lowest: int = 0, highest: int = 9999, name: str = "", unset: str = "") -> QSpinBox:
    box = QSpinBox(minimum=lowest, maximum=highest)
    box.setSpecialValueText(unset)
    box.setValue(value)
    box.setAccessibleName(name)
    return box


def tier_choice(tiers: Sequence[TierRecord], chosen: str, hint: str) -> QComboBox:
    box = QComboBox(editable=True)
    box.addItems([record.tier.title for record in tiers])
    box.setEditText(chosen)
    if editor := box.lineEdit():
        editor.setPlaceholderText(hint)
    return box


class RunDialog(SavingDialog):
    def __init__(
        self,
        shell: Shell,
        activity: Activity,
        again_after: str,
        plan: CohortPlan,
        model: str,
        sandbox: str,
        variant: str,
    ) -> None:
        setup, limits = plan.setup, plan.setup.limits
        text = (
            f"{setup.tier.title}, watched by iteration {setup.iteration} of the expert. Each worker gets its own "
            f"{sandbox} sandbox and uses the model “{model}” for at most {limits.max_steps} steps, "
            f"{limits.max_minutes} minutes and {limits.max_tokens:,} tokens."
        )
        super().__init__(
            shell,
            "Run a cohort",
            text,
            "Run" if plan.confirmed else "Accept and run",
            width=760,
            height=0 if plan.confirmed else 600,
        )
        self._activity, self._plan, self._again_after = activity, plan, again_after
        self._workers = number_box(limits.workers, 1, MOST_WORKERS, "Workers")
        self._network = QCheckBox("Allow the network, including this computer's own servers")
        self._network.setAccessibleName("Allow the network")
        self.body.addLayout(row(Label("Workers", tone="muted"), self._workers, 12, self._network, STRETCH))
        self._split = QCheckBox("Give every second worker a variant of the assignment")
        self._split.setAccessibleName("Split with a variant")
        self._variant = TextEditor("Variant", variant or setup.tier.assignment, lines=5)
        self._variant_name = QLineEdit(placeholderText="Variant")
        variant_fields = boxed(column(self._variant, form(("Name of the variant", self._variant_name))))
        for widget in (self._split, variant_fields):
            self.body.addWidget(widget)
        variant_fields.hide()
        self._split.setVisible(not plan.patched)
        self._split.toggled.connect(variant_fields.setVisible)
        self._split.toggled.connect(self._even_out)
        if plan.patched:
            patched = f"The newcomers get {listed(list(plan.patched))} with the patches applied."
            self.body.addWidget(Strip(f"{patched} Both cohorts' results are then shown together.", "accent"))
        if not plan.confirmed:
            warning = "This tier is new to you, or has changed. It comes from the workspace: read what it runs."
            commands = TextEditor("The tier's commands", setup.tier.disclosure, code=True)
            commands.setReadOnly(True)
            commands.setMinimumHeight(90)
            self.body.addWidget(Strip(warning, "warning"))
            self.body.addWidget(commands, 1)

    def _even_out(self, split: bool) -> None:
        self._workers.setValue(self._workers.value() + split * (self._workers.value() % 2))

    def submit(self) -> None:
        workspace, plan, network, workers = self.workspace, self._plan, self._network.isChecked(), self._workers.value()
        try:
            plan = plan.split_with(self._variant.text(), self._variant_name.text()) if self._split.isChecked() else plan
        except StudioError as error:
            self.show_error(error)
            return
        if plan.variant and workers < 2:
            self.show_error("It takes two workers or more to split a cohort.")
        elif plan.setup.tier.docs_are_online and not network:
            self.show_error("This tier's docs are on the web, so it runs only if you allow the network.")
        else:
            self.save(
                lambda: confirm_commands(workspace, plan.setup.tier),
                lambda _: self._activity.run(plan, workers, network, self._again_after),
            )


def open_run_dialog(
    shell: Shell,
    activity: Activity,
    tier: str,
    *,
    again_after: str = "",
    patches_of: str = "",
    pages: Collection[str] = (),
) -> None:
    workspace = shell.session.workspace

    def failed(error: StudioError) -> None:
        shell.banner.error(error, ("Settings", lambda: shell.go("settings")))

    def read(_: object) -> tuple[CohortPlan, str, str, str]:
        plan, earlier = prepare(workspace, tier, patches_of, pages), LabStore(workspace).ledger().tier(tier).cohorts
        variant = next((cohort.header.variant for cohort in reversed(earlier) if cohort.header.variant), "")
        return plan, require_model(ModelChoice.from_settings()).name, plan.backends(network=False)[0].name, variant

    shell.session.read("lab plan", read, lambda found: RunDialog(shell, activity, again_after, *found).open(), failed)


class ImportRunsDialog(SavingDialog):
    def __init__(self, shell: Shell, tiers: Sequence[TierRecord], then: Callable[[str], object]) -> None:
        text = "A folder with one JSON or YAML record for each worker becomes a cohort, which the director reviews."
        super().__init__(shell, "Import run records", text, "Import", width=560)
        self._then = then
        self._folder = QLineEdit()
        self._folder.setAccessibleName("Folder")
        self._tier = tier_choice(tiers, "", "As the records say")
        self._iteration = number_box(-1, -1, unset="As the records say")
        folder = row(self._folder, Button("Choose…", self._choose, icon="folder-open"))
        self.body.addLayout(form(("Folder", folder), ("Tier", self._tier), ("Expert iteration", self._iteration)))
        self._folder.setFocus()

    def _choose(self) -> None:
        choose_path(self, "folder", "Run records", self._folder.setText, self._folder.text())

    def submit(self) -> None:
        workspace, folder, tier = self.workspace, self._folder.text().strip(), self._tier.currentText()
        iteration = self._iteration.value() if self._iteration.value() >= 0 else None
        if folder:
            self.save(lambda: import_runs(workspace, typed_path(folder, workspace.folder), tier, iteration), self._then)
        else:
            self.show_error("Choose the folder that holds the records.")
