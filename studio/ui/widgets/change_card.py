"""One change as a reviewer reads it: what kind, where, the diff, and why."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from studio.knowledge.word_diff import DiffRow
from studio.ui.widgets.cards import Card, Hairline
from studio.ui.widgets.diff_view import DiffView
from studio.ui.widgets.labels import Chip, ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, boxed, column, row


class ChangeHeading(QHBoxLayout):
    """The kind of a change and its place. When room is short the end gives way, so the document stays readable."""

    def __init__(self) -> None:
        super().__init__()
        self._action = Chip()
        self._place = ElidedLabel(role="strong")
        self._within = ElidedLabel(tone="muted")
        self._within.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setSpacing(8)
        for widget in (self._action, self._place, self._within):
            self.addWidget(widget, int(widget is self._within))

    def show_place(self, action: str, where: Sequence[str]) -> None:
        """`where` runs from the file inwards, such as ("Tools", "Search tips")."""
        self._action.setText(action.capitalize())
        self._action.setVisible(bool(action))
        self._place.setText(where[0] if where else "")
        self._within.setText(" ".join(f"› {part}" for part in where[1:] if part))


class ChangeCard(Card):
    """Put buttons in `buttons` (top right) or `footer` (beside Why), and notices at the end of `body`."""

    def __init__(
        self,
        action: str = "",
        where: Sequence[str] = (),
        before: str = "",
        after: str = "",
        why: str = "",
        *,
        context: str = "",
    ) -> None:
        self._heading = ChangeHeading()
        self._why_caption = Label("Why", "strong")
        self.why = Label(wrap=True)
        self.diff = DiffView()
        self.buttons = row()
        self.footer = row()
        self.header = row(self._heading, self.buttons, margins=(12, 8, 12, 8), grow=self._heading)
        reason = row(self._why_caption, self.why, spacing=7, grow=self.why)
        reason.setAlignment(self._why_caption, Qt.AlignmentFlag.AlignTop)
        self._reason_row = row(column(STRETCH, reason, STRETCH, spacing=0), self.footer, margins=(12, 9, 12, 9))
        self._reason_row.setStretch(0, 1)
        self._bottom = boxed(column(Hairline(), self._reason_row, spacing=0))
        super().__init__(self.header, Hairline(), self.diff, self._bottom, margins=0, spacing=0)
        self.show_change(action, where, before, after, why, context=context)

    def show_change(
        self,
        action: str,
        where: Sequence[str],
        before: str,
        after: str,
        why: str = "",
        *,
        context: str = "",
        rows: Sequence[DiffRow] | None = None,
    ) -> None:
        self._heading.show_place(action, where)
        self.diff.set_texts(before, after, context=context, rows=rows)
        self.why.setText(why)
        self._why_caption.setVisible(bool(why))
        self._bottom.setVisible(bool(why) or self.footer.count() > 0)
        self.setAccessibleName(" ".join((action.capitalize(), " › ".join(where))))

    def add_button(self, button: QWidget, *, beside_why: bool = False) -> None:
        (self.footer if beside_why else self.buttons).addWidget(button)
        if beside_why:
            self._bottom.show()
