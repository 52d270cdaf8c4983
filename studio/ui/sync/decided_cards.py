"""The cards that show a reviewer's recorded verdicts."""

from collections.abc import Iterable, Mapping

from PySide6.QtWidgets import QBoxLayout, QWidget

from studio.actions.sharing import Decided
from studio.knowledge.change import Change
from studio.review.preview import where_of
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.change_card import ChangeCard
from studio.ui.widgets.labels import Chip
from studio.wording import counted
from studio.workspace import Snapshot
from studio.workspace.records import DecidedChange

Places = dict[Change, tuple[str, ...]]
_AT_ONCE = 20
_VERDICTS = {"approved": "Approved", "edited": "Edited and approved", "rejected": "Rejected"}


def places_of(snapshot: Snapshot, found: Iterable[Decided]) -> Places:
    """For a worker."""
    return {each.change: where_of(snapshot, each.change) for one in found for each in one.changes}


def add_cards(layout: QBoxLayout, decided: Decided, places: Places, start: int = 0) -> None:
    end = start + _AT_ONCE
    for each in decided.changes[start:end]:
        layout.addWidget(_card(each, places[each.change], decided.overruled))
    if rest := decided.changes[end:]:

        def show_more() -> None:
            more.hide()
            add_cards(layout, decided, places, end)

        more = Button(f"Show {counted(len(rest), 'more change')}", show_more)
        layout.addWidget(more)


def _card(each: DecidedChange, where: tuple[str, ...], overruled: Mapping[str, str]) -> QWidget:
    change, verdict = each.change, _VERDICTS[each.verdict]
    card = ChangeCard()
    card.show_change(change, where)
    if each.repeat_of:
        card.buttons.addWidget(Chip("Repeat", "neutral"))
    elif change.id in overruled:
        card.buttons.addWidget(Chip(f"{verdict}, then overruled", "warning"))
    else:
        card.buttons.addWidget(Chip(verdict, "danger" if each.verdict == "rejected" else "success"))
    if each.reason:
        card.body.addWidget(Strip(each.reason, "neutral", icon="message-square"))
    if change.id in overruled:
        card.body.addWidget(Strip(overruled[change.id], "warning", icon="users"))
    return card
