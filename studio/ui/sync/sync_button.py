"""Keeps the Sync button's counts true, and does what the team settings ask for after each change."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from studio.jobs import Control
from studio.ui.extension_points import Committed
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button, Link
from studio.ui.widgets.labels import plain_tooltip
from studio.ui.widgets.layout import boxed, row
from studio.wording import counted

if TYPE_CHECKING:
    from studio.actions.follow_up import Due
    from studio.sync.sign_in import SignIn
    from studio.sync.upstream import Standing
    from studio.ui.sync.syncing import Syncing


class SyncButtons(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell, self._session = shell, shell.session
        self.button = Button("Sync", self.sync, icon="refresh-cw", name="Sync")
        tip = "A colleague has decided changes that you were reviewing. Choose whose decision stands"
        self._choose_button = Button("", self.choose, icon="users", tip=tip, name="Decided twice", tone="warning")
        self.buttons = boxed(row(self._choose_button, self.button))
        self._choose_button.hide()
        self._sent_up_to: str | None = None
        self._sends_by_hand = self._sends_by_itself = False
        self._offered: set[str] = set()
        self._session.opened.connect(self._opened)
        self._session.settled.connect(self._settled)
        self._session.changed.connect(self._changed)

    @cached_property
    def sign_in(self) -> SignIn:
        from studio.sync.sign_in import SignIn

        return SignIn()

    @cached_property
    def _syncing(self) -> Syncing:
        from studio.ui.sync.syncing import Syncing

        syncing = Syncing(self._shell, self.sign_in)
        syncing.busy_changed.connect(self._busy_changed)
        syncing.chosen.connect(self._chosen)
        return syncing

    def sync(self) -> None:
        self._syncing.start()

    def check(self) -> None:
        self._syncing.check()

    def choose(self) -> None:
        self._syncing.choose()

    def offer_to_accept(self, branch: str) -> None:
        self._syncing.offer_to_accept(branch)

    def offer_to_send(self, committed: Committed) -> Link | None:
        """A commit is only on this computer, which someone who has never used git would not expect."""
        if committed.branch:  # Someone else's branch is never sent unasked.
            has_a_team = self._sends_by_hand or self._sends_by_itself
            return ("Send the branch", lambda: self._syncing.send_branch(committed.branch)) if has_a_team else None
        return ("Send to the team", self.sync) if self._sends_by_hand else None

    def _busy_changed(self, busy: bool) -> None:
        self.button.setEnabled(not busy)
        self._choose_button.setEnabled(not busy)

    def _chosen(self) -> None:
        """The automatic sync that stopped at the choice goes on."""
        if self._sends_by_itself:
            self._syncing.start(by_itself=True)

    def _look_for_overtaken(self) -> None:
        workspace = self._session.workspace

        def look(_: Control) -> int:
            from studio.sync.decided_twice import open_choices

            return len(open_choices(workspace))

        def show(number: int) -> None:
            is_news = number and self._choose_button.isHidden()
            self._choose_button.setText(f"Decided twice  {number}")
            self._choose_button.setVisible(number > 0)
            if is_news:
                text = f"A colleague has decided {counted(number, 'change')} that you were reviewing."
                self._shell.banner.warning(f"{text} Your work is kept.", ("Choose what to keep", self.choose))

        self._session.read("team-overtaken", look, show)

    def _opened(self) -> None:
        self._sent_up_to, self._offered = self._session.snapshot.revision, set()
        self._sends_by_hand = self._sends_by_itself = False
        self.button.setText("Sync")
        has_a_team = not self._session.workspace.repository.is_private
        self.buttons.setVisible(has_a_team)
        for name in ("sync", "team.check"):
            self._shell.commands.set_enabled(name, has_a_team)
        self._choose_button.hide()

    def _settled(self) -> None:
        # Only the counts: opening must neither write nor reach the network, whatever the settings say.
        self._look(after_a_change=False)

    def _changed(self) -> None:
        self._look(after_a_change=True)

    def _look(self, *, after_a_change: bool) -> None:
        self._look_for_overtaken()
        workspace = self._session.workspace

        def look(_: Control) -> tuple[Standing, bool, Due | None]:
            from studio.actions.follow_up import due
            from studio.sync.settings import TeamSettings
            from studio.sync.upstream import standing_of

            standing, sends_by_itself = standing_of(workspace), TeamSettings.load().send_on_commit
            return standing, sends_by_itself, due(workspace) if after_a_change else None

        self._session.read("team-standing", look, self._follow_up)

    def _follow_up(self, found: tuple[Standing, bool, Due | None]) -> None:
        """Each proposal and each commit is tried once, so that a failure is not repeated at every change."""
        standing, self._sends_by_itself, due = found
        self._sends_by_hand = standing.upstream is not None and not self._sends_by_itself
        self._show(standing)
        if due and due.to_share - self._offered:
            from studio.ui.sync.discussion import share_new_proposals

            self._offered |= due.to_share
            share_new_proposals(self._shell)
        elif due and due.to_send not in (None, self._sent_up_to) and not self._syncing.busy:
            self._sent_up_to = due.to_send
            self._syncing.start(by_itself=True)

    def _show(self, standing: Standing) -> None:
        counts = [
            f"{arrow}{number}" for arrow, number in (("↓", standing.incoming), ("↑", standing.outgoing)) if number
        ]
        self.button.setText("  ".join(["Sync", *counts]))
        words = "This workspace is only on this computer. Sync connects it to a team."
        if standing.upstream:
            waiting = f"{counted(standing.incoming, 'update')} to get, as far as is known; {standing.outgoing} to send."
            words = f"{waiting}\n{standing.upstream.address}"
        self.button.setToolTip(plain_tooltip(words))
        self.button.setAccessibleDescription(words)
