"""Starts a tidying, and reports how it ended."""

from collections.abc import Callable

from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.learning.batches import Estimate
from studio.learning.tidy import Tidied, Tidying
from studio.llm import ModelChoice, require_model
from studio.ui.shell import Shell
from studio.ui.tidy.job_dialog import LongJobDialog, report_outcome
from studio.wording import counted


class TidyDialog(LongJobDialog):
    heading = "Tidy an agent"
    intro = (
        "A model goes through every lesson, for those that repeat or contradict each other, or that the code has made "
        "untrue. You review each change. Pinned lessons stay, and age alone is never a reason."
    )
    option = "Also shorten and prune towards its budget"
    verb, icon = "Tidy", "brush-cleaning"
    needs_a_model = "Tidying needs a model."
    what_is_sent = "Its knowledge, health findings, principles, decision records and the code that the model asks for"

    def estimator(self, agent: Agent, option: bool) -> Callable[[], Estimate]:
        workspace, snapshot = self.shell.session.workspace, self.shell.session.snapshot
        return lambda: Tidying(workspace, snapshot, agent, to_budget=option).estimate()

    def start(self, agent: Agent, option: bool, cap: int) -> None:
        shell, workspace = self.shell, self.shell.session.workspace

        def work(control: Control) -> Tidied:
            snapshot = workspace.snapshot()
            job = Tidying(workspace, snapshot, snapshot.agent(agent.address), to_budget=option)
            return job.run(require_model(ModelChoice.from_settings()), control, cap)

        shell.session.job(f"Tidying {agent.name}", work, lambda tidied: _report(shell, agent, tidied))


def _report(shell: Shell, agent: Agent, tidied: Tidied) -> None:
    if tidied.proposal:
        outcome = f"Tidying {agent.name} gave {counted(len(tidied.proposal.changes), 'change')}."
    elif tidied.skipped:
        outcome = f"The model proposed nothing usable for {agent.name}. {tidied.in_words}"
    else:
        outcome = f"The model found nothing to tidy in {agent.name}{' so far' * bool(tidied.account.stopped)}. "
        outcome += tidied.in_words
    report_outcome(shell, outcome.strip(), tidied.account, tidied.proposal, tidied.skipped)
