"""Picks benchmark queries to keep as cases."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from studio.errors import StudioError
from studio.knowledge.layouts.base import Agent
from studio.learning.trials.keeping import Importable, importable, save_cases
from studio.ui.shell import Shell
from studio.ui.widgets.agent_box import AgentBox
from studio.ui.widgets.cards import Notice
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.labels import one_line, plain_tooltip
from studio.ui.widgets.layout import form
from studio.wording import counted

_INTRO = "Where a result lists missed facts or hallucinations, they become the case's rubric. You can edit each later."


class ImportDialog(Dialog):
    def __init__(self, shell: Shell, agents: Sequence[Agent]) -> None:
        super().__init__(shell, "Import benchmark queries", _INTRO, width=640, height=480)
        self._shell = shell
        self._found = Importable((), ())
        self._agents = AgentBox(agents)
        self._queries = QListWidget()
        self._queries.setAccessibleName("Queries")
        self._queries.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._notice = Notice()
        self._notice.hide()
        self.body.addLayout(form(("Agent", self._agents)))
        self.body.addWidget(self._queries, 1)
        self.body.addWidget(self._notice)
        self._import = self.add_button("Import", self._save)
        self._agents.currentIndexChanged.connect(self._load)
        self._queries.itemChanged.connect(self._count)
        self._load()

    def _load(self) -> None:
        session = self._shell.session
        workspace, snapshot, agent = session.workspace, session.snapshot, self._agents.agent
        self._import.setEnabled(False)
        session.read("benchmark-queries", lambda _: importable(workspace, snapshot, agent), self._show, self.show_error)

    def _show(self, found: Importable) -> None:
        self._found = found
        self._queries.clear()
        for case in found.cases:
            item = QListWidgetItem(one_line(case.question) + ("  · with a rubric" if case.rubric else ""))
            item.setToolTip(plain_tooltip(f"{case.question}\n{case.rubric}".strip()))
            item.setCheckState(Qt.CheckState.Checked)
            self._queries.addItem(item)
        nothing = [] if found.cases else ["No new queries were found in a benchmarks folder above this agent's files."]
        self._notice.show_notice("\n".join([*nothing, *found.problems[:3]]), "warning" if found.problems else "neutral")
        self._notice.setVisible(bool(self._notice.text()))
        self._count()

    def _ticked(self) -> list[int]:
        rows = range(self._queries.count())
        return [at for at in rows if self._queries.item(at).checkState() == Qt.CheckState.Checked]

    def _count(self) -> None:
        self._import.setEnabled(bool(self._ticked()))

    def _save(self) -> None:
        session = self._shell.session
        workspace, cases = session.workspace, [self._found.cases[at] for at in self._ticked()]
        self._import.setEnabled(False)
        session.write("Import cases", lambda _: save_cases(workspace, cases), self._finish, self._fail)

    def _finish(self, _: object) -> None:
        self._shell.banner.success(f"Imported {counted(len(self._ticked()), 'case')}.")
        self.accept()

    def _fail(self, error: StudioError) -> None:
        self._count()
        self.show_error(error)
