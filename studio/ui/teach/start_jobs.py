"""Starts learning jobs from the window, and tells how each one ends."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject
from shiboken6 import isValid

from studio.actions.teaching import teach
from studio.errors import StudioError
from studio.jobs import Control
from studio.learning.quoting import headline
from studio.learning.triggers import SentBack, Trigger, keep
from studio.llm import ModelChoice, open_model
from studio.llm.metering import USUAL_REPLY, MeteredModel
from studio.settings import Settings
from studio.ui.screen import Place
from studio.ui.session import Session
from studio.ui.shell import Shell
from studio.wording import counted
from studio.workspace import Workspace
from studio.workspace.records import Proposal


def start_jobs(
    shell: Shell,
    triggers: Sequence[Trigger],
    started: Callable[[], object],
    failed: Callable[[StudioError], object],
    dialog: QObject,
    cap: int = 0,
) -> None:
    """The triggers reach the disk before `started` lets go of what was typed.

    Under a cap, as many jobs start as are sure to fit, each with an equal share. The others are only kept.
    """
    session, workspace = shell.session, shell.session.workspace

    def keep_all(_: Control) -> Sequence[Trigger]:
        for trigger in triggers:
            keep(workspace, trigger)
        return triggers[: max(1, cap // (Settings.load().token_budget + USUAL_REPLY))] if cap else triggers

    def queue(fitting: Sequence[Trigger]) -> None:
        if waiting := len(triggers) - len(fitting):
            shell.banner.info(f"To stay under the cap, {waiting} of {len(triggers)} jobs wait in Teach › Unfinished.")
        for trigger in fitting:
            dismiss_stopped(session, trigger)
            session.job(
                _title(trigger),
                partial(_work, workspace, trigger, cap // len(fitting)),
                partial(_report, shell, trigger),
                about=trigger,
            )
        if isValid(dialog):
            started()

    session.write("Keeping what you gave", keep_all, queue, failed, refresh=False)


def is_under_way(session: Session, trigger: Trigger) -> bool:
    return any(not job.status.state.finished for job in session.jobs_about(trigger))


def dismiss_stopped(session: Session, trigger: Trigger) -> None:
    for job in session.jobs_about(trigger):
        if job.status.state.finished:
            session.dismiss(job)


def _title(trigger: Trigger) -> str:
    return headline(trigger.title[:1_000])


def _work(workspace: Workspace, trigger: Trigger, cap: int, control: Control) -> Proposal | None:
    # Read when the job runs, so that a retry uses the key or model that was put right meanwhile.
    model = open_model(ModelChoice.from_settings())
    return teach(workspace, trigger, MeteredModel(model, cap) if model and cap else model, control)


def _report(shell: Shell, trigger: Trigger, proposal: Proposal | None) -> None:
    if proposal is None:
        shell.banner.info(f"Nothing to learn. The model proposed no change for “{_title(trigger)}”.")
        return
    if isinstance(trigger, SentBack):
        text = f"A change of “{proposal.title}” was revised."
    else:
        text = f"“{proposal.title}” is in the Inbox, with {counted(len(proposal.changes), 'change')}."
    shell.banner.success(text, ("Review", lambda: shell.go("inbox", Place(proposal=proposal.id))))
