"""A small line chart, drawn by hand because Qt's chart modules are GPL-only."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from studio.ui.theme import color, font

_TONES = ("accent", "success", "warning", "danger", "muted")
_LINES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine)
_MOST_MARKED = 30
_LEFT, _LEGEND_ROW = 52, 16


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    label: str = ""
    """Written over the point where there is room, and otherwise when the pointer is near."""


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[Point]
    tone: str = ""
    steps: bool = False
    """Each value holds until the next, as a count does."""


def _round_up(value: float) -> float:
    """A top for the axis whose half is also a round number."""
    unit = 10.0 ** math.floor(math.log10(max(value, 2)))
    return next(unit * step for step in (1, 2, 4, 6, 8, 10) if unit * step >= max(value, 2))


class LineChart(QWidget):
    point_clicked = Signal(object)

    def __init__(self, name: str, height: int = 170) -> None:
        super().__init__()
        self._height = height
        self._near: Point | None = None
        self.marked: float | None = None
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.set_series(())

    def set_series(
        self,
        series: Sequence[Series],
        ticks: Sequence[tuple[float, str]] = (),
        *,
        top: float | None = None,
        format_y: Callable[[float], str] = "{:,.0f}".format,
        goal: tuple[float, str] | None = None,
    ) -> None:
        """`ticks` label the x axis, and `goal` draws a named dashed line at a height."""
        self.series, self._ticks, self._format, self._goal = tuple(series), tuple(ticks), format_y, goal
        self._points = [point for line in series for point in line.points]
        across = [point.x for point in self._points] + [x for x, _ in ticks]
        self._first, self._last = min(across, default=0), max(across, default=0)
        self._top = top or _round_up(max([point.y for point in self._points] + [goal[0] if goal else 0]))
        latest = (f"{line.name}: {format_y(line.points[-1].y)}" for line in series if line.points)
        self.setAccessibleDescription(", ".join(latest))
        self._lay_out_legend()
        self.update()

    def mark(self, x: float | None) -> None:
        """Draws a line across the chart at the place that is selected elsewhere."""
        self.marked = x
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(320, self._height + max(self._legend_height - _LEGEND_ROW, 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out_legend()

    def _lay_out_legend(self) -> None:
        self._legend: list[QPointF] = []
        left, rows, metrics = _LEFT, 0, QFontMetrics(font("tiny"))
        for line in self.series if len(self.series) > 1 else ():
            width = metrics.horizontalAdvance(line.name) + 20
            if not rows or left + width > self.width():
                left, rows = _LEFT, rows + 1
            self._legend.append(QPointF(left, rows * _LEGEND_ROW - 6))
            left += width + 16
        self._legend_height = rows * _LEGEND_ROW
        self.updateGeometry()

    def _plot(self) -> QRectF:
        return QRectF(self.rect()).adjusted(_LEFT, 24 + self._legend_height, -20, -24)

    def _place(self, x: float, y: float) -> QPointF:
        plot = self._plot().adjusted(34, 0, -34, 0)
        share = (x - self._first) / (self._last - self._first) if self._last > self._first else 0.5
        return QPointF(plot.left() + share * plot.width(), plot.bottom() - y / self._top * plot.height())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        def distance(point: Point) -> float:
            return (self._place(point.x, point.y) - event.position()).manhattanLength()

        nearest = min(self._points, key=distance, default=None)
        self._near = nearest if nearest and distance(nearest) < 40 else None
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._near = None
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._near:
            self.point_clicked.emit(self._near)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(font("tiny"))
            self._paint_axes(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, line in enumerate(self.series):
                pen = self._pen(index)
                self._paint_line(painter, line, pen)
                for start in self._legend[index : index + 1]:
                    painter.setPen(pen)
                    painter.drawLine(start, start + QPointF(14, 0))
                    painter.setPen(color("muted"))
                    painter.drawText(start + QPointF(20, 4), line.name)
            if self.marked is not None and self._points and self._first <= self.marked <= self._last:
                self._paint_mark(painter, self.marked)
            if self._near:
                place = self._place(self._near.x, self._near.y)
                painter.setPen(QPen(color("text"), 1.5))
                painter.setBrush(color("surface"))
                painter.drawEllipse(place, 4, 4)
                self._write(painter, place - QPointF(0, 14), self._near.label or self._format(self._near.y), "text")

    def _pen(self, index: int) -> QPen:
        """Lines of one colour differ in their dashes."""
        tones = [line.tone or _TONES[at % len(_TONES)] for at, line in enumerate(self.series)]
        return QPen(color(tones[index]), 2, _LINES[tones[:index].count(tones[index]) % len(_LINES)])

    def _paint_mark(self, painter: QPainter, x: float) -> None:
        painter.setPen(QPen(color("muted"), 1, Qt.PenStyle.DashLine))
        painter.drawLine(self._place(x, 0), self._place(x, self._top))
        painter.setBrush(color("surface"))
        for index, line in enumerate(self.series):
            if held := [point for point in line.points if point.x == x or (line.steps and point.x < x)]:
                painter.setPen(QPen(self._pen(index).color(), 2))
                painter.drawEllipse(self._place(x, held[-1].y), 4.5, 4.5)

    def _paint_axes(self, painter: QPainter) -> None:
        plot = self._plot()
        for value in (0, self._top / 2, self._top):
            y = round(self._place(0, value).y())
            painter.setPen(color("border"))
            painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y))
            painter.setPen(color("muted"))
            right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(QRectF(0, y - 8, plot.left() - 8, 16), right, self._format(value))
        taken = -math.inf
        for x, text in sorted(self._ticks):
            place, half = self._place(x, 0), painter.fontMetrics().horizontalAdvance(text) / 2
            if place.x() - half > taken + 12:
                self._write(painter, place + QPointF(0, 13), text, "muted")
                taken = place.x() + half
        if self._goal:
            y = round(self._place(0, self._goal[0]).y())
            painter.setPen(QPen(color("success"), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y))
            painter.drawText(QPointF(plot.left() + 2, y - 5), self._goal[1])

    def _paint_line(self, painter: QPainter, line: Series, pen: QPen) -> None:
        places = [self._place(point.x, point.y) for point in line.points]
        painter.setPen(pen)
        corners = [spot for was, now in pairwise(places) for spot in (was, QPointF(now.x(), was.y()))]
        painter.drawPolyline([*corners, *places[-1:]] if line.steps else places)
        if len(places) > 1 and (line.steps or any(len(each.points) > _MOST_MARKED for each in self.series)):
            return
        taken = -math.inf
        for point, place in zip(line.points, places, strict=True):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(pen.color())
            painter.drawEllipse(place, 4, 4)
            half = painter.fontMetrics().horizontalAdvance(point.label) / 2
            if len(self.series) == 1 and 0 < half < 30 and place.x() - half > taken + 6:
                self._write(painter, place - QPointF(0, 14), point.label, "muted")
                taken = place.x() + half

    def _write(self, painter: QPainter, middle: QPointF, text: str, tone: str) -> None:
        width = painter.fontMetrics().horizontalAdvance(text) + 6
        area = QRectF(max(0, min(middle.x() - width / 2, self.width() - width)), middle.y() - 7, width, 14)
        if tone == "text":
            painter.fillRect(area, color("surface"))
        painter.setPen(color(tone))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
