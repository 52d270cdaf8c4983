"""A scrolling column of any number of past changes, under a head that scrolls with it."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from studio.history import Difference, Event
from studio.ui.history.event_card import EventCard
from studio.ui.shell import Shell
from studio.ui.widgets.card_column import CardColumn
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import boxed, column


class Told(NamedTuple):
    difference: Difference
    event: Event | None = None
    agent: str = ""
    undoable: bool = False
    under_its_commit: bool = False  # The page names the commit already.


class EventColumn(CardColumn[EventCard]):
    def __init__(self, shell: Shell, head: QWidget) -> None:
        self.told: Sequence[Told] = ()
        self._closing_words = Label(tone="muted", wrap=True)
        tail = boxed(column(self._closing_words, margins=(0, 0, 0, 12)))
        super().__init__(lambda: EventCard(shell), self._fill_card, head, tail, later=shell.session.later)
        self.setAccessibleName("Changes")

    def show_told(self, told: Sequence[Told], closing_words: str = "", *, keep_scroll: bool = False) -> None:
        self.told = told
        self._closing_words.setText(closing_words)
        self.set_count(len(told), keep_scroll=keep_scroll)

    def _fill_card(self, card: EventCard, index: int) -> None:
        told = self.told[index]
        card.show_difference(told.difference, told.event, told.agent, undoable=told.undoable)
        if told.under_its_commit:
            card.leave_out_commit()
