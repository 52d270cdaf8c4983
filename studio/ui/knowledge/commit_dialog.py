"""My edits before they become one commit: its subject, and every decision in it."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from studio.checks.finding import brief
from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.entry_labels import group_label, plain_title
from studio.knowledge.markdown_spans import title_of
from studio.knowledge.memory_index import follows_its_note
from studio.review import Receipt
from studio.review.commit_message import default_message, styled
from studio.review.edits_summary import is_merge, removes_a_lesson
from studio.review.my_edits import EditsReview, MyEdits
from studio.review.preview import ChangeView
from studio.review.verdicts import Ruling
from studio.ui.commit_report import report_commit
from studio.ui.saving_dialog import SavingDialog
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Strip
from studio.ui.widgets.change_card import ChangeCard
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import ScrollPage, form
from studio.wording import counted
from studio.workspace.pending_marks import is_marking, pending_mark
from studio.workspace.records import MY_EDITS

_MOST_CARDS = 30


def review_and_commit(shell: Shell) -> None:
    workspace = shell.session.workspace

    def read() -> tuple[EditsReview, str]:
        edits, snapshot = MyEdits(workspace), workspace.snapshot()
        if (proposal := edits.view(snapshot).proposal) is None:
            raise StudioError("Nothing has been decided yet.")
        review = edits.review(proposal, snapshot)
        standing = tuple(view.change for view in review.own if view.verdict.state != "rejected") or proposal.changes
        record = Ruling.approving(proposal.model_copy(update={"changes": standing})).record()
        return review, styled(workspace, default_message([record]))

    # As a write, it waits for the decisions that are still being stored.
    shell.session.write(
        "Reading your edits", lambda _: read(), lambda r: _CommitDialog(shell, *r).open(), refresh=False
    )


class _CommitDialog(SavingDialog):
    def __init__(self, shell: Shell, review: EditsReview, message: str) -> None:
        about = "All of your edits are saved to the history as one step, which can be undone."
        super().__init__(shell, "Review and commit", about, "Commit", width=860, height=620)
        self._review = review
        subject, _, self._details = message.partition("\n")
        self._subject = QLineEdit(subject)
        self.body.addLayout(form(("Subject", self._subject)))
        self.body.addWidget(ScrollPage(*self._sections(), margins=0))
        self.button.setEnabled(not any(view.conflict or view.blocked for view in review.views))
        self.footer.insertWidget(0, Button("See every change in the Inbox", self._open_inbox, kind="link"))
        self._subject.setFocus()

    def submit(self) -> None:
        message = self._subject.text().strip() + "\n" + self._details if self._subject.text().strip() else None
        self.save(partial(MyEdits(self.workspace).commit, self._review, message), partial(_tell, self.shell))

    def _open_inbox(self, change_id: str = "") -> None:
        self.reject()
        self.shell.go("inbox", Place(proposal=MY_EDITS, change=change_id))

    def _sections(self) -> Iterator[QWidget]:
        review = self._review
        own = [view for view in review.own if view.verdict.state != "rejected"]
        own = [view for view in own if not (is_marking(view.change) and is_merge(view.change))]
        own = [view for view in own if not (view.change.action == "remove" and follows_its_note(view.change))]
        for view in (view for view in review.views if view.conflict or view.blocked):
            cause = view.conflict.message if view.conflict else next(n.message for n in view.notices if n.blocks)
            settle = ("Settle it in the Inbox", partial(self._open_inbox, view.change.id))
            yield Strip(f"{_title(view.change)}: {cause}", "danger", settle)
        gone = [view for view in own if removes_a_lesson(view.change)]
        listed = {
            "Removed": [view for view in gone if not is_merge(view.change)],
            "Merged into others": [view for view in gone if is_merge(view.change)],
            "Moved": [view for view in own if view.change.action == "move"],
            "Still true": [view for view in own if is_marking(view.change)],
        }
        for heading, views in listed.items():
            if lines := [_line(view) for view in views]:
                body = Label("\n".join(lines), "small", wrap=True)
                yield Card(Label(f"{heading}: {counted(len(lines), 'lesson')}", "strong"), body)
        in_lists = {view.change.id for views in listed.values() for view in views}
        yield from _cards([view for view in own if view.change.id not in in_lists])
        if review.taken_along:
            text = "Your edits rest on this, which was written outside the studio. It is committed with them."
            yield Strip(text, "accent")
            yield from _cards(review.taken_along)


def _tell(shell: Shell, receipt: Receipt) -> None:
    if receipt.commit:
        report_commit(shell, "Committed your edits.", receipt)


def _title(change: Change) -> str:
    mark = pending_mark(change)
    title = mark.title if mark else change.path if change.on_file else title_of(change.before or change.after or "")
    return brief(plain_title(title))


def _line(view: ChangeView) -> str:
    change = view.change
    place = " › ".join(filter(None, (change.destination, group_label(change.destination, change.group))))
    note = f"to {place}" if change.action == "move" else "" if is_marking(change) else change.reasoning
    return f"{_title(change)} — {brief(note, 160)}" if note else _title(change)


def _cards(views: Sequence[ChangeView]) -> Iterator[QWidget]:
    for view in views[:_MOST_CARDS]:
        card = ChangeCard()
        card.show_change(view.change, view.where, view.context)
        for notice in view.notices:
            card.body.addWidget(Strip(notice.message, "danger" if notice.blocks else "warning"))
        yield card
    if len(views) > _MOST_CARDS:
        yield Label(f"The Inbox shows {counted(len(views) - _MOST_CARDS, 'more change')}.", tone="muted")
