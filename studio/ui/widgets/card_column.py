"""A scrolling column of any number of cards. Only those in view exist, and they are used again for other items."""

import time
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from typing import Generic, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QWidget

from studio.ui.widgets.diff_view import DiffView
from studio.ui.widgets.layout import laid_out_once

W = TypeVar("W", bound=QWidget)

_GAP = 12
_GUESS = 140
_KEPT_ON_PAGING = 48
_SECONDS_A_TURN = 0.002


def paging_direction(event: QKeyEvent) -> int:
    """1 to read on, -1 to go back, and 0 for any other key."""
    if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
        return 0
    if event.key() == Qt.Key.Key_Space:
        return -1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
    return (event.key() == Qt.Key.Key_PageDown) - (event.key() == Qt.Key.Key_PageUp)


class CardColumn(QAbstractScrollArea, Generic[W]):
    """`create` makes a blank card and `fill` shows an item in one. `head` and `tail` scroll with the cards.

    Cards are slow to make and fill. Those that no longer fit a turn wait for the next, by the session's `later`.
    """

    paged = Signal()
    read_through = Signal()
    """The person asked to read on at the very end."""

    def __init__(
        self,
        create: Callable[[], W],
        fill: Callable[[W, int], object],
        head: QWidget,
        tail: QWidget,
        *,
        later: Callable[[Callable[[], object]], object],
        side: int = 22,
    ) -> None:
        super().__init__()
        self._create, self._fill, self._head, self._tail = create, fill, head, tail
        self._cards: dict[int, W] = {}
        self._spare: list[W] = []
        self._stale: set[int] = set()
        self._heights: list[int] = []
        self._tops = [0]
        self._side = side
        self._kept = -1
        self._following = False
        self._by_its_end = False
        self._arranging = False
        self._later = later
        self._deadline: float | None = None
        self._is_behind = False
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # A bar that came and went would change the width, and with it every height.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(28)
        self.viewport().setAutoFillBackground(False)
        head.setParent(self.viewport())
        tail.setParent(self.viewport())

    def set_count(self, count: int, *, keep_scroll: bool = False) -> None:
        self._spare += self._cards.values()
        self._cards.clear()
        self._kept = -1
        if count and not self._spare:
            self._allow(0)  # The page around the very first card is new too, and takes this turn.
        self._heights = (self._heights[:count] if keep_scroll else []) + [_GUESS] * count
        del self._heights[count:]
        self._arrange(None if keep_scroll else 0)

    def card(self, index: int) -> W | None:
        return self._card_for(index) if index in self._cards else None

    def refill(self, *indexes: int) -> None:
        """Show these items afresh, or all of them. It waits for the next paint, by when they may have left the view."""
        self._stale.update(indexes or self._cards)
        QCoreApplication.postEvent(self.viewport(), QEvent(QEvent.Type.LayoutRequest))

    def keep(self, index: int) -> None:
        """Let one card live on when scrolled away, with its focus and whatever is being typed in it."""
        self._following &= index == self._kept
        self._kept = index

    def is_in_view(self, index: int) -> bool:
        scroll = self.verticalScrollBar().value()
        return self._tops[index] + 40 < scroll + self.viewport().height() and self._tops[index + 1] - 40 > scroll

    def bring_into_view(self, index: int, *, by_its_end: bool = False) -> None:
        """It stays in view until the person scrolls. `by_its_end` says which part shows of one that is too tall."""
        self._kept, self._following, self._by_its_end = index, True, by_its_end
        room = self.viewport().height()
        # Heights on the way there were guesses until now, so aim again until nothing moves.
        for _ in range(4):
            now = self.verticalScrollBar().value()
            top, bottom = self._tops[index] - _GAP, self._tops[index + 1]
            top = max(top, bottom - room) if by_its_end else top
            wanted = 0 if bottom <= room else min(max(now, bottom - room), top)
            if wanted == now and index in self._cards:
                break
            self._arrange(wanted)

    def first_in_view(self) -> int | None:
        return next((index for index in sorted(self._cards) if self.is_in_view(index)), None)

    def page(self, direction: int) -> None:
        """Reading on skips nothing: a long text whose end is in view shows its next piece first."""
        bar, room = self.verticalScrollBar(), self.viewport().height()
        for card in self._cards.values() if direction > 0 else ():
            for diff in card.findChildren(DiffView):
                end = diff.mapTo(self.viewport(), QPoint(0, diff.height())).y()
                if 0 < end < 2 * room and diff.read_on():
                    QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
                    self._arrange()
        if direction > 0 and bar.value() == bar.maximum():
            self.read_through.emit()
            return
        bar.setValue(bar.value() + direction * max(room - _KEPT_ON_PAGING, _KEPT_ON_PAGING))
        self.paged.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if direction := paging_direction(event):
            self.page(direction)
        else:
            super().keyPressEvent(event)

    def _width(self) -> int:
        return self.width() - self._side - max(self._side, 14)

    def _height_of(self, widget: QWidget) -> int:
        wrapped = widget.heightForWidth(self._width())
        return wrapped if wrapped >= 0 else max(widget.sizeHint().height(), 0)

    def _card_for(self, index: int) -> W:
        if index not in self._cards:
            self._allow(_SECONDS_A_TURN)
            self._cards[index] = self._spare.pop() if self._spare else self._new_card()
            self._stale.add(index)
        if index in self._stale:
            self._stale.remove(index)
            card = self._cards[index]
            with laid_out_once(card):
                self._fill(card, index)
            if card.isHidden():
                card.resize(self._width(), self._height_of(card))  # Or its text is first laid out at another width.
                card.show()
        return self._cards[index]

    def _new_card(self) -> W:
        card = self._create()
        card.setParent(self.viewport())
        return card

    def _allow(self, seconds: float) -> None:
        if self._deadline is None:
            self._deadline = time.monotonic() + seconds
            self._later(self._resume)

    def _resume(self) -> None:
        was_behind, self._is_behind, self._deadline = self._is_behind, False, None
        if was_behind:
            self._rearrange()

    def _sum_heights(self, head: int) -> None:
        self._tops = [*accumulate((height + _GAP for height in self._heights), initial=head + _GAP)]

    def _rearrange(self) -> None:
        self._arrange()
        if self._following and not self._arranging and 0 <= self._kept < len(self._heights):
            self.bring_into_view(self._kept, by_its_end=self._by_its_end)

    def _arrange(self, scroll: int | None = None) -> None:
        if self._arranging:
            return
        self._arranging = True
        try:
            bar, room = self.verticalScrollBar(), self.viewport().height()
            scroll = bar.value() if scroll is None else scroll
            head, tail = self._height_of(self._head), self._height_of(self._tail)
            self._sum_heights(head)
            while True:
                self._measure_view(scroll, room)
                self._sum_heights(head)
                furthest = max(self._tops[-1] + tail - room, 0)
                if scroll <= furthest:
                    break
                scroll = furthest
            bar.setRange(0, furthest)
            bar.setPageStep(room)
            bar.setValue(scroll)
            bar.setEnabled(furthest > 0)
            self._head.setGeometry(self._side, -scroll, self._width(), head)
            self._tail.setGeometry(self._side, self._tops[-1] - scroll, self._width(), tail)
            for index, card in self._cards.items():
                card.setGeometry(self._side, self._tops[index] - scroll, self._width(), self._heights[index])
            for card in self._spare:
                card.hide()
        finally:
            self._arranging = False

    def _measure_view(self, scroll: int, room: int) -> None:
        first = index = max(bisect_right(self._tops, scroll) - 1, 0)
        self._release(range(first, bisect_right(self._tops, scroll + room)))
        bottom = self._tops[first]
        while index < len(self._heights) and bottom < scroll + room:
            if index not in self._cards and self._deadline is not None and time.monotonic() >= self._deadline:
                self._is_behind = True
            else:
                self._heights[index] = self._height_of(self._card_for(index))
            bottom += self._heights[index] + _GAP
            index += 1
        self._release(range(first, index))
        if 0 <= self._kept < len(self._heights):
            self._heights[self._kept] = self._height_of(self._card_for(self._kept))

    def _release(self, in_view: range) -> None:
        for index in [index for index in self._cards if index not in in_view and index != self._kept]:
            self._spare.append(self._cards.pop(index))

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Scrolls well past the control that Tab reached, so that the next card exists by the next press."""
        moved = super().focusNextPrevChild(forward)
        if (focused := self.window().focusWidget()) is not None and self.viewport().isAncestorOf(focused):
            bar, room = self.verticalScrollBar(), self.viewport().height()
            top = focused.mapTo(self.viewport(), QPoint()).y()
            holder = next((card for card in self._cards.values() if card.isAncestorOf(focused)), focused)
            start = holder.mapTo(self.viewport(), QPoint()).y()
            ahead = max(start + holder.height() + 2 * _GAP - room, 0) if forward else min(start - 2 * _GAP, 0)
            # In a card taller than the view, the control itself comes first.
            bar.setValue(bar.value() + min(max(ahead, top + focused.height() - room), top))
        return moved

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._rearrange()
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._rearrange()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._following &= self._arranging
        self._arrange()
