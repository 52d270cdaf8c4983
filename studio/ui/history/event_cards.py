"""Past changes as cards: each one's diff, its reason, who made it, and the way to take it back."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from studio.actions.restoring import undo_event
from studio.history import Difference, Event, Reason
from studio.text.invisible import reveal
from studio.ui.history.event_text import ACTIONS, provenance, when
from studio.ui.history.kind_box import KindBox
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.card_column import CardColumn
from studio.ui.widgets.cards import Card, Hairline
from studio.ui.widgets.change_card import ChangeHeading
from studio.ui.widgets.dialog import show_text
from studio.ui.widgets.diff_view import DiffView
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, boxed, column, row
from studio.ui.wording import is_prose, without_the_known
from studio.wording import counted, shortened
from studio.workspace.records import Proposal

_LONGEST_OPENING = 400


class EventCard(Card):
    """Shows a difference, with the event that explains it where there is one. It can be filled again and again."""

    def __init__(self, shell: Shell, *, titled: bool = True) -> None:
        self._shell = shell
        self._event: Event | None = None
        self._heading = ChangeHeading()
        self._agent = ElidedLabel(role="small", tone="muted")
        heading = row(self._heading, self._agent, margins=(12, 8, 12, 8), grow=self._heading)
        self._header = boxed(column(heading, Hairline(), spacing=0))
        self.diff = DiffView()
        self._route = Label(tone="muted", wrap=True)
        self._route.setContentsMargins(12, 9, 12, 9)
        self._caption, self._why = Label("Why", "strong"), Label(wrap=True)
        self._who = Label(role="small", tone="muted", wrap=True)
        self._undo = Button("Undo this change", self._take_back, icon="rotate-ccw")
        self._restore = Button("Restore", self._take_back, icon="archive-restore")
        self._reason = boxed(row(column(self._caption, STRETCH, spacing=0), self._why, spacing=7, grow=self._why))
        self._whole = Button("Read the whole message", self._show_message, kind="link")
        story = column(STRETCH, self._reason, self._who, row(self._whole, STRETCH), STRETCH, spacing=3)
        bottom = row(story, self._undo, self._restore, margins=(12, 8, 12, 8), spacing=12, grow=story)
        self._footer = boxed(column(Hairline(), bottom, spacing=0))
        super().__init__(self._header, self._route, self.diff, self._footer, margins=0, spacing=0)
        self._header.setVisible(titled)

    def show_difference(self, done: Difference, event: Event | None, agent: str = "", *, undoable: bool = True) -> None:
        self._event = event
        self._heading.show_place("Copy" if done.copied and done.kind == "moved" else ACTIONS[done.kind], done.where)
        self._agent.setText(agent)
        route = _route(done)
        unnamed = route and done.before == done.after and done.label and done.label not in done.where
        self._route.setText(f"“{reveal(done.label)}”\n{route}" if unnamed else route)
        self._route.setVisible(bool(route))
        has_diff = done.part != "link" and bool(done.before or done.after) and not (route and done.before == done.after)
        texts = (done.before, done.after) if has_diff else ("", "")
        self.diff.set_code(done.part == "file" and not is_prose(done.path))
        self.diff.set_texts(*(without_the_known(*texts) if done.part == "entry" else texts))
        self.diff.setVisible(has_diff)
        self.setAccessibleName(f"{done.headline}: {done.label or done.where[0]}")
        self._footer.setVisible(event is not None)
        if event:
            captions = ("Why", "Part of")
            if done.kind == "removed" and event.difference.kind != "removed":
                captions = ("Learned because", "Learned in")
            self._caption.setText(captions[not event.reason.reasoning])
            body = "" if event.reason.reasoning else event.explanation
            opening = shortened(" ".join(body.partition("\n\n")[0].split()), _LONGEST_OPENING) if undoable else ""
            self._why.setText(event.reason.reasoning or f"{event.commit.subject}\n{opening}".strip())
            self._whole.setVisible(bool(body))
            self._reason.show()
            self._who.setText(provenance(event))
            offered = undoable and event.can_be_undone
            self._restore.setVisible(offered and done.kind == "removed")
            self._undo.setVisible(offered and done.kind != "removed")

    def leave_out_commit(self) -> None:
        if self._event and not self._event.reason.reasoning:
            self._reason.hide()
            self._whole.hide()
            bare = "See the author's message above." if self._event.commit.body else "No more was said about why."
            self._who.setText(bare if self._event.reason == Reason() else provenance(self._event))

    def _show_message(self) -> None:
        if event := self._event:
            note = f"{event.commit.author}, {when(event)}"
            show_text(self._shell, "The author's message", reveal(event.commit.message), note)

    def _take_back(self) -> None:
        if event := self._event:
            shell, history = self._shell, self._shell.session.history
            title = "Restoring" if event.difference.kind == "removed" else "Undoing"
            shell.session.write(title, lambda _: undo_event(history, event), partial(offer_review, shell))


def offer_review(shell: Shell, proposal: Proposal) -> None:
    review = ("Review", lambda: shell.go("inbox", Place(proposal=proposal.id)))
    news = f"Added to the Inbox: {shortened(proposal.title, 80)}. Nothing changes until you approve it."
    if proposal.skipped:
        news += f" Later edits are in the way of {counted(len(proposal.skipped), 'step')}."
    shell.banner.success(news, review)


def _route(done: Difference) -> str:
    """For what has no diff to speak for it."""
    if done.part == "link" or (done.kind == "moved" and (done.carried or done.source == done.path)):
        return f"{done.headline}."
    if done.kind == "moved":
        return f"From {done.source}\nto {done.path}"
    return "" if done.before or done.after else f"{done.headline} {done.path}, which is empty."


class EventSection(QWidget):
    """An event under a heading, for a page that already says which entry or document it is about."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._event: Event | None = None
        self._title = ElidedLabel(role="strong")
        self._card = EventCard(shell, titled=False)
        link = Button("Show in History", self._show_commit, kind="link")
        self.setLayout(column(row(self._title, STRETCH, link), self._card, spacing=10, margins=(0, 10, 0, 0)))
        self.hide()

    def show_event(self, event: Event | None) -> None:
        self._event = event
        if event:
            self._title.setText(f"{event.headline} on {when(event)}")
            self._card.show_difference(event.difference, event)
        self.setVisible(event is not None)

    def _show_commit(self) -> None:
        if self._event:
            self._shell.go("history", Place(commit=self._event.commit.id))


