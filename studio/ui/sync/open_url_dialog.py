"""Open from URL: copies a team's workspace to this computer, and opens it."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QLineEdit, QProgressBar

from studio.actions.cloning import clone, folder_name
from studio.errors import StudioError
from studio.jobs import Job
from studio.sync.network import Offline
from studio.sync.sign_in import SignIn
from studio.ui.shell import Shell
from studio.ui.sync.questions import EXAMPLE_ADDRESS
from studio.ui.sync.sign_in_dialog import Asker
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.file_chooser import choose_path, typed_path
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import boxed, column, form, row


class OpenUrlDialog(Dialog):
    def __init__(self, shell: Shell, sign_in: SignIn) -> None:
        text = "Paste the address that your team gave you. The studio keeps a copy of the workspace on this computer."
        super().__init__(shell, "Open from URL", text, width=600)
        self._session, self._sign_in = shell.session, sign_in
        self._job: Job[Path] | None = None
        self._asker = Asker(self._session, self)
        self._parent_folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        self._address = QLineEdit(placeholderText=EXAMPLE_ADDRESS)
        self._folder = QLineEdit(placeholderText=str(self._parent_folder / "knowledge"))
        browse = Button("Choose…", self._browse, icon="folder-open")
        self._fields = boxed(form(("Address", self._address), ("Keep it in", row(self._folder, browse))))
        self._meter = QProgressBar(textVisible=False)
        self._meter.setAccessibleName("Progress")
        self._folder.setAccessibleName("Keep it in")
        self._stage = Label(role="small", tone="muted")
        self._progress = boxed(column(self._meter, self._stage, spacing=4))
        self.body.addWidget(self._fields)
        self.body.addWidget(self._progress)
        self._open = self.add_button("Open", self._start)
        self._show_running(False)
        self._address.textChanged.connect(self._suggest_folder)
        self._session.jobs_changed.connect(self._show_progress)

    def _suggest_folder(self) -> None:
        if not self._folder.isModified():
            name = folder_name(self._address.text())
            self._folder.setText(str(self._parent_folder / name) if name else "")

    def _browse(self) -> None:
        choose_path(self, "folder", "Choose where to keep it", self._keep_under, self._parent_folder)

    def _keep_under(self, folder: str) -> None:
        self._parent_folder = Path(folder)
        self._folder.setModified(False)
        self._suggest_folder()

    def _start(self) -> None:
        address, typed = self._address.text(), self._folder.text().strip()
        if not address.strip() or not typed:
            self._fail(StudioError("Choose a folder to keep it in." if address.strip() else "Paste the address first."))
            return
        folder = typed_path(typed, self._parent_folder)
        sign_in = self._sign_in.asking(self._asker)
        self.show_error("")
        self._show_running(True)
        self._job = self._session.read(
            "clone", lambda control: clone(address, folder, sign_in, control), self._cloned, self._fail, title="Opening"
        )

    def _show_running(self, running: bool) -> None:
        self._fields.setEnabled(not running)
        self._open.setEnabled(not running)
        self._progress.setVisible(running)
        self._meter.setRange(0, 0)
        if not running:
            self._address.setFocus()

    def _show_progress(self) -> None:
        if self._job:
            progress = self._job.status.progress
            self._meter.setRange(0, progress.total)
            self._meter.setValue(progress.done)
            self._stage.setText(
                progress.text + (f": {100 * progress.done // progress.total}%" if progress.total else "…")
            )

    def _cloned(self, folder: Path) -> None:
        self.accept()
        self._session.open(folder)

    def _fail(self, error: StudioError) -> None:
        unreachable = "The server cannot be reached. Check the address and your connection."
        self.show_error(unreachable if isinstance(error, Offline) else error)
        self._show_running(False)

    def done(self, result: int) -> None:
        if self._job:
            self._job.cancel()
        self._asker.end()
        super().done(result)
