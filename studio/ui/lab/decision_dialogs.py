"""The dialogs that end a package: graduating its tier, and putting its doc patches on a branch."""

from functools import partial

from PySide6.QtWidgets import QLineEdit

from studio.lab.package import Package
from studio.lab.patched_docs import DocsBranch, put_on_branch, usual_branch
from studio.lab.settings import LabSettings
from studio.lab.store import LabStore
from studio.lab.tier_phases import SPOT_CHECKS
from studio.ui.lab.summary_cards import comparison_card
from studio.ui.saving_dialog import SavingDialog
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.file_chooser import choose_path, typed_path
from studio.ui.widgets.layout import form, row
from studio.ui.widgets.text_editor import TextEditor


class GraduateDialog(SavingDialog):
    def __init__(self, shell: Shell, package: Package) -> None:
        self._tier, self._cohort = tier, cohort = package.tier.tier, package.cohort
        text = f"From then on it gets spot checks only: you {SPOT_CHECKS.advice}. You can undo this on the tier's page."
        super().__init__(shell, f"Graduate {tier.short_title}", text, "Graduate", width=680)
        latest = [each for each in package.tier.cohorts[-3:] if each.id != cohort.id]
        shown = sorted([*latest, cohort], key=lambda each: each.header.started_at)
        self.body.addWidget(comparison_card("", [(each.title_with_iteration, each.figures) for each in shown]))
        for doubt in package.doubts_about_graduating:
            self.body.addWidget(Strip(doubt, "warning"))
        self._reason = TextEditor("Why", placeholder="Why it can graduate", lines=3)
        self.body.addWidget(self._reason)
        self._reason.setFocus()

    def submit(self) -> None:
        shell, tier = self.shell, self._tier
        undo = partial(undo_graduation, shell, tier.id)
        self.save(
            partial(LabStore(self.workspace).decide, self._cohort.id, "graduate", self._reason.text()),
            lambda _: shell.banner.success(f"{tier.short_title} graduated.", undo=undo),
        )


def undo_graduation(shell: Shell, tier: str) -> None:
    store, said = LabStore(shell.session.workspace), "The tier is no longer graduated."
    shell.session.write("Undoing", lambda _: store.undo_graduation(tier), lambda _: shell.banner.success(said))


class BranchDialog(SavingDialog):
    def __init__(self, shell: Shell, package: Package) -> None:
        text = (
            "The approved patches become one commit on a new branch, in your clone of the docs' own repository. "
            "Your files there stay as they are, and nothing is pushed."
        )
        super().__init__(shell, "Put the patches on a branch", text, "Make branch", width=620)
        self._package, self._key = package, (self.workspace.folder / package.tier.tier.docs).as_posix()
        self._folder = QLineEdit(placeholderText="The folder that holds the pages there")
        self._folder.setAccessibleName("Docs folder")
        self._name = QLineEdit(usual_branch(package))
        self._base = QLineEdit(placeholderText="The default branch")
        choose = Button(
            "Choose…", lambda: choose_path(self, "folder", "Docs", self._folder.setText), icon="folder-open"
        )
        fields = form(("Docs folder", row(self._folder, choose)), ("Branch", self._name), ("Starts from", self._base))
        self.body.addLayout(fields)
        self._folder.setFocus()
        shell.session.read("lab docs clone", lambda _: LabSettings.load(), self._offer, owner=self)

    def _offer(self, settings: LabSettings) -> None:
        self._folder.setText(self._folder.text() or settings.docs_clones.get(self._key, ""))

    def submit(self) -> None:
        package, key, banner = self._package, self._key, self.shell.banner
        typed, name, base = self._folder.text().strip(), self._name.text(), self._base.text()
        folder = typed_path(typed, self.workspace.folder)

        def make() -> DocsBranch:
            LabSettings.modify(lambda now: {"docs_clones": now.docs_clones | {key: typed}})
            return put_on_branch(package, folder, name, base)

        if typed:
            self.save(make, lambda made: banner.success(made.summary))
        else:
            self.show_error("Choose the folder that holds the pages.")
