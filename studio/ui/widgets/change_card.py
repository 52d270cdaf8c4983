"""One change as a reviewer reads it: what kind, where, the diff, and why."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy

from studio.knowledge.change import Change
from studio.ui.widgets.cards import Card, Hairline, Strip
from studio.ui.widgets.diff_view import DiffView
from studio.ui.widgets.labels import Chip, ElidedLabel, Label
from studio.ui.widgets.layout import boxed, column, row
from studio.ui.wording import action_name, is_code, texts_of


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
    """Put buttons in `buttons`, at the top right, and notices at the end of `body`."""

    def __init__(
        self, action: str = "", where: Sequence[str] = (), before: str = "", after: str = "", why: str = ""
    ) -> None:
        """What is no `Change`, such as a log's record, is given here as texts."""
        self._heading = ChangeHeading()
        self.why = Label(wrap=True)
        self.diff = DiffView()
        self.buttons = row()
        self.header = row(self._heading, self.buttons, margins=(12, 8, 12, 8), grow=self._heading)
        caption = Label("Why", "strong")
        reason = row(caption, self.why, spacing=7, margins=(12, 9, 12, 9), grow=self.why)
        reason.setAlignment(caption, Qt.AlignmentFlag.AlignTop)
        self._bottom = boxed(column(Hairline(), reason, spacing=0))
        super().__init__(self.header, Hairline(), self.diff, self._bottom, margins=0, spacing=0)
        self._show(action, where, before, after, why)

    def show_change(
        self, change: Change, where: Sequence[str], context: str = "", texts: tuple[str, str] | None = None
    ) -> None:
        """`texts` stand in for the change's own before and after."""
        self.diff.set_code(is_code(change))
        self._show(action_name(change), where, *(texts or texts_of(change)), change.reasoning, context)

    def _show(self, action: str, where: Sequence[str], before: str, after: str, why: str, context: str = "") -> None:
        self._heading.show_place(action, where)
        self.diff.set_texts(before, after, context=context)
        self.why.setText(why)
        self._bottom.setVisible(bool(why))
        self.setAccessibleName(" ".join((action.capitalize(), " › ".join(where))))


class DecidedCard(ChangeCard):
    """With a strip that tells what became of the change."""

    def __init__(self) -> None:
        super().__init__()
        self.story = Strip()
        self.body.addWidget(self.story)
