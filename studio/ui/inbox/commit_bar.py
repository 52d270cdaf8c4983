"""The bar under a proposal, and what its button does: one commit for every verdict given so far."""

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.change import Conflict
from studio.repository.hooks import HookRefused
from studio.review import Receipt
from studio.review.sources.hook_version import HookVersionWaits
from studio.ui.commit_report import report_commit
from studio.ui.inbox import verdicts
from studio.ui.inbox.state import InboxState
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Link
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, Pane, column, row
from studio.ui.widgets.menus import PopupMenu
from studio.ui.widgets.text_editor import TextEditor
from studio.wording import counted
from studio.workspace.records import MY_EDITS, Proposal, kind_of

_VARIANTS = {
    "inbox.message": "Write what the history says about these changes",
    "inbox.commit_one": "Your decisions on other proposals keep waiting",
    "inbox.stage": "For developers: like git add, it leaves the commit to you",
}
_ABOUT_ELSEWHERE = "One commit takes all your decisions, in every proposal"
_ABOUT_THE_HOOK = (
    "Nothing is committed yet. This project runs a program on every commit, and it made the changes below. "
    "Approve them and commit again."
)
_ABOUT_COMMITTING = "Save your decisions in the history, on this computer. You can undo it afterwards"


class _Counts(Label):
    """Short of room, it takes another line, and never parts a number from its word."""

    def __init__(self, second_line: QWidget) -> None:
        super().__init__(tone="muted")
        self._second_line = second_line
        self._counts: list[str] = []
        self.setAccessibleName("Progress")
        self.setMinimumWidth(1)

    def show_counts(self, counts: list[str]) -> None:
        self._counts = counts
        if any(self.fontMetrics().horizontalAdvance(count) >= self.width() for count in counts):
            counts = [count.replace(" decided in ", " in ") for count in counts]
        lines = counts[:1]
        for count in counts[1:]:
            joined = f"{lines[-1]} · {count}"
            lines[-1:] = [joined] if self.fontMetrics().horizontalAdvance(joined) < self.width() else [lines[-1], count]
        self.setText("\n".join(lines))
        self._second_line.setHidden(len(lines) > 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_counts(self._counts)


class CommitBar(Pane):
    def __init__(self, shell: Shell, state: InboxState) -> None:
        self._shell, self._state = shell, state
        self._proposals: list[Proposal] = []
        self._busy = False
        self._message = ""
        self.saving_edits = False
        """The person came here by saving their edits."""
        self.panels = column(spacing=6)
        self._explanation = ElidedLabel("Commit saves your decisions", "small", "muted")
        self._summary = _Counts(self._explanation)
        self._approve_all = Button("Approve all without warnings", self.approve_all)
        self._commit = Button("Commit", self.commit, kind="primary", key="Ctrl+Return", tip=_ABOUT_COMMITTING)
        self._more = Button(on_click=self._open_menu, icon="chevron-up", kind="quiet", tip="More ways to commit")
        words = column(STRETCH, self._summary, self._explanation, STRETCH, spacing=0)
        line = row(words, self._approve_all, 2, row(self._commit, self._more, spacing=4))
        line.setStretch(0, 1)
        super().__init__(column(self.panels, line, margins=(22, 10, 10, 10)), edge="top")
        state.totals_changed.connect(self._show)

    def show_for(self, proposals: list[Proposal]) -> None:
        self._proposals = proposals
        self._show()

    def _own_edits(self) -> Proposal | None:
        """A person need not approve their own edits one by one, but these never ride along with other verdicts."""
        if [proposal.id for proposal in self._proposals] != [MY_EDITS] or any(self._state.tally(MY_EDITS)):
            return None
        return self._proposals[0] if self.saving_edits or not self._state.decided() else None

    def _totals(self, ids: list[str]) -> tuple[int, int]:
        tallies = [self._state.tally(key) for key in ids]
        return sum(tally[0] for tally in tallies), sum(tally[1] for tally in tallies)

    def _show(self) -> None:
        approved, rejected = self._totals([proposal.id for proposal in self._proposals])
        all_approved, all_rejected = self._totals(self._state.decided())
        waiting = sum(len(proposal.changes) for proposal in self._proposals) - approved - rejected
        elsewhere = all_approved + all_rejected - approved - rejected
        counts = {"approved": approved, "rejected": rejected, "undecided": waiting}
        counts["decided in other proposals"] = elsewhere
        self._summary.show_counts([f"{number:,} {word}" for word, number in counts.items() if number])
        self._summary.setToolTip(_ABOUT_ELSEWHERE if elsewhere else "")
        own = self._own_edits()
        if self._busy:
            text = "Committing…"
        elif own:
            text = f"Commit {counted(len(own.changes), 'edit')}"
        elif all_rejected and not all_approved:
            text = f"Confirm {counted(all_rejected, 'rejection')}"
        elif all_rejected:
            text = f"Commit {counted(all_approved + all_rejected, 'decision')}"
        else:
            text = f"Commit {counted(all_approved, 'change')}" if all_approved else "Commit"
        ready = not self._busy and bool(own or all_approved or all_rejected)
        self._commit.setText(text)
        self._commit.setEnabled(ready)
        self._more.setEnabled(ready)
        self._approve_all.setEnabled(waiting > 0)
        for command, enabled in {
            "inbox.approve_all": waiting > 0,
            "inbox.commit": ready,
            "inbox.message": ready and bool(own or all_approved),
            "inbox.stage": ready and bool(own or all_approved),
            "inbox.commit_one": ready and bool(approved or rejected),
        }.items():
            self._shell.commands.set_enabled(command, enabled)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._commit.restyle(key="Ctrl+Return" if self.width() >= 700 else "")

    def _open_menu(self) -> None:
        menu = PopupMenu(self)
        menu.setToolTipsVisible(True)
        for command, tip in _VARIANTS.items():
            menu.addAction(item := self._shell.commands.item(command))
            item.setToolTip(tip)
        size = menu.sizeHint()
        menu.popup(self._more.mapToGlobal(QPoint(self._more.width() - size.width(), -size.height() - 6)))

    def approve_all(self) -> None:
        verdicts.approve_unwarned(self._state, self._proposals, self._shell.banner)

    def _chosen(self) -> list[str]:
        if own := self._own_edits():
            verdicts.approve(self._state, own, own.changes)
            return [own.id]
        return self._state.decided()

    def commit(self) -> None:
        self._settle(self._chosen())

    def commit_shown(self) -> None:
        self._settle([proposal.id for proposal in self._proposals])

    def stage(self) -> None:
        self._settle(self._chosen(), stage=True)

    def edit_message(self) -> None:
        ids, state, snapshot = self._chosen(), self._state, self._state.session.snapshot

        def ask(default: str) -> None:
            note = "This is what the history will say. Your name and the model's are added below it."
            dialog = Dialog(self, "Commit message", note, width=680, height=460)
            editor = TextEditor("Message", self._message or default)
            dialog.body.addWidget(editor)

            def send() -> None:
                if not editor.text().strip():
                    dialog.show_error("The message is empty.")
                    return
                # Kept until a commit succeeds, so that a hook's refusal does not cost the typing.
                self._message = editor.text()
                dialog.accept()
                self._settle(ids, message=self._message)

            dialog.add_button("Commit", send)
            dialog.open()
            editor.setFocus()

        def draft(_: Control) -> str:
            return state.inbox.message(state.inbox.pending(snapshot), ids)

        # Among the writes, so that it follows the verdicts that are still being saved.
        state.session.write("Drafting the message", draft, ask, owner=self, refresh=False)

    def _settle(self, ids: list[str], *, message: str | None = None, stage: bool = False) -> None:
        state = self._state
        self._busy = True
        self._show()
        settled = {key: state.decided_in(key) for key in ids}
        discards = any(kind_of(key).in_files and state.tally(key)[1] for key in ids)

        def work(_: Control) -> Receipt:
            return state.inbox.commit(ids, message=message, stage=stage)

        state.session.write("Committing", work, partial(self._settled, settled, discards), self._failed, owner=self)

    def _settled(self, settled: dict[str, set[str]], discards: bool, receipt: Receipt) -> None:
        self._busy, self._message, self.saving_edits = False, "", False
        self._state.forget(settled)
        banner, changes = self._shell.banner, counted(receipt.approved, "change")
        if any(kind_of(key).committed for key in settled):
            every = (*receipt.earlier, receipt)
            counts = {"approved": sum(e.approved for e in every), "rejected": sum(e.rejected for e in every)}
            tally = " and ".join(f"{number:,} {verdict}" for verdict, number in counts.items() if number)
            report_commit(self._shell, f"Recorded your review: {tally}.", receipt)
            return
        rejected = f"Rejected {counted(receipt.rejected, 'change')}." if receipt.rejected else ""
        rejected += " The old text is back in its file." * discards
        rejected = f"{rejected} {receipt.also_settled}".strip()
        if not receipt.approved and not receipt.rejected:
            banner.success(rejected)
        elif not receipt.approved:
            banner.success(rejected, ("Bring back…", partial(self._shell.commands.trigger, "inbox.rejected")))
        elif receipt.commit is None:
            banner.success(f"Staged {changes} for your next commit. {rejected}".strip())
        else:
            report_commit(self._shell, f"Committed {changes}. {rejected}".strip(), receipt)

    def _failed(self, error: StudioError) -> None:
        self._busy = False
        self._show()
        if isinstance(error, HookVersionWaits):
            self._shell.go("inbox", Place(proposal=error.offer.id))
            self._shell.banner.warning(_ABOUT_THE_HOOK)
            return
        links: list[Link] = []
        if isinstance(error, HookRefused) and error.about_the_message:
            links = [("Write the message…", self.edit_message)]
        if isinstance(error, Conflict):
            for proposal in self._state.proposals.values():
                if any(change.id == error.change.id for change in proposal.changes):
                    place = Place(proposal=proposal.id, change=error.change.id)
                    links = [("Show it", partial(self._shell.go, "inbox", place))]
        self._shell.banner.error(error, *links)
