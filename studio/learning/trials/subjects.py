"""What is put on trial: the workspace before and after some changes, or with one iteration current and another."""

from dataclasses import dataclass

from studio.errors import StudioError
from studio.history.iterations import find_iteration
from studio.knowledge.change import Change
from studio.knowledge.document import LINK, File
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import CURRENT, iterations_of
from studio.knowledge.paths import join, name_of
from studio.knowledge.prompt import Prompt
from studio.review import Inbox
from studio.review.verdicts import Ruling
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import kind_of


@dataclass(frozen=True)
class BeforeAndAfter:
    before: Snapshot
    after: Snapshot
    agents: tuple[Agent, ...]
    changes: tuple[str, ...] = ()  # The ids of those that `after` holds.
    left_out: tuple[str, ...] = ()

    def prompts(self, agent: Agent, task: str = "") -> tuple[Prompt, Prompt]:
        return _prompt(self.before, agent, task), _prompt(self.after, agent, task)


@dataclass(frozen=True)
class ProposalSubject:
    key: str  # The proposal's id.
    title: str
    changes: tuple[Change, ...]
    captions = ("Before", "After")

    def sides(self, workspace: Workspace) -> BeforeAndAfter:
        before = work = workspace.snapshot()
        if kind_of(self.key).in_files:  # What git has of a file that it converts may be a pointer or ciphertext.
            converted = workspace.repository.converted(work.catalogue.documents)
            before = workspace.at().with_files({path: work.file(path) for path in converted})
        elif kind_of(self.key).committed:
            before = Inbox(workspace).ranges.get(self.key).before
        files, conflicts, _ = before.attempt(self.changes)
        after = before.with_files(files)
        failed = {conflict.change.id for conflict in conflicts}
        paths = [path for change in self.changes for path in change.paths]
        agents = {agent.id: agent for path in paths if (agent := after.owner(path) or before.owner(path))}
        for agent in agents.values():
            # A change to an expert lands in its draft, which loads only once it is current.
            if layout_of(agent).has_iterations and join(agent.root, CURRENT) not in files:
                before, after = (_with_basis_current(side, agent) for side in (before, after))
        fitting = tuple(change.id for change in self.changes if change.id not in failed)
        left_out = tuple(f"A change is left out: {conflict.message}" for conflict in conflicts)
        return BeforeAndAfter(before, after, tuple(agents.values()), fitting, left_out)


@dataclass(frozen=True)
class IterationsSubject:
    agent: Agent
    before: str  # An iteration's folder.
    after: str

    @property
    def key(self) -> str:
        return f"{self.before}..{self.after}"

    @property
    def captions(self) -> tuple[str, str]:
        before, after = (name_of(folder).replace("-", " ").capitalize() for folder in (self.before, self.after))
        return before, after

    @property
    def title(self) -> str:
        return f"{self.captions[1]} against {self.captions[0].lower()}"

    def sides(self, workspace: Workspace) -> BeforeAndAfter:
        snapshot = workspace.snapshot()
        before, after = (_with_current(snapshot, self.agent, folder) for folder in (self.before, self.after))
        return BeforeAndAfter(before, after, (self.agent,))


Subject = ProposalSubject | IterationsSubject


def proposal_subject(workspace: Workspace, proposal_id: str) -> ProposalSubject:
    """The changes that have not been rejected, in the reviewer's wording."""
    inbox, snapshot = Inbox(workspace), workspace.snapshot()
    proposal = inbox.get(proposal_id, snapshot)
    ruling = Ruling(proposal, inbox.pending(snapshot).verdicts.get(proposal.id, {}))
    standing = tuple(ruling.final(change) for change in proposal.changes if change not in ruling.rejected)
    return ProposalSubject(proposal.id, proposal.title, standing)


def iterations_subject(snapshot: Snapshot, after: str, before: str | None = None) -> IterationsSubject:
    """Without `before`, the current iteration."""
    agent, iterations, iteration = find_iteration(snapshot, after)
    other = find_iteration(snapshot, before)[2] if before else iterations.current
    if other is None or other == iteration or other not in iterations.all:
        raise StudioError(f"Name another iteration of {agent.name} to compare {name_of(iteration.folder)} with.")
    return IterationsSubject(agent, other.folder, iteration.folder)


def _prompt(snapshot: Snapshot, agent: Agent, task: str) -> Prompt:
    """An agent may have other documents on each side, or exist on only one."""
    same = next((each for each in snapshot.agents if each.id == agent.id), None)
    return snapshot.prompt(same, task) if same else Prompt(())


def _with_basis_current(snapshot: Snapshot, agent: Agent) -> Snapshot:
    basis = iterations_of(snapshot, agent.root).basis
    return _with_current(snapshot, agent, basis.folder) if basis else snapshot


def _with_current(snapshot: Snapshot, agent: Agent, folder: str) -> Snapshot:
    return snapshot.with_files({join(agent.root, CURRENT): File(name_of(folder).encode(), LINK)})
