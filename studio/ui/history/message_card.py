"""What a commit's author wrote below its subject."""

from studio.text.invisible import reveal
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, row


class MessageCard(Card):
    def __init__(self) -> None:
        self._text = Label(wrap=True)
        name = "Show or hide the message"
        self._toggle = Button("Hide", lambda: self._unfold(self._text.isHidden()), kind="link", name=name)
        super().__init__(row(Label("The author's message", "strong"), STRETCH, self._toggle), self._text, spacing=4)
        self.hide()

    def show_message(self, text: str, *, folded: bool) -> None:
        if reveal(text) != self._text.text():
            self._text.setText(reveal(text))
            self._unfold(not folded)
        self.setVisible(bool(text))

    def _unfold(self, shown: bool) -> None:
        self._text.setVisible(shown)
        self._toggle.setText("Hide" if shown else "Show")