class Told(NamedTuple):
    difference: Difference
    event: Event | None = None
    agent: str = ""
    undoable: bool = False
    under_its_commit: bool = False  # The page names the commit already.


class EventColumn(CardColumn[EventCard]):
    def __init__(self, shell: Shell, head: QWidget, kinds: KindBox | None = None) -> None:
        """`kinds` stands somewhere in `head`, and narrows the cards."""
        self.told: Sequence[Told] = ()
        self._all: Sequence[Told] = ()
        self._kinds = kinds
        self._closing_words = Label(tone="muted", wrap=True)
        tail = boxed(column(self._closing_words, margins=(0, 0, 0, 12)))
        super().__init__(lambda: EventCard(shell), self._fill_card, head, tail, later=shell.session.later)
        self.setAccessibleName("Changes")
        if kinds:
            kinds.currentIndexChanged.connect(lambda: self._narrow(keep_scroll=True))

    def show_told(self, told: Sequence[Told], closing_words: str = "", *, keep_scroll: bool = False) -> None:
        self._all = told
        self._closing_words.setText(closing_words)
        if self._kinds:
            self._kinds.offer([each.difference for each in told])
        self._narrow(keep_scroll=keep_scroll)

    def _narrow(self, *, keep_scroll: bool) -> None:
        self.told = [each for each in self._all if not self._kinds or self._kinds.admits(each.difference)]
        self.set_count(len(self.told), keep_scroll=keep_scroll)

    def _fill_card(self, card: EventCard, index: int) -> None:
        told = self.told[index]
        card.show_difference(told.difference, told.event, told.agent, undoable=told.undoable)
        if told.under_its_commit:
            card.leave_out_commit()
