"""What the Inbox says about a proposal's trial."""

from studio.errors import StudioError
from studio.learning.trials.comparison import compare, last_trial
from studio.learning.trials.subjects import ProposalSubject
from studio.ui.hooks import ShownProposal
from studio.ui.shell import Shell
from studio.ui.trials import show_trial
from studio.ui.widgets.cards import Link, Notice
from studio.workspace import Workspace
from studio.workspace.trials import Trial

TRIED = "trial-results"  # Shared on the session whenever a result is saved.
OUT_OF_DATE = "The prompt or the cases have changed since."


def subject_of(shown: ShownProposal) -> ProposalSubject:
    return ProposalSubject(shown.proposal.id, shown.proposal.title, shown.standing)


def _read(workspace: Workspace, subject: ProposalSubject) -> tuple[Trial | None, bool]:
    """The last trial, and whether it is out of date."""
    trial = last_trial(workspace, subject)
    try:
        return trial, bool(trial and trial.prompts != compare(workspace, subject).digest)
    except StudioError:
        return trial, True


class _TrialNotice(Notice):
    def __init__(self, shell: Shell, shown: ShownProposal) -> None:
        super().__init__("Not tried", "neutral", icon="flask-conical")
        self._shell, self._shown = shell, shown
        shown.verdicts_changed.connect(self._load)
        shell.session.shared_changed.connect(self._hear)
        self._load()

    def _hear(self, name: str) -> None:
        if name == TRIED:
            self._load()

    def _load(self) -> None:
        workspace, subject = self._shell.session.workspace, subject_of(self._shown)
        self._shell.session.read(type(self), lambda _: _read(workspace, subject), self._show)

    def _show(self, found: tuple[Trial | None, bool]) -> None:
        raise NotImplementedError

    def _link(self) -> Link:
        return "See the answers", lambda: show_trial(self._shell, subject_of(self._shown))


class TrialStatus(_TrialNotice):
    def _show(self, found: tuple[Trial | None, bool]) -> None:
        trial, out_of_date = found
        if trial is None:
            self.show_notice("Not tried", "neutral", icon="flask-conical")
            return
        text = f"Tried with {trial.answered_by}: {trial.summary}{', model-judged' if trial.judged_by else ''}."
        tone = "warning" if trial.warning else "success" if trial.count("better") and not out_of_date else "neutral"
        self.show_notice(f"{text} {OUT_OF_DATE}" if out_of_date else text, tone, self._link(), icon="flask-conical")


class RegressionWarning(_TrialNotice):
    def __init__(self, shell: Shell, shown: ShownProposal) -> None:
        super().__init__(shell, shown)
        self.hide()

    def _show(self, found: tuple[Trial | None, bool]) -> None:
        warning = found[0].warning if found[0] else ""
        if warning:
            self.show_notice(warning, "warning", self._link())
        self.setVisible(bool(warning))
