"""The body of a row's page: an entry rendered, or what an agent, a document or a group holds."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.knowledge.document import Document
from studio.knowledge.entry import Entry
from studio.knowledge.lesson import Lesson, read_lesson
from studio.knowledge.markdown_spans import BULLET
from studio.knowledge.prompt import in_words
from studio.text.encoding import with_lf
from studio.text.front_matter import front_matter
from studio.text.invisible import reveal
from studio.text.times import read_date
from studio.ui.knowledge.link_list import LinkList
from studio.ui.knowledge.log_records import read_record
from studio.ui.knowledge.nodes import Spot
from studio.ui.knowledge.row_details import BudgetUse, DetailSection, RowDetails
from studio.ui.theme import color, font
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card
from studio.ui.widgets.change_card import ChangeCard
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, boxed, column, form, row
from studio.ui.widgets.markdown import MarkdownView
from studio.ui.wording import day_in_words

_FIRST_CHARACTERS, _FIRST_LINES, _FIRST_UPDATES = 5000, 30, 10
_MARGINS = (16, 13, 16, 8)


class RowBody:
    """At first only so much is laid out as a screen or two can hold. `show_all` is called to get the rest."""

    def __init__(
        self, details: RowDetails, go: Callable[[Spot], object], show_all: Callable[[], object] | None
    ) -> None:
        self._details, self._go, self._show_all = details, go, show_all

    def widgets(self, notices: list[QWidget]) -> Iterator[QWidget]:
        details, document = self._details, self._details.document
        if details.entry and not (details.info and details.info.access == "log"):
            yield Card(*notices, column(*self._entry(details.entry), margins=_MARGINS), margins=0, spacing=0)
        else:
            yield from notices
            if details.entry:
                yield from self._record(details.entry)
            elif document and document.problem:
                yield from _around_problem(document, document.problem.line)
            elif details.prose:
                yield Card(*self._markdown(details.prose, "Entry"), margins=_MARGINS)
            else:
                yield from self._parts(details.parts)
        if details.other_text:
            yield Label("Text that belongs to no entry", "strong")
            yield Card(*self._markdown(details.other_text, "Text that belongs to no entry"), margins=_MARGINS)
        if details.budget:
            yield budget_line(details.budget)

    def _entry(self, entry: Entry) -> Iterator[QWidget | int]:
        if entry.kind in ("item", "field"):
            yield Label(reveal(self._start(entry.text)), "code" if entry.literal else "reading", wrap=True)
            yield from self._rest(len(entry.text) > _FIRST_CHARACTERS)
            yield 5
        elif entry.kind == "section":
            lesson = read_lesson(entry.text)
            if facts := _facts(lesson):
                yield _Facts(facts)
            yield from self._markdown(lesson.body or "*There is no text under this heading.*", "Entry")
        else:
            bullet = BULLET.match(entry.text) if entry.kind == "bullet" and "\n" not in entry.text else None
            yield from self._markdown(entry.text[bullet.end() :] if bullet else entry.text, "Entry")

    def _markdown(self, text: str, name: str) -> Iterator[QWidget]:
        yield MarkdownView(readable_markdown(self._start(text)), name=name)
        yield from self._rest(len(text) > _FIRST_CHARACTERS)

    def _start(self, text: str) -> str:
        return text[:_FIRST_CHARACTERS] if self._show_all else text

    def _rest(self, is_cut: bool) -> Iterator[QWidget]:
        if is_cut and self._show_all:
            yield Button("Show all", self._show_all, kind="link")

    def _parts(self, parts: tuple[DetailSection, ...]) -> Iterator[QWidget]:
        total = sum(len(part.lines) for part in parts)
        room = _FIRST_LINES if self._show_all else total
        for part in parts:
            if room <= 0:
                break
            if part.caption:
                yield ElidedLabel(part.caption, "strong")
            yield Card(LinkList(part.caption or "Entries", part.lines[:room], self._go), margins=0)
            room -= len(part.lines)
        yield from self._rest(total > _FIRST_LINES)

    def _record(self, entry: Entry) -> Iterator[QWidget]:
        record = read_record(entry.text)
        if record.facts:
            facts = form(*((name, Label(reveal(text[:2000]), wrap=True)) for name, text in record.facts[:30]))
            facts.setVerticalSpacing(0)
            yield Card(facts)
        for update in record.updates[: _FIRST_UPDATES if self._show_all else None]:
            yield ChangeCard(update.action, update.where, update.removed, update.added, update.why)
        yield from self._rest(len(record.updates) > _FIRST_UPDATES)


def readable_markdown(text: str) -> str:
    """Front matter would render as a rule and a heading, so it is shown as the code that it is."""
    header = front_matter(text)
    fields = "\n".join(with_lf(header).strip().split("\n")[1:-1])
    return f"~~~~~~\n{fields}\n~~~~~~\n\n{text[len(header) :]}" if header else text


def _day(written: str) -> str:
    return day_in_words(day) if (day := read_date(written)) else written


def _facts(lesson: Lesson) -> str:
    related = with_lf(lesson.related)
    said = (("Added", _day(lesson.added)), ("Updated", _day(lesson.updated)), ("Related", related))
    return " · ".join(f"{name} {text}" for name, text in said if text).replace("Related - ", "Related\n- ")


class _Facts(MarkdownView):
    """Dates and related files, quieter than the lesson under them."""

    def __init__(self, text: str) -> None:
        super().__init__(name="Dates and related files")
        self.setFont(font("small"))
        self.set_markdown(text)

    def setHtml(self, text: str) -> None:
        super().setHtml(f"<div style='color:{color('muted').name()}'>{text}</div>")


def _around_problem(document: Document, line: int) -> Iterator[QWidget]:
    lines = list(enumerate(with_lf(document.text).split("\n", line + 3)[: line + 3], start=1))[max(line - 4, 0) :]
    if document.text.strip():
        labels = [
            Label(
                f"{at:>4} {'▶' if at == line else ' '} {reveal(text[:160])}",
                "code",
                "danger" if at == line else "muted",
            )
            for at, text in lines
        ]
        for label in labels:
            label.setMinimumWidth(1)
        yield Card(*labels, spacing=3)


def budget_line(budget: BudgetUse) -> QWidget:
    is_over = budget.used > budget.limit
    text = f"{budget.name}: {budget.used:,} of {budget.limit:,} {budget.unit}"
    if budget.unit == "tokens":
        text += f" ({in_words(budget.used)})"
    label = ElidedLabel(text + ", over budget" * is_over, "small", "warning" if is_over else "muted")
    return boxed(row(label, _Bar(min(budget.used / budget.limit, 1), "warning" if is_over else "primary"), STRETCH))


class _Bar(QWidget):
    def __init__(self, share: float, tone: str) -> None:
        super().__init__()
        self._share, self._tone = share, tone
        self.setFixedSize(160, 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for tone, share in (("border", 1.0), (self._tone, self._share)):
                painter.setBrush(color(tone))
                painter.drawRoundedRect(QRectF(0, 0, self.width() * share, self.height()), 3, 3)
