"""What it takes for a model to read some conversations, and a cap when that is more than one call."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from studio.learning.conversation_reading import reading_cost
from studio.learning.triggers import ConversationPiece
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, boxed, column, row
from studio.ui.widgets.token_cap import TokenCapBox


class ReadingCost(QWidget):
    def __init__(self, token_budget: int) -> None:
        super().__init__()
        self._token_budget = token_budget
        self._words, self._box = Label(role="small", tone="muted", wrap=True), TokenCapBox()
        unit = Label("tokens. What does not fit waits under Unfinished.", "small", "muted")
        self._limit = boxed(row(Label("Use at most", tone="muted"), self._box, unit, STRETCH))
        self.setLayout(column(self._words, self._limit))
        self.hide()

    @property
    def cap(self) -> int:
        self._box.interpretText()
        return self._box.value() if self._limit.isVisible() else 0

    def show_pieces(self, pieces: Sequence[ConversationPiece]) -> None:
        self._words.setText(f"The model reads the conversation itself. {reading_cost(pieces, self._token_budget)}")
        self._limit.setVisible(len(pieces) > 1)
        self.setVisible(bool(pieces))
