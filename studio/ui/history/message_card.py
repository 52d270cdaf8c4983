"""What a commit's author wrote below its subject."""

from studio.text.invisible import reveal
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, row

_MOST_LINES = 6


class MessageCard(Card):
    def __init__(self) -> None:
        self._whole = self._opening = ""
        self._text = Label(wrap=True)
        name = "Show or hide the message"
        self._toggle = Button(
            "Show all", lambda: self._unfold(self._text.text() != self._whole), kind="link", name=name
        )
        super().__init__(row(Label("The author's message", "strong"), STRETCH, self._toggle), self._text, spacing=4)
        self.hide()

    def show_message(self, text: str, *, folded: bool) -> None:
        """A long one shows its opening, so that the changes below it stay in view. A `folded` one shows nothing."""
        if reveal(text) != self._whole:
            self._whole = reveal(text)
            lines = self._whole.split("\n")
            opening = "\n".join(lines[:_MOST_LINES]).rstrip() + " …" * bool(lines[_MOST_LINES:])
            self._opening = "" if folded else opening
            self._toggle.setVisible(self._opening != self._whole)
            self._unfold(False)
        self.setVisible(bool(text))

    def _unfold(self, shown: bool) -> None:
        self._text.setText(self._whole if shown else self._opening)
        self._text.setVisible(bool(self._text.text()))
        self._toggle.setText("Show less" if shown else "Show all")
