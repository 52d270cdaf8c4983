"""A change with its verdict buttons, its warnings, and the editor that opens in place."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QShortcut, QTextCursor
from PySide6.QtWidgets import QLineEdit, QWidget

from studio.ui.inbox.change_commands import Reviewer
from studio.ui.inbox.change_list import CardItem, Remark
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Hairline, Strip
from studio.ui.widgets.change_card import ChangeCard
from studio.ui.widgets.labels import Chip, ElidedLabel, Label
from studio.ui.widgets.layout import boxed, column, row
from studio.ui.widgets.menus import PopupMenu, add_item
from studio.ui.widgets.text_editor import TextEditor
from studio.ui.wording import texts_of

_ROOM_FOR_ICONS = 640
_LONG_TEXT = 900  # Characters, with a line end counted as half a line.


class ReviewCard(ChangeCard):
    def __init__(self, reviewer: Reviewer) -> None:
        super().__init__()
        self.index = 0
        self._reviewer = reviewer
        self._shown: object = None
        self._edited = Chip("Edited", "accent")
        self._approve = Button("Approve", lambda: reviewer.approve(self.index), icon="check", key="A")
        self._edit = Button("Edit", lambda: reviewer.edit(self.index), icon="pencil", key="E")
        self._reject = Button("Reject", lambda: reviewer.reject_and_ask(self.index), icon="x", key="R")
        self._verdict = Button("", lambda: reviewer.clear(self.index), tip="Take this verdict back (U)")
        self._more = Button(on_click=self._open_menu, icon="ellipsis", kind="quiet", tip="More")
        for widget in (self._edited, self._approve, self._edit, self._reject, self._verdict, self._more):
            self.buttons.addWidget(widget)
        self.header.setContentsMargins(12, 8, 8, 8)
        self._notices: list[Strip] = []
        self._remarks = column(spacing=1)
        self._remarks_box = boxed(self._remarks)
        self.body.addWidget(self._remarks_box)
        # Most cards never need these two.
        self._editor: _Editor | None = None
        self._reason: _Reason | None = None
        for swallower in (self.diff.viewport(), self.why):
            swallower.installEventFilter(self)

    def show_item(self, index: int, item: CardItem) -> None:
        self.index = index
        change, state = item.change, item.verdict.state
        before, after = texts_of(change)
        after = (item.verdict.draft or "") if item.editing else after
        if (shown := (change, item.where, item.context, (before, after))) != self._shown:
            self._shown = shown
            self.show_change(*shown)
            self._place_remarks(max(texts_of(change), key=len))
        self._edited.setVisible(item.verdict.amended is not None)
        self._approve.setVisible(not state and not item.editing)
        self._edit.setVisible(not state and not item.editing and item.editable)
        self._reject.setVisible(not state and not item.editing)
        self._verdict.setVisible(bool(state))
        if state:
            self._verdict.setText(state.capitalize())
            approved = state == "approved"
            self._verdict.restyle(kind="success" if approved else "danger", icon="check" if approved else "x")
        self._show_remarks(item.remarks)
        self._show_editor(item)
        self._show_reason(item)

    def focus_field(self) -> None:
        if self._editor and not self._editor.isHidden():
            self._editor.field.setFocus()
            self._editor.field.moveCursor(QTextCursor.MoveOperation.End)
        elif self._reason and not self._reason.isHidden():
            self._reason.field.setFocus()

    def _place_remarks(self, text: str) -> None:
        """Below a long text, a warning would be out of sight when the change is approved."""
        above = len(text) + 40 * text.count("\n") > _LONG_TEXT
        if above != (self.body.indexOf(self._remarks_box) < self.body.indexOf(self.diff)):
            self.body.removeWidget(self._remarks_box)
            place = self.body.indexOf(self.diff if above else self._bottom) + (not above)
            self.body.insertWidget(place, self._remarks_box)

    def _show_remarks(self, remarks: Sequence[Remark]) -> None:
        self._remarks_box.setVisible(bool(remarks))
        while len(self._notices) < len(remarks):
            self._notices.append(Strip())
            self._remarks.addWidget(self._notices[-1])
        for place, notice in enumerate(self._notices):
            if place < len(remarks):
                notice.show_notice(remarks[place].text, remarks[place].tone, *remarks[place].links)
            notice.setVisible(place < len(remarks))

    def _show_editor(self, item: CardItem) -> None:
        if item.editing and not self._editor:
            self._editor = _Editor(self, self._reviewer)
            self.body.insertWidget(self.body.indexOf(self.diff) + 1, self._editor)
        if self._editor:
            if item.editing:
                self._editor.show_draft(item.verdict.draft or "")
            self._editor.setVisible(item.editing)

    def _show_reason(self, item: CardItem) -> None:
        rejected = item.verdict.state == "rejected"
        if rejected and not self._reason:
            self._reason = _Reason(self, self._reviewer)
            self.body.addWidget(self._reason)
        if self._reason:
            if self._reason.field.text() != item.verdict.reason:
                self._reason.field.setText(item.verdict.reason)
            self._reason.setVisible(rejected)

    def _open_menu(self) -> None:
        self._reviewer.point_at(self.index)
        menu = PopupMenu(self)
        for text, act in self._reviewer.more_for(self.index):
            add_item(menu, text, act)
        corner = self._more.mapToGlobal(self._more.rect().bottomRight())
        corner.setX(corner.x() - menu.sizeHint().width())
        menu.popup(corner)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow card the icons give way to the change's place."""
        super().resizeEvent(event)
        for button, icon in ((self._approve, "check"), (self._edit, "pencil"), (self._reject, "x")):
            button.restyle(icon=icon if self.width() >= _ROOM_FOR_ICONS else "")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._reviewer.point_at(self.index)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self._reviewer.point_at(self.index)
        return False


