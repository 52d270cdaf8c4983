"""Keeps the tree and the chosen row's page in step with the workspace. All reading is sent to workers."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from studio.errors import StudioError
from studio.knowledge.entry import Locator
from studio.review.edit_folding import Laid
from studio.review.my_edits import Edited, MyEdits
from studio.ui.knowledge import nodes
from studio.ui.knowledge.nodes import Node, Spot
from studio.ui.knowledge.outline import Outline, Outliner, Wanted
from studio.ui.knowledge.subject import Subject, read_subject
from studio.ui.knowledge.tree import KnowledgeTree
from studio.ui.knowledge.tree_rows import Badge
from studio.ui.shell import Shell

_BADGES: dict[str | None, list[Badge]] = {
    "error": [("circle-alert", "danger")],
    "warning": [("triangle-alert", "warning")],
}


class Navigator(QObject):
    edited_changed = Signal()
    subject_changed = Signal()

    def __init__(self, shell: Shell, parent: QObject) -> None:
        super().__init__(parent)
        self._shell, self._session = shell, shell.session
        self.tree = KnowledgeTree(self._badges)
        self.edited = Edited(Laid(self._session.snapshot, self._session.snapshot))
        self.subject: Subject | None = None
        self._is_loaded = False
        self._version = 0
        self._spot: Spot | None = None
        self._reveals = False
        self._entry_marks: dict[str, dict[Locator, str]] = {}
        agents = self._session.snapshot.agents
        self.tree.show_outline(Outline({nodes.ROOT: nodes.under_headings((a, nodes.bare_node(a)) for a in agents)}))
        self.tree.chosen.connect(self._chosen)
        self.tree.needs_rows.connect(self._read_outline)
        self._session.shared_changed.connect(self._findings_changed)
        if agents:
            self.tree.opened.add(nodes.agent_key(agents[0]))
            self.go(Spot(agents[0].id))

    def refresh(self) -> None:
        workspace, snapshot = self._session.workspace, self._session.snapshot
        done = partial(self._refreshed, self._version)
        self._session.read("knowledge", lambda _: MyEdits(workspace).view(snapshot), done, self._failed, owner=self)

    def go(self, spot: Spot) -> None:
        self._spot, self._reveals = spot, True
        self._read_outline()

    def adopt(self, edited: Edited, spot: Spot | None = None) -> None:
        """Show the outcome of an edit at once, without waiting for the whole workspace to be read again."""
        self._version += 1
        self.edited, self._is_loaded = edited, True
        if spot:
            self._spot, self._reveals = spot, True
        elif self._spot is None and (node := self.tree.current()):
            self._spot, self._reveals = node.spot, False
        self._read_outline()
        self.edited_changed.emit()

    def _refreshed(self, version: int, edited: Edited) -> None:
        if version == self._version:
            self.adopt(edited)

    def _failed(self, error: StudioError) -> None:
        self._shell.banner.error(error)
        self.adopt(Edited(Laid(self._session.snapshot, self._session.snapshot)))

    def _read_outline(self) -> None:
        if self._is_loaded:
            edited, wanted = self.edited, self.tree.wanted(self._spot)
            self._session.read(
                "knowledge.outline",
                lambda control: Outliner(edited, wanted, control).outline(),
                partial(self._show_outline, wanted),
                owner=self,
            )

    def _show_outline(self, wanted: Wanted, outline: Outline) -> None:
        selects = wanted.spot is not None and wanted.spot is self._spot
        self.tree.show_outline(outline, select=selects, reveal=selects and self._reveals)
        self._spot = None
        if selects or self.tree.current() != (self.subject and self.subject.node):
            self._read_subject()
        if self.tree.lacks_rows(wanted):
            self._read_outline()

    def _chosen(self) -> None:
        self._spot = None
        self._read_subject()

    def _read_subject(self) -> None:
        edited, node = self.edited, self.tree.current()
        self._session.read("knowledge.subject", lambda _: node and read_subject(edited, node), self._show_subject)

    def _show_subject(self, subject: Subject | None) -> None:
        if subject != self.subject or subject is None:
            self.subject = subject
            self.subject_changed.emit()

    def _findings_changed(self, name: str) -> None:
        if name == "findings":
            self._entry_marks.clear()
            self.tree.viewport().update()

    def _badges(self, node: Node) -> list[Badge]:
        report = self._session.shared.get("findings")
        if report is None or node.icon == "circle-alert" or (node.opens and node.key in self.tree.opened):
            return []
        if node.kind == "entry" and node.entry and report.worst(node.path):
            if node.path not in self._entry_marks:
                self._entry_marks[node.path] = report.marks(node.path)
            return _BADGES.get(self._entry_marks[node.path].get(node.entry.locator), [])
        if node.kind == "agent":
            return _BADGES.get(report.worst_of_agent(node.label), [])
        return _BADGES.get(report.worst(node.path), []) if node.kind == "document" else []
