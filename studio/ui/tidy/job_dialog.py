"""Before a model goes through an agent's lessons: what is sent to whom, what it will use, and a cap."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QCheckBox

from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.learning.batches import Estimate, JobAccount
from studio.llm import Model, ModelChoice, open_model
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Link, Strip
from studio.ui.widgets.dialog import Dialog, show_text
from studio.ui.widgets.drop_downs import AgentBox
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, form, row
from studio.ui.widgets.token_cap import TokenCapBox
from studio.workspace.records import Note, Proposal


class LongJobDialog(Dialog):
    """A subclass gives the words, `estimator` and `start`."""

    heading: str
    intro: str
    option: str  # The label of its one check box.
    verb: str
    icon: str
    needs_a_model: str
    what_is_sent: str

    def __init__(self, shell: Shell, agents: Sequence[Agent], agent_id: str) -> None:
        super().__init__(shell, self.heading, self.intro, width=560)
        self.shell = shell
        self._agents, self._option, self._cap = AgentBox(agents, agent_id), QCheckBox(self.option), TokenCapBox()
        self._option.setAccessibleName(self.option)
        cap = row(self._cap, Label("tokens, the word pieces that a model is paid by", "small", "muted"), STRETCH)
        self._cost, self._notice = Label(wrap=True), Strip("", "neutral")
        self._cost.setMinimumHeight(2 * self._cost.fontMetrics().lineSpacing())
        self.body.addLayout(form(("Agent", self._agents), ("Use at most", cap), ("", self._option)))
        self.body.addWidget(self._cost)
        self.body.addWidget(self._notice)
        self._start = self.add_button(self.verb, self._begin, icon=self.icon)
        self._start.setEnabled(False)
        self._agents.currentIndexChanged.connect(self._read)
        self._option.toggled.connect(self._read)
        self._read()

    def estimator(self, agent: Agent, option: bool) -> Callable[[], Estimate]:
        """What it returns runs on a worker."""
        raise NotImplementedError

    def start(self, agent: Agent, option: bool, cap: int) -> None:
        raise NotImplementedError

    def _read(self) -> None:
        estimate = self.estimator(self._agents.agent, self._option.isChecked())

        def read(_: Control) -> tuple[Model | None, Estimate | StudioError]:
            model = open_model(ModelChoice.from_settings())
            try:
                return model, estimate()
            except StudioError as error:
                return model, error

        self.shell.session.read("long-job", read, lambda found: self._show(*found), self.show_error, owner=self)

    def _show(self, model: Model | None, estimate: Estimate | StudioError) -> None:
        if isinstance(estimate, StudioError):
            self._cost.setText(estimate.message)
            self._start.setEnabled(False)
        else:
            unchanged = "Every lesson has been judged, and neither it nor its code has changed since."
            self._cost.setText(estimate.in_words if estimate.lessons else unchanged)
            self._start.setEnabled(model is not None and bool(estimate.lessons))
        if model is None:
            self._notice.show_notice(self.needs_a_model, "warning", ("Open Settings", self._open_settings))
        else:
            self._notice.show_notice(f"{self.what_is_sent} are sent to {model.name or 'the model'}.", "neutral")

    def _open_settings(self) -> None:
        self.reject()
        self.shell.go("settings")

    def _begin(self) -> None:
        self._cap.interpretText()
        self.start(self._agents.agent, self._option.isChecked(), self._cap.value())
        self.accept()


def report_outcome(
    shell: Shell, outcome: str, account: JobAccount, proposal: Proposal | None, skipped: Sequence[Note], *links: Link
) -> None:
    text, offered = f"{outcome} {account.in_words}", list(links)
    if proposal:
        offered.insert(0, ("Review", lambda: shell.go("inbox", Place(proposal=proposal.id))))
    elif skipped:
        causes = "\n\n".join(f"{note.label}\n{note.text}" for note in skipped)
        offered.append(("Details", lambda: show_text(shell, "What was skipped", causes)))
    if account.stopped or (skipped and not proposal):
        shell.banner.warning(text, *offered)
    else:
        (shell.banner.success if proposal else shell.banner.info)(text, *offered)
