"""Asks where to export an agent or an iteration, and before replacing anything there."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QComboBox, QLineEdit

from studio.actions.exporting import TEMPLATES, Exported, WouldOverwrite, export
from studio.errors import StudioError
from studio.knowledge.entry_form import slug_of
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import Iteration
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.drop_downs import AgentBox
from studio.ui.widgets.file_chooser import choose_path, typed_path
from studio.ui.widgets.layout import form, row
from studio.wording import counted


class ExportDialog(Dialog):
    def __init__(self, shell: Shell, agent: Agent, iteration: Iteration | None = None) -> None:
        """Without an iteration, the person may choose another agent."""
        text = "Each skill becomes an Agent Skills folder. Memory and pitfalls go into the instructions file."
        if not iteration:
            text = "What the agent knows is written as skills, which other people's coding agents can load."
        title = f"Export iteration {iteration.number}" if iteration else "Export as skills"
        super().__init__(shell, title, text, width=600)
        self._shell, self._iteration = shell, iteration
        self._agents = None if iteration else AgentBox(shell.session.snapshot.agents, agent.id)
        self._folder = QLineEdit()
        self._folder.setAccessibleName("Folder")
        self._template = QComboBox()
        self._template.addItems(TEMPLATES)
        place = row(self._folder, Button("Choose…", self._choose, icon="folder-open"))
        which = [("Agent", self._agents)] if self._agents else []
        self.body.addLayout(form(*which, ("Folder", place), ("Instructions file", self._template)))
        self._replace = self.add_button("Replace them", partial(self._export, overwrite=True), kind="danger")
        self.add_button("Export", self._export)
        self._replace.hide()
        self._folder.textChanged.connect(self._forget_refusal)
        self._template.currentIndexChanged.connect(self._forget_refusal)
        self._suggest_folder(agent)
        if agents := self._agents:
            agents.currentIndexChanged.connect(lambda: self._suggest_folder(agents.agent))
        (self._agents or self._folder).setFocus()

    def _suggest_folder(self, agent: Agent) -> None:
        self._source = self._iteration.folder if self._iteration else agent.id
        ending = f"iteration-{self._iteration.number}" if self._iteration else "skills"
        if not self._folder.isModified():
            self._folder.setText(str(Path.home() / f"{slug_of(agent.name)}-{ending}"))
        self._forget_refusal()

    def _choose(self) -> None:
        choose_path(self, "folder", "Export to", self._use_folder, Path(self._folder.text()).parent)

    def _use_folder(self, folder: str) -> None:
        self._folder.setText(folder)
        self._folder.setModified(True)

    def _forget_refusal(self) -> None:
        """Consent to replace files is for the folder that was asked about."""
        self._replace.hide()
        self.show_error("")

    def _export(self, *, overwrite: bool = False) -> None:
        workspace, name, template = self._shell.session.workspace, self._source, self._template.currentText()
        if not (typed := self._folder.text().strip()):
            self.show_error("Choose a folder to export to.")
            return
        folder = typed_path(typed, Path.home())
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
