"""What stands beside the table: the selected lesson, and the evidence for and against it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.actions.lesson_table import LessonRow
from studio.checks.code_evidence import CodeEvidence
from studio.knowledge.lesson import read_lesson
from studio.knowledge.paths import label_of
from studio.text.invisible import reveal
from studio.ui.code_cards import CodeCards, path_link
from studio.ui.curate.columns import outcome_tone
from studio.ui.curate.dialogs import point_at
from studio.ui.curate.state import TableState
from studio.ui.knowledge.nodes import entry_label
from studio.ui.knowledge.row_body import readable_markdown
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Strip
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, ScrollPage, boxed, clear, column, laid_out_once, row
from studio.ui.widgets.markdown import MarkdownView
from studio.ui.wording import day_in_words
from studio.wording import counted

_MOST_LINKS = 4
_OUTCOMES = {
    "Still true": "You marked this as still true.",
    "Edited": "You reworded this.",
    "New path": "You pointed this to another file.",
    "Merge": "This takes the place of lessons like it.",
    "Remove": "This will be removed.",
    "New": "This is new here.",
    "Moved": "This moves to {path}.",
    "On demand": "This moves to {path}, and is loaded only when needed.",
}


def lesson_markdown(text: str, *, is_code: bool = False) -> str:
    """Without the heading and fields, which stand around it."""
    return f"~~~~~~\n{text}\n~~~~~~" if is_code else readable_markdown(read_lesson(text).body or text)


class EvidencePane(ScrollPage):
    def __init__(self, state: TableState) -> None:
        self._state = state
        self._shown: object = None
        self._row: LessonRow | None = None
        self._where, self._title = ElidedLabel(role="small", tone="muted"), Label(role="heading", wrap=True)
        self._outcome, self._text = Strip(), MarkdownView(name="Lesson")
        self._links, self._facts = column(spacing=0), column(spacing=10)
        self._more = Button("Read all of it", self.read_on, key="Space", kind="link")
        self._is_whole, more = False, row(self._more, STRETCH)
        self._cards_height = 0
        self._facts_box = boxed(self._facts)
        self.code = CodeCards(state.shell)
        heading, lesson = column(self._where, self._title, spacing=3), Card(self._text, more, self._links, spacing=2)
        items = (heading, self._outcome, lesson, self._facts_box, self.code)
        self._content = boxed(column(*items, spacing=10))
        super().__init__(self._content, margins=(16, 14, 16, 10))
        self._content.hide()
        self.code.arrived.connect(self._show_code)
        self._text.document().documentLayout().documentSizeChanged.connect(self._fit_text)

    def read_on(self) -> None:
        """First the rest of a long lesson, then page after page, and from the end back to the top."""
        bar = self.verticalScrollBar()
        if self._more.isVisible():
            self._is_whole = True
            self._fit_text()
        else:
            bar.setValue(bar.value() + bar.pageStep() * 4 // 5 if bar.value() < bar.maximum() else 0)

    def _fit_text(self) -> None:
        """A long lesson is cut short, or it would push its evidence out of sight."""
        room = max(self.height() * 2 // 5 - self._cards_height, self.height() // 5)
        height = self._text.sizeHint().height()
        is_cut = not self._is_whole and height > room + 40
        self._text.setFixedHeight(room if is_cut else height)
        self._more.setVisible(is_cut)

    def show_row(self, lesson: LessonRow | None, selected: int) -> None:
        facts = self._state.facts_of(lesson) if lesson else []
        shown = (lesson, selected, facts, self._state.session.snapshot.revision)
        if shown == self._shown:
            return
        is_another = lesson is None or self._row is None or lesson.entry != self._row.entry
        self._shown, self._row = shown, lesson
        if lesson:
            with laid_out_once(self._content):
                if is_another:
                    self._is_whole = False
                    clear(self._links)
                    self.verticalScrollBar().setValue(0)
                self._show_lesson(lesson, selected)
                self._show_cards([card for facet, fact in facts if (card := facet.card(self._state, lesson, fact))])
        self.code.show_for(lesson.entry if lesson else None)
        self._content.setVisible(lesson is not None)

    def _show_lesson(self, lesson: LessonRow, selected: int) -> None:
        entry, info = lesson.latest, self._state.edited.snapshot.info(lesson.entry.path)
        added = read_lesson(entry.text).added_on
        parts = [f"{selected:,} lessons selected"] if selected > 1 else []
        parts += [
            info.label if info else label_of(entry.path),
            "always loaded" if lesson.loaded else "not always loaded",
        ]
        self._where.setText(" · ".join([*parts, *([f"added {day_in_words(added)}"] if added else [])]))
        self._title.setText(reveal(entry_label(entry)))
        self._title.setVisible(entry.kind not in ("bullet", "item", "paragraph"))
        self._text.set_markdown(lesson_markdown(entry.text, is_code=entry.literal))
        self._outcome.setVisible(bool(lesson.outcome))
        if lesson.outcome:
            has_reason = lesson.outcome != "On demand"
            reason = next((change.reasoning for change in lesson.changes if change.target and has_reason), "")
            said = "" if lesson.outcome == "Merge" and reason else _OUTCOMES[lesson.outcome].format(path=entry.path)
            take_back = ("Take back", partial(self._state.decide, lambda curating: curating.take_back([lesson.key])))
            self._outcome.show_notice(f"{said} {reason}".strip(), outcome_tone(lesson), take_back, icon="check")

    def _show_cards(self, cards: Sequence[QWidget]) -> None:
        clear(self._facts)
        for card in cards:
            self._facts.addWidget(card)
        self._facts_box.setVisible(bool(cards))
        self._cards_height = sum(max(card.heightForWidth(self._content.width()), 0) for card in cards)
        self._fit_text()

    def _show_code(self, evidence: CodeEvidence) -> None:
        shell, lesson = self._state.shell, self._row
        clear(self._links)
        # A file that has a card below opens from there.
        files = [cited for cited in evidence.files if all(cited.path != each.path for each in evidence.excerpts)]
        for cited in sorted(files, key=lambda cited: bool(cited.path))[:_MOST_LINKS]:
            if cited.path:
                self._links.addLayout(row(path_link(shell, cited.path, cited.line), STRETCH))
            elif lesson:
                point = Button("Point to a file…", partial(point_at, self._state, [lesson]), kind="link")
                self._links.addLayout(row(ElidedLabel(f"Gone: {cited.written}", tone="warning"), STRETCH, point))
        if (rest := len(files) - _MOST_LINKS) > 0:
            self._links.addWidget(Label(f"and {counted(rest, 'more file')}", tone="muted"))
