"""Warns that later iterations hold entries that the draft lacks, and offers to bring them in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import Expert, iterations_of
from studio.review import Inbox
from studio.review.iterations import Lacking, bring_in, lacking, waiting_to_be_brought_in
from studio.ui.history.restoring import offer
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Notice
from studio.ui.widgets.layout import column
from studio.ui.wording import counted
from studio.workspace import Snapshot
from studio.workspace.records import Proposal


@dataclass(frozen=True)
class _Gap:
    agent: Agent
    found: Lacking
    has_draft: bool
    waiting: str  # The id of the proposal that brings them in, once there is one.


class LackingNotice(QWidget):
    """Hidden until it has something to say."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._session = shell, shell.session
        self._find_agent: Callable[[Snapshot], Agent | None] = lambda _: None
        self._proposal = ""
        self._notice = Notice()
        self.setLayout(column(self._notice))
        self.hide()
        self._session.changed.connect(self._load)

    def show_for_agent(self, agent: Agent | None) -> None:
        self._find_agent = lambda _: agent
        self._load()

    def show_for_proposal(self, proposal: Proposal) -> None:
        """Only while approving it would start the draft."""

        def expert(snapshot: Snapshot) -> Agent | None:
            for path in {path for change in proposal.changes for path in change.paths}:
                agent = snapshot.owner(path)
                if agent and agent.layout == Expert.name and snapshot.is_sealed(snapshot.locate(path)):
                    return None if iterations_of(snapshot, agent.root).draft else agent
            return None

        self._find_agent, self._proposal = expert, proposal.id
        self._load()

    def _load(self) -> None:
        workspace, snapshot, find_agent = self._session.workspace, self._session.snapshot, self._find_agent

        def read(_: object) -> _Gap | None:
            agent = find_agent(snapshot)
            if agent is None or not (found := lacking(snapshot, agent)).changes:
                return None
            waiting = waiting_to_be_brought_in(Inbox(workspace), snapshot, agent)
            return _Gap(agent, found, bool(iterations_of(snapshot, agent.root).draft), waiting.id if waiting else "")

        self._session.read(("lacking", id(self)), read, self._show)

    def _show(self, gap: _Gap | None) -> None:
        if gap is None or gap.found.start is None or (gap.waiting and gap.waiting == self._proposal):
            self.hide()
            return
        found, go = gap.found, self._shell.go
        verb = "hold" if found.holders[1:] else "holds"
        held = f"{found.holders_in_words} {verb} {counted(len(found.changes), 'lesson')}"
        if gap.has_draft:
            text = f"{held} that the draft lacks."
        else:
            starter = "Approving this starts" if self._proposal else "The next change starts"
            text = f"{starter} a draft from iteration {gap.found.start.number}. {held} that it lacks."
        links = [("Bring them in", partial(self._bring_in, gap.agent))]
        if gap.waiting:
            links = [("Review them", partial(go, "inbox", Place(proposal=gap.waiting)))]
        if self._proposal:
            links.append(("Start from another", partial(go, "iterations", Place(path=found.holders[-1].folder))))
        self._notice.show_notice(text, "warning", *links)
        self.show()

    def _bring_in(self, agent: Agent) -> None:
        workspace = self._session.workspace
        self._session.write("Bringing lessons in", lambda _: bring_in(workspace, agent), partial(offer, self._shell))
