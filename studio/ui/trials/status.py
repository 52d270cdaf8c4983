"""What the Inbox says about a proposal's trial."""

from contextlib import suppress
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from studio.errors import StudioError
from studio.learning.trials.comparison import compare, last_trial
from studio.learning.trials.subjects import ProposalSubject
from studio.ui.hooks import ShownProposal
from studio.ui.shell import Shell
from studio.ui.trials import show_trial
from studio.ui.widgets.cards import Notice
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import clear, column
from studio.workspace import Workspace

TRIED = "trial-results"  # Shared on the session whenever a result is saved.
OUT_OF_DATE = "The prompt or the cases have changed since."


def subject_of(shown: ShownProposal) -> ProposalSubject:
    return ProposalSubject(shown.proposal.id, shown.proposal.title, shown.standing)


@dataclass(frozen=True)
class _News:
    text: str
    tone: str
    icon: str = "flask-conical"


class _Follower(QWidget):
    """Follows one proposal's trial. These are built for every proposal opened, so they start empty."""

    _starts_hidden = True

    def __init__(self, shell: Shell, shown: ShownProposal) -> None:
        super().__init__()
        self._shell, self._shown = shell, shown
        self._body = column()
        self.setLayout(self._body)
        if self._starts_hidden:
            self.hide()
        shown.verdicts_changed.connect(self._load)
        shell.session.shared_changed.connect(self._hear)
        self._load()

    def _hear(self, name: str) -> None:
        if name == TRIED:
            self._load()

    def _load(self) -> None:
        workspace, subject = self._shell.session.workspace, subject_of(self._shown)
        self._shell.session.read(type(self).__name__, lambda _: self._read(workspace, subject), self._show)

    def _show(self, news: _News | None) -> None:
        clear(self._body)
        if news:
            link = ("See the answers", lambda: show_trial(self._shell, subject_of(self._shown)))
            self._body.addWidget(Notice(news.text, news.tone, link, icon=news.icon))
        self.setVisible(news is not None)

    @staticmethod
    def _read(workspace: Workspace, subject: ProposalSubject) -> _News | None:
        raise NotImplementedError


class TrialStatus(_Follower):
    @staticmethod
    def _read(workspace: Workspace, subject: ProposalSubject) -> _News | None:
        if (trial := last_trial(workspace, subject)) is None:
            return None
        text = f"Tried with {trial.answered_by}: {trial.summary}{', model-judged' if trial.judged_by else ''}."
        with suppress(StudioError):  # A prompt that can no longer be built has changed too.
            if trial.prompts == compare(workspace, subject).digest:
                return _News(text, "warning" if trial.warning else "success" if trial.count("better") else "neutral")
        return _News(f"{text} {OUT_OF_DATE}", "neutral")


class RegressionWarning(_Follower):
    @staticmethod
    def _read(workspace: Workspace, subject: ProposalSubject) -> _News | None:
        trial = last_trial(workspace, subject)
        return _News(trial.warning, "warning", "triangle-alert") if trial and trial.warning else None


class NotTried(_Follower):
    """A line among the evidence, which gives way to `TrialStatus` once there is a result."""

    _starts_hidden = False

    def __init__(self, shell: Shell, shown: ShownProposal) -> None:
        super().__init__(shell, shown)
        self._body.addWidget(Label("Not tried", "small", "muted"))

    @staticmethod
    def _read(workspace: Workspace, subject: ProposalSubject) -> _News | None:
        return None if last_trial(workspace, subject) else _News("Not tried", "neutral")

    def _show(self, news: _News | None) -> None:
        self.setVisible(news is not None)
