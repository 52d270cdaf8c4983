"""Keeps the tree and the chosen row's page in step with the workspace and with My edits, all through workers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from studio.checks.finding import Severity
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.change import Change
from studio.knowledge.entry import Locator
from studio.review.edit_folding import lay_over
from studio.review.my_edits import Edited, MyEdits
from studio.ui.knowledge import nodes
from studio.ui.knowledge.nodes import Node, Outline, Spot, Wanted
from studio.ui.knowledge.outline import Outliner
from studio.ui.knowledge.row_details import RowDetails, read_details
from studio.ui.knowledge.tree import KnowledgeTree
from studio.ui.knowledge.tree_rows import Badge
from studio.ui.shell import Shell
from studio.workspace import Snapshot

_BADGES: dict[str | None, list[Badge]] = {
    "error": [("circle-alert", "danger")],
    "warning": [("triangle-alert", "warning")],
}


class Navigator(QObject):
    edited_changed = Signal()
    details_changed = Signal()
    edit_made = Signal()

    def __init__(self, shell: Shell, tree: KnowledgeTree, parent: QObject) -> None:
        super().__init__(parent)
        self._shell, self._session = shell, shell.session
        self.tree = tree
        tree.badges = self._badges
        self.edited = Edited(lay_over(self._session.snapshot, ()))
        self.details: RowDetails | None = None
        self._is_loaded = False
        self._version = 0
        self._spot: Spot | None = None
        self._reveals = False
        self._entry_marks: dict[str, dict[Locator, Severity]] = {}
        agents = self._session.snapshot.agents
        self.tree.chosen.connect(self._chosen)
        self.tree.needs_rows.connect(self._read_outline)
        self._session.findings_changed.connect(self._findings_changed)
        # The entries of a one-file agent would push the other agents out of sight.
        if agents and not (nodes.is_one_file(agents[0]) and agents[1:]):
            self.tree.opened.add(nodes.agent_key(agents[0]))

    def refresh(self) -> None:
        workspace, snapshot = self._session.workspace, self._session.snapshot
        done = partial(self._refreshed, self._version)
        self._session.read("knowledge", lambda _: MyEdits(workspace).view(snapshot), done, self._failed, owner=self)

    def go(self, spot: Spot) -> None:
        self._spot, self._reveals = spot, True
        self._read_outline()

    def edit(
        self,
        label: str,
        build: Callable[[Snapshot], Change | None],
        done: Callable[[], object] | None = None,
        failed: Callable[[StudioError], object] | None = None,
        *,
        afterwards: Callable[[], object] = lambda: None,
        spot: Callable[[Change], Spot] = Spot.after,
        owner: QObject | None = None,
    ) -> None:
        """Add a step to My edits and go to its outcome, unless the person has moved on by then.

        `build` and `afterwards` run on the worker.
        """

        def make(edits: MyEdits) -> Spot | None:
            change = edits.make(label, build)
            afterwards()
            return spot(change) if change else None

        self._write(make, done, failed, owner)

    def undo(self) -> None:
        self._write(lambda edits: Spot.after(change) if (change := edits.undo()) else None)

    def redo(self) -> None:
        self._write(lambda edits: Spot.after(change) if (change := edits.redo()) else None)

    def discard(self, change_id: str) -> None:
        self._write(lambda edits: edits.discard([change_id]))

    def _write(
        self,
        act: Callable[[MyEdits], Spot | None],
        done: Callable[[], object] | None = None,
        failed: Callable[[StudioError], object] | None = None,
        owner: QObject | None = None,
    ) -> None:
        workspace, snapshot, moves = self._session.workspace, self._session.snapshot, self.tree.moves

        def work(_: Control) -> tuple[Spot | None, Edited]:
            edits = MyEdits(workspace)
            return act(edits), edits.view(snapshot)

        def show(outcome: tuple[Spot | None, Edited]) -> None:
            # At once, rather than after the whole workspace has been read again.
            self.edit_made.emit()
            self._adopt(outcome[1], outcome[0] if self.tree.moves == moves else None)
            if done:
                done()

        self._session.write("Saving your edit", work, show, failed, owner=owner or self)

    def _adopt(self, edited: Edited, spot: Spot | None = None) -> None:
        self._version += 1
        self.edited, self._is_loaded = edited, True
        node = self.tree.current()
        if spot:
            self._spot, self._reveals = spot, True
        elif self._spot is None and node and node.kind != "more":
            document = self.details.document if self.details else None
            self._spot, self._reveals = replace(node.spot, among=document.entries if document else ()), False
        elif self._spot is None and node is None and edited.snapshot.agents:
            self._spot = Spot(edited.snapshot.agents[0].id)
        self._read_outline()
        self.edited_changed.emit()

    def _refreshed(self, version: int, edited: Edited) -> None:
        if version == self._version:
            self._adopt(edited)

    def _failed(self, error: StudioError) -> None:
        self._shell.banner.error(error)
        self._adopt(Edited(lay_over(self._session.snapshot, ())))

    def _read_outline(self) -> None:
        if self._is_loaded:
            edited, wanted = self.edited, self.tree.wanted(self._spot)
            self._session.read(
                "knowledge.outline",
                lambda control: Outliner(edited, wanted, control).outline(),
                partial(self._show_outline, wanted, self.tree.moves),
                owner=self,
            )

    def _show_outline(self, wanted: Wanted, moves: int, outline: Outline) -> None:
        selects = wanted.spot is not None and wanted.spot is self._spot and self.tree.moves == moves
        self.tree.show_outline(outline, select=selects, reveal=selects and self._reveals)
        self._spot = None
        if selects or self.tree.current() is None:
            self._read_details()
        if self.tree.lacks_rows(wanted):
            self._read_outline()

    def _chosen(self) -> None:
        self._spot = None
        if self._is_loaded:  # Otherwise the first outline brings them, for the row that is wanted by then.
            self._read_details()

    def _read_details(self) -> None:
        edited, node = self.edited, self.tree.current()
        self._session.read(
            "knowledge.details", lambda _: read_details(edited, node) if node else None, self._show_details
        )

    def _show_details(self, details: RowDetails | None) -> None:
        if details != self.details or details is None:
            self.details = details
            self.details_changed.emit()

    def _findings_changed(self) -> None:
        self._entry_marks.clear()
        self.tree.viewport().update()

    def _badges(self, node: Node) -> list[Badge]:
        report = self._session.findings
        if report is None or node.is_broken or (node.opens and node.key in self.tree.opened):
            return []
        if node.kind == "entry" and node.entry and report.worst(node.path):
            if node.path not in self._entry_marks:
                self._entry_marks[node.path] = report.marks(node.path)
            return _BADGES.get(self._entry_marks[node.path].get(node.entry.locator), [])
        if node.kind == "agent":
            return _BADGES.get(report.worst_of_agent(node.label), [])
        return _BADGES.get(report.worst(node.path), []) if node.kind == "document" else []
