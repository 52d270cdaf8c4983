"""Keeps Qt's item model equal to the latest outline, touching only the rows that differ.

The items live in C++, so laying out hundreds of rows never waits for a worker to hand back the interpreter.
"""

from collections.abc import Container, Mapping

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel

from studio.ui.knowledge.nodes import ROOT, Node
from studio.ui.knowledge.tree_rows import HEADING_HEIGHT, ROW_HEIGHT
from studio.ui.loading_marks import headline

_KEY = Qt.ItemDataRole.UserRole
_ROW_SIZE, _HEADING_SIZE = QSize(60, ROW_HEIGHT), QSize(60, HEADING_HEIGHT)
_SPOKEN = {"lock": "locked", "pin": "pinned"}


def describe(node: Node) -> str:
    pending = ("removal pending" if node.kind == "removed" else "edit pending") if node.pending else ""
    loading = headline(node.loading).lower() + ", but cut off" * bool(node.loading.cut) if node.loading else ""
    return ", ".join(filter(None, (node.label, node.note, _SPOKEN.get(node.icon), loading, pending)))


def _item(node: Node) -> QStandardItem:
    # Qt opens only what has rows, so a blank one stands in until the real ones are asked for.
    item = QStandardItem(int(node.opens), 1)
    item.setData(node.key, _KEY)
    item.setText(describe(node))
    item.setSizeHint(_HEADING_SIZE if node.kind == "heading" else _ROW_SIZE)
    if node.kind == "heading":
        item.setEnabled(False)
    return item


class TreeModel(QStandardItemModel):
    def __init__(self) -> None:
        super().__init__(0, 1)
        self.nodes: dict[str, Node] = {}
        self.rows: dict[str, list[str]] = {}
        """The keys under each parent that has been filled."""
        self._items: dict[str, QStandardItem] = {}

    def node(self, index: QModelIndex | QPersistentModelIndex) -> Node | None:
        return self.nodes.get(index.data(_KEY)) if index.isValid() else None

    def index_of(self, key: str) -> QModelIndex:
        return self._items[key].index() if key in self._items else QModelIndex()

    def show(self, children: Mapping[str, tuple[Node, ...]], opened: Container[str], parent: str = ROOT) -> None:
        if parent not in children:
            return
        holder = self._items[parent] if parent else self.invisibleRootItem()
        wanted = children[parent]
        if self.rows.get(parent) != [node.key for node in wanted]:
            self._arrange(holder, parent, wanted)
        for node in wanted:
            if self.nodes[node.key] != node:
                self._describe(node)
            if node.opens and node.key in opened:
                self.show(children, opened, node.key)

    def _arrange(self, holder: QStandardItem, parent: str, wanted: tuple[Node, ...]) -> None:
        keys = [node.key for node in wanted]
        if parent not in self.rows:
            holder.setRowCount(0)
        present, places = self.rows.get(parent, []), {key: place for place, key in enumerate(keys)}
        staying, last = set(), -1
        for key in present:
            if places.get(key, -1) > last:
                staying.add(key)
                last = places[key]
        for place in reversed(range(len(present))):
            if present[place] not in staying:
                self._forget(present[place])
                holder.removeRow(place)
        for place, node in enumerate(wanted):
            if node.key not in staying:
                self._forget(node.key)
                self.nodes[node.key], self._items[node.key] = node, _item(node)
                holder.insertRow(place, self._items[node.key])
        self.rows[parent] = keys

    def _forget(self, key: str) -> None:
        self.nodes.pop(key, None)
        self._items.pop(key, None)
        for child in self.rows.pop(key, ()):
            self._forget(child)

    def _describe(self, node: Node) -> None:
        item, was = self._items[node.key], self.nodes[node.key]
        self.nodes[node.key] = node
        item.setText(describe(node))
        if node.opens != was.opens:
            for child in self.rows.pop(node.key, ()):
                self._forget(child)
            item.setRowCount(int(node.opens))
