"""The prompts of the agents that a proposal touches, before it and after it."""

from collections.abc import Sequence
from dataclasses import dataclass

from studio.knowledge.layouts.base import Agent
from studio.knowledge.prompt import Prompt
from studio.knowledge.word_diff import DiffRow, diff_rows
from studio.learning.trials.subjects import BeforeAndAfter, ProposalSubject
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Card, Hairline, OptionalStrip
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.diff_view import DiffView
from studio.ui.widgets.drop_downs import AgentBox
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, row


@dataclass(frozen=True)
class _Pair:
    before: Prompt
    after: Prompt
    rows: Sequence[DiffRow]


def _pair(sides: BeforeAndAfter, agent: Agent) -> _Pair:
    before, after = sides.prompts(agent)
    return _Pair(before, after, diff_rows(before.text, after.text))


class PromptAroundDialog(Dialog):
    def __init__(self, shell: Shell, subject: ProposalSubject) -> None:
        intro = (
            f"What the agent reads before a task, with every change of “{subject.title}” that you have not rejected. "
            "A token is about three quarters of a word."
        )
        super().__init__(shell, "Prompt before and after", intro, width=1040, height=720, close="Close")
        self._session = shell.session
        self._top = row(STRETCH)
        self._notice = OptionalStrip()
        self._captions = Label("Before", "strong"), Label("After", "strong")
        self._diff = DiffView(max_height=None)
        captions = row(*self._captions, spacing=28, margins=(14, 8, 14, 8))
        card = Card(captions, Hairline(), margins=0, spacing=0)
        card.body.addWidget(self._diff, 1)
        self.body.addLayout(self._top)
        self.body.addWidget(self._notice)
        self.body.addWidget(card, 1)
        self._copy = self.add_copy_button("Copy the new prompt", lambda: self._diff.after)
        self._copy.setEnabled(False)
        workspace = self._session.workspace
        self._session.read("prompt", lambda _: subject.sides(workspace), self._offer_agents, self.show_error)

    def _offer_agents(self, sides: BeforeAndAfter) -> None:
        self._sides = sides
        if not sides.agents:
            self._notice.show_notice("No change that still stands alters what an agent knows.")
            return
        self._agents = AgentBox(sides.agents)
        self._agents.currentIndexChanged.connect(self._load)
        self._top.insertWidget(0, self._agents)
        self._load()

    def _load(self) -> None:
        sides, agent = self._sides, self._agents.agent
        self._session.read("prompt", lambda _: _pair(sides, agent), self._show, self.show_error)

    def _show(self, pair: _Pair) -> None:
        growth = pair.after.tokens - pair.before.tokens
        self._captions[0].setText(f"Before · about {pair.before.tokens:,} tokens")
        self._captions[1].setText(f"After · about {pair.after.tokens:,} tokens ({growth:+,})")
        self._diff.set_texts(pair.before.text, pair.after.text, rows=pair.rows)
        self._copy.setEnabled(True)
        same = ["This agent's prompt stays as it is."] if pair.before.text == pair.after.text else []
        self._notice.show_notice(" ".join([*same, *self._sides.left_out[:3]]))
