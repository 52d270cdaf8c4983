"""Asks where to export an iteration, and before replacing anything there."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QComboBox, QLineEdit

from studio.actions.exporting import TEMPLATES, Exported, WouldOverwrite, export
from studio.errors import StudioError
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import Iteration
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.file_chooser import choose_path
from studio.ui.widgets.layout import form, row
from studio.wording import counted


class ExportDialog(Dialog):
    def __init__(self, shell: Shell, agent: Agent, iteration: Iteration) -> None:
        text = "Each skill becomes an Agent Skills folder. Memory and pitfalls go into the instructions file."
        super().__init__(shell, f"Export iteration {iteration.number}", text, width=600)
        self._shell, self._iteration = shell, iteration
        self._folder = QLineEdit(str(Path.home() / f"{agent.name}-iteration-{iteration.number}"))
        self._folder.setAccessibleName("Folder")
        self._template = QComboBox()
        self._template.addItems(TEMPLATES)
        place = row(self._folder, Button("Choose…", self._choose, icon="folder-open"))
        self.body.addLayout(form(("Folder", place), ("Instructions file", self._template)))
        self._replace = self.add_button("Replace them", partial(self._export, overwrite=True), kind="danger")
        self.add_button("Export", self._export)
        self._replace.hide()
        self._folder.textChanged.connect(self._forget_refusal)
        self._template.currentIndexChanged.connect(self._forget_refusal)
        self._folder.setFocus()

    def _choose(self) -> None:
        choose_path(self, "folder", "Export to", self._folder.setText, Path(self._folder.text()).parent)

    def _forget_refusal(self) -> None:
        """Consent to replace files is for the folder that was asked about."""
        self._replace.hide()
        self.show_error("")

    def _export(self, *, overwrite: bool = False) -> None:
        workspace, name, template = self._shell.session.workspace, self._iteration.folder, self._template.currentText()
        if not (typed := self._folder.text().strip()):
            self.show_error("Choose a folder to export to.")
            return
        folder = Path(typed) if typed.startswith("~") else Path.home() / typed
        self.hold()
        self._shell.session.write(
            "Exporting",
            lambda _: export(workspace, name, folder, template, overwrite=overwrite),
            self._done,
            self._failed,
        )

    def _failed(self, error: StudioError) -> None:
        self._replace.setVisible(isinstance(error, WouldOverwrite))
        self.show_error(error)

    def _done(self, exported: Exported) -> None:
        banner = self._shell.banner
        text = " ".join((f"Exported {counted(len(exported.paths), 'file')} to {exported.folder}.", *exported.warnings))
        show = ("Show the folder", partial(QDesktopServices.openUrl, QUrl.fromLocalFile(exported.folder)))
        (banner.warning if exported.warnings else banner.success)(text, show)
        self.accept()