class _Editor(QWidget):
    def __init__(self, card: ReviewCard, reviewer: Reviewer) -> None:
        super().__init__()
        self._card, self._reviewer = card, reviewer
        self._filling = False
        self.field = TextEditor("Your wording")
        self.field.textChanged.connect(self._typed)
        self.field.installEventFilter(self)
        hint = ElidedLabel("Kept until you approve or cancel", "small", "muted")
        cancel = Button("Cancel", lambda: reviewer.cancel_edit(card.index), key="Esc")
        save = Button("Approve my wording", lambda: reviewer.approve(card.index), kind="primary", key="Ctrl+Return")
        inside = column(self.field, row(hint, cancel, save, grow=hint), margins=12)
        self.setLayout(column(Hairline(), inside, spacing=0))

    def show_draft(self, text: str) -> None:
        if self.field.text() != text:
            self._filling = True
            self.field.set_text(text)
            self._filling = False
        lines = sum(len(line) // 90 + 1 for line in text.split("\n")[:16])
        self.field.setFixedHeight(min(max(lines + 1, 3), 14) * self.field.fontMetrics().lineSpacing() + 20)

    def _typed(self) -> None:
        if not self._filling:
            self._reviewer.note_draft(self._card.index, self.field.text())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Here Ctrl+Enter ends the edit, rather than committing."""
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        saves = enter and bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        if not saves and event.key() != Qt.Key.Key_Escape:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            (self._reviewer.approve if saves else self._reviewer.cancel_edit)(self._card.index)
        return True


class _Reason(QWidget):
    def __init__(self, card: ReviewCard, reviewer: Reviewer) -> None:
        super().__init__()
        self.field = QLineEdit(placeholderText="Optional. Later suggestions take it into account.")
        self.field.setAccessibleName("Reason for rejecting")
        self.field.textEdited.connect(lambda text: reviewer.note_reason(card.index, text))
        self.field.returnPressed.connect(reviewer.move_on)
        QShortcut(Qt.Key.Key_Escape, self.field, reviewer.stop_typing, context=Qt.ShortcutContext.WidgetShortcut)
        line = row(Label("Why not", "strong"), self.field, margins=(12, 7, 12, 7))
        self.setLayout(column(Hairline(), line, spacing=0))
