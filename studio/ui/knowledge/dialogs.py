"""The dialogs that ask where an entry should go, and what a new file should be."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from studio.actions import editing, new_files
from studio.knowledge.change import Change
from studio.knowledge.entry import Entry, Landing
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.notes import can_be_included
from studio.ui.knowledge.navigator import Navigator
from studio.ui.knowledge.nodes import Spot, entry_label, is_one_file
from studio.ui.saving_dialog import SavingDialog
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.file_chooser import Wanted, choose_path
from studio.ui.widgets.layout import STRETCH, form, row
from studio.ui.widgets.path_field import PathField
from studio.ui.widgets.place_picker import picker_for_a_move
from studio.workspace import Snapshot


class _EditDialog(SavingDialog):
    """It stays open, with what was typed, until its edit has been made."""

    def __init__(self, shell: Shell, navigator: Navigator, title: str, text: str, verb: str) -> None:
        super().__init__(shell, title, text, verb)
        self._session, self._navigator = shell.session, navigator
        self._snapshot = navigator.edited.snapshot
        self._agent_id = navigator.details.agent.id if navigator.details else ""

    def _edit(
        self, label: str, build: Callable[[Snapshot], Change], spot: Callable[[Change], Spot] = Spot.after
    ) -> None:
        self.hold()
        self._navigator.edit(label, build, self.accept, self.show_error, spot=spot, owner=self)


class MoveDialog(_EditDialog):
    def __init__(self, shell: Shell, navigator: Navigator, entry: Entry) -> None:
        super().__init__(shell, navigator, "Move to…", entry_label(entry), "Move")
        self._entry = entry
        self._picker = picker_for_a_move(shell.session, self._snapshot, self._agent_id)
        self._picker.add_to(self, self.button)
        self._picker.setFocus()

    def submit(self) -> None:
        place, entry = self._picker.place, self._entry
        landing = Landing(place.path, place.group)
        self._edit("Move", partial(editing.move, path=entry.path, locator=entry.locator, landing=landing))


_ABOUT = {
    "discipline": "A file of what to watch for and what was learned in one field of work.",
    "specialist": "This writes its definition. Each of its other files starts with its first entry.",
    "skill": "Instructions for one task, in the Agent Skills form.",
    "file": "Another document among an agent's knowledge.",
}


def owners_for(kind: str, snapshot: Snapshot) -> list[Agent]:
    if kind == "file":
        return [agent for agent in snapshot.agents if not is_one_file(agent) or agent.root == agent.id]
    return [agent for agent in snapshot.agents if kind in layout_of(agent).folder_places(agent)]


class NewDialog(_EditDialog):
    def __init__(self, shell: Shell, navigator: Navigator, kind: str) -> None:
        super().__init__(shell, navigator, f"New {kind}", _ABOUT[kind], "Create")
        self._kind = kind
        self._name, self._purpose = QLineEdit(), QLineEdit()
        self._owners: list[Agent | None] = [*([None] if kind in ("skill", "specialist") else [])]
        self._owners += owners_for(kind, self._snapshot)
        self._owner = QComboBox()
        self._owner.addItems([owner.name if owner else "Every agent (.claude/skills)" for owner in self._owners])
        chosen = (at for at, owner in enumerate(self._owners) if owner and owner.id == self._agent_id)
        self._owner.setCurrentIndex(next(chosen, 0))
        fields: list[tuple[str, QWidget]] = [] if kind == "specialist" else [("For", self._owner)]
        fields.append(("Name", self._name))
        if kind in ("skill", "specialist"):
            fields.append(("What it is for", self._purpose))
            self.ask_in_turn(self._name, self._purpose)
        self.body.addLayout(form(*fields))
        self._name.setFocus()

    def submit(self) -> None:
        kind, name, purpose = self._kind, self._name.text(), self._purpose.text()
        owner = self._owners[self._owner.currentIndex()]

        def build(snapshot: Snapshot) -> Change:
            if kind == "specialist":
                return new_files.new_specialist(snapshot, name, purpose)
            if kind == "skill" or owner is None:
                return new_files.new_skill(snapshot, owner, name, purpose)
            return (new_files.new_discipline if kind == "discipline" else new_files.new_file)(snapshot, owner, name)

        self._edit(f"New {kind.capitalize()}", build)


class IncludeDialog(_EditDialog):
    def __init__(self, shell: Shell, navigator: Navigator) -> None:
        text = (
            "Any Markdown in this workspace can be knowledge. It stays where it is, and .studio/config.toml lists it."
        )
        super().__init__(shell, navigator, "Add a Markdown file or folder", text, "Add")
        known = self._snapshot.catalogue.documents
        self._path = PathField(shell.session, lambda p: can_be_included(p) and p not in known, "docs/notes")
        file = Button("Choose a file…", partial(self._choose, "file"))
        folder = Button("Choose a folder…", partial(self._choose, "folder"))
        self.body.addLayout(form(("File or folder", self._path), ("", row(file, folder, STRETCH))))
        self._path.setFocus()

    def _choose(self, wanted: Wanted) -> None:
        choose_path(self, wanted, self.windowTitle(), self._path.setText, self._session.folder, "Markdown (*.md)")

    def submit(self) -> None:
        folder, typed, brought_in = self._session.folder, self._path.text(), []

        def build(snapshot: Snapshot) -> Change:
            change, first = new_files.inclusion(snapshot, folder, typed)
            brought_in.append(first)
            return change

        self._edit("Add Markdown", build, lambda _: Spot(path=brought_in[0]))
