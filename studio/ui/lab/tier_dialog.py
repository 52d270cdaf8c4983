"""Making or changing a tier."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QCompleter, QLineEdit

from studio.lab.records import Tier
from studio.lab.store import LabStore
from studio.ui.saving_dialog import SavingDialog
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialog import confirm
from studio.ui.widgets.layout import ScrollPage, form
from studio.ui.widgets.text_editor import TextEditor


class TierDialog(SavingDialog):
    def __init__(self, shell: Shell, tier: Tier | None, then: Callable[[str], object]) -> None:
        text = "Folders are in the workspace, and are copied into each worker's sandbox. Commands run only there."
        super().__init__(shell, "Edit tier" if tier else "New tier", text, "Save tier", width=700, height=640)
        self._tier = tier = tier or Tier(title="")
        self._then = then
        self._title = QLineEdit(tier.title, placeholderText="Tier 1: First steps")
        self._assignment = TextEditor("Assignment", tier.assignment, placeholder="What the newcomer is asked", lines=3)
        self._criteria = TextEditor("Pass criteria", "\n".join(tier.criteria), placeholder="One on each line", lines=3)
        hint = "Optional. Work passes only if this exits with 0"
        self._check = TextEditor("Check command", tier.check, placeholder=hint, code=True, lines=4)
        self._docs = QLineEdit(tier.docs, placeholderText="A folder, or a web address")
        self._starter = QLineEdit(
            tier.starter, placeholderText="Optional. A folder whose files the newcomer starts with"
        )
        self._programs = QLineEdit(tier.programs, placeholderText="Optional. A folder whose files are put on the PATH")
        self._service = QLineEdit(tier.service, placeholderText="Optional. A command that runs beside the newcomer")
        self._expert = QComboBox()
        fields = form(
            ("Title", self._title),
            ("Assignment", self._assignment),
            ("Pass criteria", self._criteria),
            ("Check command", self._check),
            ("Docs", self._docs),
            ("Starter files", self._starter),
            ("Programs", self._programs),
            ("Service", self._service),
            ("Expert", self._expert),
        )
        fields.setVerticalSpacing(6)
        self.body.addWidget(ScrollPage(fields, margins=(0, 0, 4, 0)))
        if tier.id and tier.assignment:
            self.footer.insertWidget(0, Button("Remove tier", self._remove, icon="trash-2", kind="quiet"))
        self._title.setFocus()
        snapshot = shell.session.snapshot

        def choices() -> tuple[list[str], list[str]]:
            folders = {path.rpartition("/")[0] for path in snapshot.paths if not path.startswith(".studio/")}
            return [agent.root for agent in snapshot.experts], sorted(folders - {""})

        shell.session.read("lab tier choices", lambda _: choices(), lambda found: self._offer(*found), owner=self)

    def _offer(self, experts: Sequence[str], folders: list[str]) -> None:
        self._expert.addItems(experts)
        self._expert.setPlaceholderText("This workspace has no expert yet")
        self._expert.setCurrentText(self._tier.expert)
        for field in (self._docs, self._starter, self._programs):
            completer = QCompleter(folders, field)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            field.setCompleter(completer)

    def _remove(self) -> None:
        store, name = LabStore(self.workspace), self._tier.id
        remove = partial(self.save, partial(store.remove_tier, name), lambda _: self._then(name))
        text = "Its cohorts stay, and the history keeps the assignment."
        confirm(self, "Remove this tier?", text, "Remove", remove, danger=True)

    def submit(self) -> None:
        tier = Tier(
            id=self._tier.id,
            source=self._tier.source,
            title=self._title.text().strip(),
            expert=self._expert.currentText() or self._tier.expert,
            assignment=self._assignment.text().strip(),
            criteria=tuple(line.strip() for line in self._criteria.text().split("\n") if line.strip()),
            check=self._check.text().strip(),
            docs=self._docs.text().strip(),
            starter=self._starter.text().strip(),
            programs=self._programs.text().strip(),
            service=self._service.text().strip(),
        )
        store = LabStore(self.workspace)
        self.save(lambda: store.save_tier(tier), self._then)
