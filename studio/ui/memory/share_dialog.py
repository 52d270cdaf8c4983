"""“Share with the project”: word a personal lesson for the team, and choose where it goes."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from studio.actions.contributing import contribute, destinations, open_project, places_for, wording_of
from studio.jobs import Control
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import LessonPlace
from studio.ui.saving_dialog import SavingDialog
from studio.ui.shell import Shell
from studio.ui.widgets.drop_downs import NarrowBox
from studio.ui.widgets.file_chooser import choose_path
from studio.ui.widgets.layout import form
from studio.ui.widgets.text_editor import TextEditor
from studio.workspace import Snapshot, Workspace


def share_with_project(shell: Shell, entry: Entry) -> None:
    personal = shell.session.workspace

    def load(folder: Path, _: Control) -> tuple[Workspace, Snapshot, list[str]]:
        project = open_project(personal, folder)
        snapshot = project.snapshot()
        return project, snapshot, destinations(snapshot)

    def start(folder: str | Path) -> None:
        shell.session.read(
            "memory.project", partial(load, Path(folder)), lambda found: ShareDialog(shell, entry, *found).open()
        )

    if known := personal.repository.project:
        start(known)
    else:
        choose_path(shell, "folder", "Which project is this lesson for?", start)


class ShareDialog(SavingDialog):
    def __init__(self, shell: Shell, entry: Entry, project: Workspace, snapshot: Snapshot, paths: list[str]) -> None:
        text = f"This is proposed in the Inbox of {project.folder.name}. Take out anything personal. Your note stays."
        super().__init__(shell, "Share with the project", text, "Propose", width=620, height=460)
        self._project, self._snapshot, self._source = project, snapshot, entry.path
        self._wording = wording_of(entry)
        self._places: list[LessonPlace] = []
        self._text = TextEditor("Lesson", self._wording.text)
        self._file, self._section = NarrowBox("File"), NarrowBox("Section")
        self._file.addItems(paths)
        self._file.currentIndexChanged.connect(self._find_places)
        self.body.addWidget(self._text, 1)
        self.body.addLayout(form(("File", self._file), ("Section", self._section)))
        self.finished.connect(lambda: shell.session.write("Closing", lambda _: project.close(), refresh=False))
        self._find_places()

    def _find_places(self) -> None:
        find = partial(places_for, self._snapshot, self._file.currentText(), self._wording.text)
        self.button.setEnabled(False)
        self.shell.session.read("memory.places", lambda _: find(), self._offer, self.show_error, owner=self)

    def _offer(self, places: list[LessonPlace]) -> None:
        self._places = places
        self._section.clear()
        self._section.addItems([place.group or "The end of the file" for place in places])
        self.button.setEnabled(True)

    def submit(self) -> None:
        shell, project = self.shell, self._project
        wording = replace(self._wording, text=self._text.text())
        text = f"Proposed to {project.folder.name}, where it waits in the Inbox."
        self.save(
            partial(contribute, project, wording, self._places[self._section.currentIndex()], self._source),
            lambda _: shell.banner.success(text, ("Open the project", partial(shell.open_folder, project.folder))),
        )
