"""What the Inbox says about a proposal's trial. It loads with the window, so it imports little until there is one."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from studio.errors import StudioError
from studio.ui.extension_points import ShownProposal
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import clear, column

if TYPE_CHECKING:
    from studio.workspace.trials import Trial

OUT_OF_DATE = "The prompt or the cases have changed since."


def try_proposal(shell: Shell, shown: ShownProposal) -> None:
    from studio.learning.trials.subjects import ProposalSubject

    shell.go("trials", Place(detail=ProposalSubject(shown.proposal.id, shown.proposal.title, shown.standing)))


class _TrialPanel(QWidget):
    """Follows one proposal's trial through verdicts and new runs."""

    _checks_date = False

    def __init__(self, shell: Shell, shown: ShownProposal) -> None:
        super().__init__()
        self._shell, self._shown = shell, shown
        self._body = column()
        self.setLayout(self._body)
        # Read once the next change is painted, so that starting a worker is no part of a verdict key's time.
        self._due = QTimer(self, singleShot=True, interval=0)
        self._due.timeout.connect(self._load)
        shown.standing_changed.connect(self._due.start)
        shell.session.trial_saved.connect(self._load)
        self._start()
        self._due.start()

    def _start(self) -> None:
        self.hide()

    def _show(self, trial: Trial | None, up_to_date: bool) -> None:
        raise NotImplementedError

    def _load(self) -> None:
        session, checks_date = self._shell.session, self._checks_date
        workspace, proposal, changes = session.workspace, self._shown.proposal, self._shown.standing

        def read(_: object) -> tuple[Trial | None, bool]:
            from studio.workspace.trials import TrialStore

            trial = TrialStore(workspace.private).load_for(proposal.id, [change.id for change in changes])
            if trial and checks_date:
                from studio.learning.trials.comparison import compare
                from studio.learning.trials.subjects import ProposalSubject

                with suppress(StudioError):  # A prompt that can no longer be built has changed too.
                    today = compare(workspace, ProposalSubject(proposal.id, proposal.title, changes))
                    return trial, trial.prompts == today.digest
            return trial, False

        session.read(type(self).__name__, read, lambda found: self._show(*found), owner=self)

    def _say(self, text: str, tone: str = "warning", icon: str = "") -> None:
        clear(self._body)
        if text:
            link = ("See the answers", lambda: try_proposal(self._shell, self._shown))
            self._body.addWidget(Strip(text, tone, link, icon=icon))
        self.setVisible(bool(text))


class NotTried(_TrialPanel):
    """A line among the evidence, which gives way to `TrialStatus` once there is a result."""

    def _start(self) -> None:
        self._body.addWidget(Label("Not tried", "small", "muted"))

    def _show(self, trial: Trial | None, up_to_date: bool) -> None:
        self.setVisible(trial is None)


class TrialStatus(_TrialPanel):
    _checks_date = True

    def _show(self, trial: Trial | None, up_to_date: bool) -> None:
        if trial is None:
            self._say("")
            return
        text = f"Tried with {trial.answered_by}: {trial.summary}{', model-judged' if trial.judged_by else ''}."
        text = f"{text} {trial.caveat}".strip()
        tone = "warning" if trial.warning else "success" if trial.count("better") and up_to_date else "neutral"
        self._say(text if up_to_date else f"{text} {OUT_OF_DATE}", tone, "flask-conical")


class RegressionWarning(_TrialPanel):
    def _show(self, trial: Trial | None, up_to_date: bool) -> None:
        self._say(trial.warning if trial else "")
