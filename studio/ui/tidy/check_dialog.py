"""Starts a model's check of an agent's lessons against the code, and reports how it ended."""

from collections.abc import Callable

from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.learning.batches import Estimate
from studio.learning.verification import Verification, Verified
from studio.llm import ModelChoice, require_model
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.tidy import checks_of
from studio.ui.tidy.job_dialog import LongJobDialog, report_outcome


class CheckDialog(LongJobDialog):
    heading = "Check with a model"
    intro = (
        "A model holds each lesson against the code, and must quote the line that settles it. Its verdicts show in "
        "the table, and its corrections wait for you in the Inbox."
    )
    option = "Also judge again those that have not changed"
    verb, icon = "Check", "sparkles"
    needs_a_model = "Checking needs a model."
    what_is_sent = "Its lessons, the code that they name and the code that the model asks for"

    def estimator(self, agent: Agent, option: bool) -> Callable[[], Estimate]:
        workspace, snapshot = self.shell.session.workspace, self.shell.session.snapshot
        return lambda: Verification(workspace, snapshot, agent, again=option).estimate()

    def start(self, agent: Agent, option: bool, cap: int) -> None:
        shell, workspace = self.shell, self.shell.session.workspace

        def work(control: Control) -> Verified:
            snapshot = workspace.snapshot()
            job = Verification(workspace, snapshot, snapshot.agent(agent.address), again=option)
            return job.run(require_model(ModelChoice.from_settings()), control, cap)

        shell.session.job(f"Checking {agent.name}", work, lambda verified: _report(shell, agent, verified))


def _report(shell: Shell, agent: Agent, verified: Verified) -> None:
    checks_of(shell).finished.emit()
    table = [] if shell.is_showing("curate") else [("Show the table", lambda: shell.go("curate", Place(agent.id)))]
    outcome = verified.in_words or f"No lesson of {agent.name} was judged."
    report_outcome(shell, outcome, verified.account, verified.proposal, verified.skipped, *table)
