"""The tree of agents, documents, groups and entries. It shows outlines, and says which rows it needs next."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip, QTreeView

from studio.ui.knowledge.dragging import Drag
from studio.ui.knowledge.nodes import PAGE, Node, Outline, Spot, Wanted
from studio.ui.knowledge.tree_model import TreeModel, describe
from studio.ui.knowledge.tree_rows import ROW_HEIGHT, Badge, paint_row, text_left
from studio.ui.widgets.labels import paint_ground, plain_tooltip

_ROWS_AHEAD = 4


class KnowledgeTree(QTreeView):
    chosen = Signal(object)
    """The Node that the person went to."""
    needs_rows = Signal()
    invoked = Signal()
    """Enter or a double click, on a row that does not open."""
    dropped = Signal(object, object)
    """The dragged Node and its Landing."""

    def __init__(self) -> None:
        super().__init__()
        self.rows = TreeModel()
        self.opened: set[str] = set()
        self.badges: Callable[[Node], list[Badge]] = lambda _: []
        self.moves = 0
        """How often the person has gone to another row. Work that ends after a move must not undo it."""
        self._outline = Outline({})
        self._pages: dict[str, int] = {}
        self._hovered = ""
        self._updating = False
        self._drag = Drag(self, self.rows, self.dropped.emit)
        self._settled = QTimer(self, singleShot=True, interval=40)
        self._settled.timeout.connect(self.needs_rows)
        self.rows.setParent(self)
        self.setModel(self.rows)
        self.setAccessibleName("Knowledge tree")
        self.setProperty("bare", True)
        self.setHeaderHidden(True)
        self.setIndentation(0)
        self.setEditTriggers(QTreeView.EditTrigger.NoEditTriggers)
        self.setExpandsOnDoubleClick(False)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QTreeView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.expanded.connect(self._on_expanded)
        self.collapsed.connect(self._on_collapsed)
        self.verticalScrollBar().valueChanged.connect(self._on_scrolled)

    def current(self) -> Node | None:
        return self.rows.node(self.currentIndex())

    def wanted(self, spot: Spot | None) -> Wanted:
        in_view = frozenset(node.key for _, node, _ in self._in_view(_ROWS_AHEAD * ROW_HEIGHT))
        return Wanted(frozenset(self.opened), in_view, dict(self._pages), spot)

    def show_outline(self, outline: Outline, *, select: bool = False, reveal: bool = False) -> None:
        """Keeps expansion and scroll. `select` goes to the outline's spot, and `reveal` also scrolls there."""
        top = next(((node.key, area.y()) for _, node, area in self._in_view()), None)
        before = self.current()
        self._outline, self._updating = outline, True
        self.setAutoScroll(False)
        if select and (reveal or before is None or before.key not in outline.way):
            self.opened.update(outline.way[:-1])
        for key in outline.way:
            self._pages[key] = max(self._pages.get(key, 1), (len(outline.children.get(key, ())) - 2) // PAGE + 1)
        self.rows.show(outline.children, self.opened)
        for key in self.opened:
            if (index := self.rows.index_of(key)).isValid() and not self.isExpanded(index):
                self.expand(index)
        way = [*(reversed(outline.way) if select else ()), *([before.key] if before else [])]
        index = next((found for key in way if (found := self.rows.index_of(key)).isValid()), self.currentIndex())
        if index != self.currentIndex():
            self.setCurrentIndex(index)
        if top and (area := self.visualRect(self.rows.index_of(top[0]))).isValid() and area.y() != top[1]:
            self.updateGeometries()
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + area.y() - top[1])
        if reveal:
            is_near = self.viewport().rect().adjusted(0, -ROW_HEIGHT, 0, ROW_HEIGHT).intersects(self.visualRect(index))
            self.scrollTo(index, self.ScrollHint.EnsureVisible if is_near else self.ScrollHint.PositionAtCenter)
        self.setAutoScroll(True)
        self._updating = False

    def lacks_rows(self, wanted: Wanted) -> bool:
        """Whether rows have come into view that `wanted` did not ask about."""
        return any(node.opens and node.key not in wanted.in_view for _, node, _ in self._in_view())

    def _in_view(self, beyond: int = 0) -> Iterator[tuple[QModelIndex, Node, QRect]]:
        index, bottom = self.indexAt(QPoint(10, 0)), self.viewport().height() + beyond
        while index.isValid() and (area := self.visualRect(index)).y() < bottom:
            if node := self.rows.node(index):
                yield index, node, area
            index = self.indexBelow(index)

    def _on_scrolled(self) -> None:
        if not self._settled.isActive():
            self._settled.start()

    def _on_expanded(self, index: QModelIndex) -> None:
        if not self._updating and (node := self.rows.node(index)):
            self.opened.add(node.key)
            self.rows.show(self._outline.children, self.opened, node.key)
            self.needs_rows.emit()

    def _on_collapsed(self, index: QModelIndex) -> None:
        if not self._updating and (node := self.rows.node(index)):
            self.opened.discard(node.key)
            self.needs_rows.emit()

    def _activate(self, index: QModelIndex) -> None:
        node = self.rows.node(index)
        if node and node.kind == "more":
            parent = node.key.partition("\n")[2]
            self._pages[parent] = self._pages.get(parent, 1) + 1
            self.needs_rows.emit()
        elif node and node.opens:
            self.setExpanded(index, not self.isExpanded(index))
        elif node and node.kind != "heading":
            self.invoked.emit()

    def currentChanged(
        self, current: QModelIndex | QPersistentModelIndex, previous: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().currentChanged(current, previous)
        if not self._updating and previous.isValid():
            self.moves += 1
        if not self._updating and (node := self.rows.node(current)) and node.kind != "more":
            self.chosen.emit(node)

    def paintEvent(self, event: QPaintEvent) -> None:
        current = self.currentIndex()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, node, area in self._in_view():
                if not area.intersects(event.rect()):
                    continue
                if index == current or (node.key == self._hovered and node.kind != "heading"):
                    paint_ground(painter, area.adjusted(8, 0, -8, -1), "accent_soft" if index == current else "hover")
                paint_row(painter, area, node, _depth(index), self.isExpanded(index), self.badges(node))
            self._drag.paint(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        node = self.rows.node(index := self.indexAt(point))
        if node is None or node.kind == "heading":
            return
        is_left = event.button() == Qt.MouseButton.LeftButton
        if is_left and (node.kind == "more" or (node.opens and point.x() < text_left(_depth(index)))):
            self._activate(index)
            return
        self.setCurrentIndex(index)
        if is_left:
            self._drag.press(node, point)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        self._drag.move(point)
        self._hover(node.key if (node := self.rows.node(self.indexAt(point))) else "")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag.release()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._activate(self.indexAt(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._activate(self.currentIndex())
        elif event.key() == Qt.Key.Key_Escape:
            self._drag.cancel()
        elif event.key() == Qt.Key.Key_Left and not self.isExpanded(index := self.currentIndex()):
            self.setCurrentIndex(index.parent() if index.parent().isValid() else index)
        elif event.key() != Qt.Key.Key_Asterisk:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover("")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._on_scrolled()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            node = self.rows.node(self.indexAt(event.pos()))
            said = describe(node) + (f"\n{node.loading.why}" if node.loading else "") if node else ""
            QToolTip.showText(event.globalPos(), plain_tooltip(said) if said else "", self)
            return True
        return super().viewportEvent(event)

    def _hover(self, key: str) -> None:
        for row in {key, self._hovered} if key != self._hovered else ():
            self.viewport().update(self.visualRect(self.rows.index_of(row)))
        self._hovered = key


def _depth(index: QModelIndex) -> int:
    parent = index.parent()
    return 1 + _depth(parent) if parent.isValid() else 0
