"""Asks how to run a cohort, and shows a tier's commands before their first run."""

from collections.abc import Collection

from PySide6.QtWidgets import QCheckBox, QLineEdit

from studio.errors import StudioError
from studio.lab.cohort_setup import CohortPlan, confirm_commands, prepare
from studio.lab.settings import MOST_WORKERS
from studio.lab.store import LabStore
from studio.llm import ModelChoice, require_model
from studio.ui.lab.dialogs import number_box
from studio.ui.lab.running_cohorts import RunningCohorts
from studio.ui.saving_dialog import SavingDialog
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, boxed, column, form, row
from studio.ui.widgets.text_editor import TextEditor
from studio.wording import listed


class RunDialog(SavingDialog):
    def __init__(
        self,
        shell: Shell,
        activity: RunningCohorts,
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
    activity: RunningCohorts,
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
