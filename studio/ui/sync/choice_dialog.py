"""Two versions of one thing, side by side, and the choice between them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from studio.sync.choices import Choice, ChoicesNeeded, Side, Version
from studio.sync.overruling import VerdictsOvertaken
from studio.sync.review_branches import ReviewDisagrees
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Hairline, Strip
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.diff_view import DiffView
from studio.ui.widgets.labels import Chip, ElidedLabel, Label, one_line
from studio.ui.widgets.layout import STRETCH, ScrollPage, column, row
from studio.ui.wording import is_prose

_AT_ONCE = 30  # The rest are asked next, since a card takes a few milliseconds to build.
_TALLEST_TEXT = 260
_KINDS = {"entry": "Changed twice", "file": "Changed twice", "decision": "Decided twice", "promotion": "Promoted twice"}
_ABOUT_MERGING = (
    "You and a colleague changed the same thing. Everything else is combined for you, and what you do not "
    "keep stays in the history. Nothing changes until you finish."
)
_ABOUT_VERDICTS = (
    "A colleague decided these while you were reviewing them. Keep yours, and it is committed in place of theirs, or "
    "goes back to the Inbox if it is unfinished. Keep theirs, and what you wrote stays under Rejected and Discarded."
)
_ABOUT_ACCEPTING = (
    "The team has changed the same thing since the reviewer sent this. Everything else is combined for you, and "
    "what you do not keep stays in the history. Nothing changes until you finish."
)
_Captions = tuple[tuple[str, str], tuple[str, str]]
_CAPTIONS = ("Yours", "Keep mine"), ("The team's", "Keep theirs")
_CAPTIONS_ON_ACCEPTING = ("The team's", "Keep the team's"), ("The reviewer's", "Keep the reviewer's")
_REMARKS = {
    "promotion": "What the other version learned is kept in the next draft.",
    "file": "This file cannot be combined lesson by lesson, so the one that you keep is kept whole.",
}


class ChoiceDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        needed: ChoicesNeeded,
        then: Callable[[dict[str, Side]], object],
        finish: str = "Finish sync",
    ) -> None:
        choices, text = needed.choices, _ABOUT_VERDICTS if isinstance(needed, VerdictsOvertaken) else _ABOUT_MERGING
        captions = _CAPTIONS
        if isinstance(needed, ReviewDisagrees):
            text, captions, finish = _ABOUT_ACCEPTING, _CAPTIONS_ON_ACCEPTING, "Accept and send"
        room = sum(130 + min(_guessed_height(choice), _TALLEST_TEXT) + 34 * bool(choice.before) for choice in choices)
        super().__init__(parent, "Choose what to keep", text, width=920, height=min(190 + room, 700))
        self._later = len(choices[_AT_ONCE:])
        self._cards = [_ChoiceCard(choice, captions, self._count) for choice in choices[:_AT_ONCE]]
        self._tally = Label(tone="muted")
        self.body.addWidget(ScrollPage(*self._cards, margins=0))
        self.footer.insertWidget(0, self._tally)
        self._finish = self.add_closing_button(
            finish, lambda: then({card.choice.id: card.side for card in self._cards if card.side})
        )
        self._count()

    def _count(self) -> None:
        chosen = sum(card.side is not None for card in self._cards)
        self._tally.setText(
            f"{chosen} of {len(self._cards)} chosen" + f", and {self._later} to come" * bool(self._later)
        )
        self._finish.setEnabled(chosen == len(self._cards))


def _guessed_height(choice: Choice) -> int:
    return 20 * max(side.text.count("\n") + len(side.text) // 55 + 1 for side in (choice.mine, choice.theirs))


class _ChoiceCard(Card):
    def __init__(self, choice: Choice, captions: _Captions, chosen: Callable[[], None]) -> None:
        self.choice, self._chosen = choice, chosen
        self.side: Side | None = None
        self._buttons: dict[Side, Button] = {}
        place = ElidedLabel(choice.where[0], "strong")
        within = ElidedLabel(" ".join(f"› {part}" for part in choice.where[1:]), tone="muted")
        header = row(Chip(_KINDS[choice.kind], "warning"), place, within, STRETCH, margins=(12, 8, 12, 8))
        header.addStrut(28)
        if choice.can_keep_both:
            header.addWidget(self._button("both", "Keep both"))
        halves = row(spacing=0)
        halves.addLayout(self._half("mine", *captions[0], choice.mine), 1)
        halves.addLayout(self._half("theirs", *captions[1], choice.theirs), 1)
        code = choice.kind == "file" and not is_prose(choice.path)
        texts = DiffView(choice.mine.text, choice.theirs.text, max_height=_TALLEST_TEXT, code=code, even=True)
        texts.setAccessibleName("Yours and the team's")
        super().__init__(header, Hairline(), halves, Hairline(), texts, margins=0, spacing=0)
        if choice.before:
            was = Label(f"Before either change: {one_line(choice.before)}", "small", "muted", wrap=True)
            self.body.addWidget(Hairline())
            self.body.addLayout(row(was, margins=(12, 8, 12, 8)))
        if choice.kind in _REMARKS:
            self.body.addWidget(Strip(_REMARKS[choice.kind], "neutral"))
        self.setAccessibleName(" › ".join(choice.where))

    def _half(self, side: Side, whose: str, verb: str, version: Version) -> QVBoxLayout:
        words = column(Label(whose, "strong"), Label(version.what, "small", "muted", wrap=True), spacing=1)
        return column(row(words, self._button(side, verb), grow=words), STRETCH, margins=(12, 8, 12, 8), spacing=0)

    def _button(self, side: Side, text: str) -> Button:
        self._buttons[side] = Button(text, partial(self._choose, side))
        self._buttons[side].setCheckable(True)
        return self._buttons[side]

    def _choose(self, side: Side) -> None:
        self.side = side
        for each, button in self._buttons.items():
            button.setChecked(each == side)
            button.restyle(icon="check" if each == side else "")
        self._chosen()
