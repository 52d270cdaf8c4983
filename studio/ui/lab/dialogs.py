"""The lab's short forms: a sentence of text and records to import, and the fields that its forms share."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox

from studio.actions.lab import import_runs
from studio.lab.ledger import TierRecord
from studio.ui.saving_dialog import SavingDialog
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.file_chooser import choose_path, typed_path
from studio.ui.widgets.layout import form, row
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
