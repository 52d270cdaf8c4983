"""Warns that later iterations hold entries that the draft lacks, and offers to bring them in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.actions.iterations import Lacking, bring_in, expert_to_be_drafted, lacking, waiting_to_be_brought_in
from studio.knowledge.layouts.base import Agent
from studio.review import Inbox
from studio.ui.history.event_cards import offer_review
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.layout import column
from studio.workspace import Snapshot
from studio.workspace.records import Proposal


@dataclass(frozen=True)
class _Gap:
    agent: Agent
    found: Lacking
    waiting: str  # The id of the proposal that brings them in, once there is one.


class DraftBehindNotice(QWidget):
    """Hidden until it has something to say."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._session = shell, shell.session
        self._find_agent: Callable[[Snapshot], Agent | None] = lambda _: None
        self._in_inbox = False
        self._notice = Strip()
        self.setLayout(column(self._notice))
        self.hide()
        self._session.changed.connect(self._load)

    def show_for_agent(self, agent: Agent | None) -> None:
        self._find_agent = lambda _: agent
        self._load()

    def show_for_proposal(self, proposal: Proposal) -> None:
        """Only while approving it would start the draft."""
        self._find_agent, self._in_inbox = partial(expert_to_be_drafted, proposal=proposal), True
        self._load()

    def _load(self) -> None:
        workspace, snapshot, find_agent = self._session.workspace, self._session.snapshot, self._find_agent

        def read(_: object) -> _Gap | None:
            agent = find_agent(snapshot)
            if agent is None or not (found := lacking(snapshot, agent)).changes:
                return None
            waiting = waiting_to_be_brought_in(Inbox(workspace), snapshot, agent)
            return _Gap(agent, found, waiting.id if waiting else "")

        self._session.read(("lacking", id(self)), read, self._show)

    def _show(self, gap: _Gap | None) -> None:
        if gap is None:
            self.hide()
            return
        found, go = gap.found, self._shell.go
        text = found.warning("Approving this" if self._in_inbox else "The next change")
        links = [("Bring them in", partial(self._bring_in, gap.agent))]
        if gap.waiting:
            links = [("Review them", partial(go, "inbox", Place(proposal=gap.waiting)))]
        if self._in_inbox:
            links.append(("Start from another", partial(go, "iterations", Place(path=found.holders[-1].folder))))
        self._notice.show_notice(text, "warning", *links)
        self.show()

    def _bring_in(self, agent: Agent) -> None:
        workspace = self._session.workspace
        done = partial(offer_review, self._shell)
        self._session.write("Bringing lessons in", lambda _: bring_in(workspace, agent), done)
