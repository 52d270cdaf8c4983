"""What the Inbox says about a proposal's trial. It loads with the Inbox, so it imports little until there is one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from studio.errors import StudioError
from studio.ui.extension_points import ShownProposal
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import clear, column
from studio.workspace import Workspace
from studio.workspace.trials import Trial, TrialStore

OUT_OF_DATE = "The prompt or the cases have changed since."


@dataclass(frozen=True)
class _Tried:
    trial: Trial
    up_to_date: bool


def try_proposal(shell: Shell, shown: ShownProposal) -> None:
    from studio.learning.trials.subjects import ProposalSubject

    shell.go("trials", Place(detail=ProposalSubject(shown.proposal.id, shown.proposal.title, shown.standing)))


def _reader(workspace: Workspace, shown: ShownProposal, *, check_date: bool) -> Callable[[object], _Tried | None]:
    proposal, changes = shown.proposal, shown.standing

    def read(_: object) -> _Tried | None:
        trial = TrialStore(workspace.private).load_for(proposal.id, [change.id for change in changes])
        if trial and check_date:
            from studio.learning.trials.comparison import compare
            from studio.learning.trials.subjects import ProposalSubject

            with suppress(StudioError):  # A prompt that can no longer be built has changed too.
                today = compare(workspace, ProposalSubject(proposal.id, proposal.title, changes))
                return _Tried(trial, trial.prompts == today.digest)
        return _Tried(trial, False) if trial else None

    return read


class _Follower(QWidget):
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

    def _show(self, tried: _Tried | None) -> None:
        raise NotImplementedError

    def _load(self) -> None:
        session = self._shell.session
        read = _reader(session.workspace, self._shown, check_date=self._checks_date)
        session.read(type(self).__name__, read, self._show)

    def _say(self, text: str, tone: str = "warning", icon: str = "") -> None:
        clear(self._body)
        if text:
            link = ("See the answers", lambda: try_proposal(self._shell, self._shown))
            self._body.addWidget(Strip(text, tone, link, icon=icon))
        self.setVisible(bool(text))


class NotTried(_Follower):
    """A line among the evidence, which gives way to `TrialStatus` once there is a result."""

    def _start(self) -> None:
        self._body.addWidget(Label("Not tried", "small", "muted"))

    def _show(self, tried: _Tried | None) -> None:
        self.setVisible(tried is None)


class TrialStatus(_Follower):
    _checks_date = True

    def _show(self, tried: _Tried | None) -> None:
        if tried is None:
            self._say("")
            return
        trial = tried.trial
        text = f"Tried with {trial.answered_by}: {trial.summary}{', model-judged' if trial.judged_by else ''}."
        tone = "warning" if trial.warning else "success" if trial.count("better") and tried.up_to_date else "neutral"
        self._say(text if tried.up_to_date else f"{text} {OUT_OF_DATE}", tone, "flask-conical")


class RegressionWarning(_Follower):
    def _show(self, tried: _Tried | None) -> None:
        self._say(tried.trial.warning if tried else "")
