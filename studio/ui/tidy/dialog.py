"""Says what tidying sends and to whom, starts the job, and reports how it ended."""

from collections.abc import Sequence

from studio.knowledge.layouts.base import Agent
from studio.learning.tidy import Tidied, tidy
from studio.llm import Model, ModelChoice, open_model, require_model
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.dialog import Dialog, show_text
from studio.ui.widgets.drop_downs import AgentBox
from studio.ui.widgets.layout import form
from studio.wording import counted

_INTRO = (
    "A model looks for lessons that repeat each other, that the code has made untrue, or that contradict something "
    "else. You review each change. Pinned lessons stay, and age alone is never a reason."
)


class TidyDialog(Dialog):
    def __init__(self, shell: Shell, agents: Sequence[Agent], agent_id: str) -> None:
        super().__init__(shell, "Tidy an agent", _INTRO)
        self._shell = shell
        self._agents = AgentBox(agents, agent_id)
        self._notice = Strip("", "neutral")
        self.body.addLayout(form(("Agent", self._agents)))
        self.body.addWidget(self._notice)
        self._start = self.add_button("Tidy", self._tidy, icon="brush-cleaning")
        self._start.setEnabled(False)
        shell.session.read("tidy-model", lambda _: open_model(ModelChoice.from_settings()), self._show, self.show_error)

    def _show(self, model: Model | None) -> None:
        self._start.setEnabled(model is not None)
        if model is None:
            self._notice.show_notice("Tidying needs a model.", "warning", ("Open Settings", self._open_settings))
        else:
            sent = "Its knowledge and definition, health findings, related code, principles and decision records"
            self._notice.show_notice(f"{sent} are sent to {model.name or 'the model'}.", "neutral")

    def _open_settings(self) -> None:
        self.reject()
        self._shell.go("settings")

    def _tidy(self) -> None:
        shell, workspace, agent = self._shell, self._shell.session.workspace, self._agents.agent
        shell.session.job(
            f"Tidying {agent.name}",
            lambda control: tidy(workspace, agent.id, require_model(ModelChoice.from_settings()), control),
            lambda tidied: _report(shell, agent, tidied),
        )
        self.accept()


def _report(shell: Shell, agent: Agent, tidied: Tidied) -> None:
    if proposal := tidied.proposal:
        review = ("Review", lambda: shell.go("inbox", Place(proposal=proposal.id)))
        shell.banner.success(f"Tidying {agent.name} gave {counted(len(proposal.changes), 'change')}.", review)
    elif tidied.skipped:
        causes = "\n\n".join(f"{note.label}\n{note.text}" for note in tidied.skipped)
        details = ("Details", lambda: show_text(shell, "What was skipped", causes))
        shell.banner.warning(f"The model proposed nothing usable for {agent.name}.", details)
    else:
        shell.banner.info(f"The model found nothing to tidy in {agent.name}.")
