"""Dialogs about one change: its near twin, the three texts of its conflict, and another place for it."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from studio.actions.placing import involves_a_note, places_for, refile
from studio.knowledge.change import Change
from studio.knowledge.word_diff import merged
from studio.learning.lesson_changes import relocated
from studio.review import ChangeView
from studio.review.conflicts import refitted
from studio.ui.inbox import verdicts
from studio.ui.inbox.state import InboxState
from studio.ui.widgets.cards import Card, Hairline
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.diff_view import DiffView
from studio.ui.widgets.drop_downs import AgentBox
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, ScrollPage, row
from studio.ui.widgets.place_picker import PlacePicker
from studio.ui.widgets.text_editor import TextEditor
from studio.ui.wording import is_code
from studio.workspace.records import Proposal


def _captions(left: str, right: str) -> QHBoxLayout:
    labels = [Label(text, "caption", "muted") for text in (left, right)]
    captions = row(*labels, spacing=0, margins=(0, 8, 0, 8))
    for place, label in enumerate(labels):
        label.setIndent(28)
        captions.setStretch(place, 1)
    return captions


def _pair(left: str, right: str, before: str, after: str, *, code: bool, even: bool = False) -> Card:
    diff = DiffView(before, after, max_height=260, code=code, even=even)
    diff.setAccessibleName(right)
    return Card(_captions(left, right), Hairline(), diff, margins=0, spacing=0)


def show_comparison(parent: QWidget, message: str, match: str, change: Change) -> None:
    dialog = Dialog(parent, "Compare", message, width=860, close="Close")
    text = change.after or change.before or ""
    dialog.body.addWidget(_pair("What it resembles", "This change", match, text, code=is_code(change), even=True))
    dialog.open()


class ConflictDialog(Dialog):
    def __init__(self, parent: QWidget, state: InboxState, proposal: Proposal, view: ChangeView) -> None:
        assert view.conflict
        super().__init__(parent, "This no longer fits", view.conflict.message, width=920, height=760)
        self._state, self._proposal, self._view, self._conflict = state, proposal, view, view.conflict
        change, was, code = view.change, "When it was proposed", is_code(view.change)
        page = ScrollPage(margins=0, spacing=10)
        if change.before is not None or view.conflict.current is not None:
            page.body.addWidget(_pair(was, "Now", change.before or "", view.conflict.current or "", code=code))
        page.body.addWidget(_pair(was, "Proposed", change.before or "", change.after or "", code=code))
        self.body.addWidget(page, 1)
        self._text: TextEditor | None = None
        if change.after is not None and change.action != "rename":
            now = view.conflict.current
            both = merged(change.before, now, change.after) if change.before and now else None
            self._text = TextEditor("Final wording", both or change.after, lines=7)
            hint = "It holds both changes. Check that they agree." if both else "It starts as what was proposed."
            caption = row(Label("Final wording", "strong"), Label(hint, "small", "muted"), STRETCH)
            self.body.addLayout(caption)
            self.body.addWidget(self._text)
        self.add_button("Keep what is there now", self._keep, kind="default")
        self.add_button("Approve this wording" if self._text else "Approve anyway", self._refit)

    def _keep(self) -> None:
        verdicts.reject(self._state, self._proposal, [self._view.proposed])
        self.accept()

    def _refit(self) -> None:
        text = self._text.text() if self._text else None
        if text is not None and not text.strip():
            self.show_error("Type the wording that should stand.")
            return
        snapshot, change, conflict = self._state.session.snapshot, self._view.change, self._conflict
        self._state.session.read(
            "inbox.resolve", lambda _: refitted(snapshot, change, conflict, text), self._approve, self.show_error
        )

    def _approve(self, fitted: Change) -> None:
        self._state.amend(self._proposal, [self._view.proposed], amended=fitted, draft=None)
        verdicts.approve(self._state, self._proposal, [self._view.proposed])
        self.accept()


class PlaceDialog(Dialog):
    def __init__(self, parent: QWidget, state: InboxState, proposal: Proposal, proposed: Change) -> None:
        super().__init__(parent, "Where should this lesson go?", width=500)
        self._state, self._proposal, self._proposed = state, proposal, proposed
        self._change = change = state.final(proposal, proposed)
        self._snapshot = snapshot = state.session.snapshot
        owner = snapshot.owner(change.path)
        self._picker = PlacePicker(
            state.session,
            AgentBox(snapshot.agents, owner.id if owner else ""),
            lambda agent: places_for(snapshot, agent, proposal, change),
            (change.path, change.group),
        )
        self._picker.add_to(self, self.add_button("Put it there", self._place))

    def _place(self) -> None:
        snapshot, change, place = self._snapshot, self._change, self._picker.place
        session = self._state.session
        if involves_a_note(change, place):
            rewrite = partial(refile, session.workspace, self._proposal.id, change, place)
            session.write("Moving it", lambda _: rewrite(), lambda _: self.accept(), self.show_error, owner=self)
        else:
            session.read("inbox.place", lambda _: relocated(snapshot, change, place), self._keep, self.show_error)

    def _keep(self, moved: Change) -> None:
        self._state.amend(self._proposal, [self._proposed], amended=moved)
        self.accept()
