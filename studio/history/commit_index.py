"""The whole log at one commit, and every agent and document that it has ever held."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from studio.history.pairing import holds_entries
from studio.history.versions import Versions
from studio.knowledge.config import CONFIG_PATH
from studio.knowledge.document import File
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import CURRENT
from studio.knowledge.paths import name_of
from studio.repository import Blob
from studio.repository.log import Commit, Touch, read_log
from studio.workspace import Snapshot


@dataclass(frozen=True)
class Filter:
    """What is left empty does not narrow."""

    agent: str = ""  # An id.
    path: str = ""  # A document, which is followed through renames, or a folder.
    person: str = ""  # An author or a reviewer.
    origin: str = ""
    since: date | None = None
    until: date | None = None
    unreviewed: bool = False  # Only the changes that still stand and that nobody has approved.


EVERYTHING = Filter()


class CommitIndex:
    def __init__(self, versions: Versions, head: str | None, earlier: "CommitIndex | None" = None) -> None:
        """Where `head` only adds to an `earlier` index, just the new commits are read."""
        self._versions, self.head = versions, head
        self.commits: dict[str, Commit] = {}
        repository = versions.repository
        if head and earlier and earlier.head and repository.commit_id(earlier.head):
            added = read_log(repository, head, f"^{earlier.head}")
            if any(earlier.head in commit.parents for commit in added.values()):
                self.commits = added | earlier.commits
        if head and not self.commits:
            self.commits = read_log(repository, head)
        self.known = self._every_file_ever()

    def _every_file_ever(self) -> Snapshot:
        """The layouts, shown each file that there ever was, also recognise knowledge that has moved or gone."""
        listing: dict[str, Blob] = {}
        for commit in self.commits.values():
            for _, path, old, new, mode in commit.touches.values():
                if path not in listing and mode.startswith(("10", "12")):
                    listing[path] = Blob(mode, new or old)
        if config := self._versions.blob(self.head, CONFIG_PATH) if self.head else "":
            listing[CONFIG_PATH] = listing[CONFIG_PATH]._replace(id=config)
        else:
            listing.pop(CONFIG_PATH, None)
        return Snapshot(listing, lambda path: File(self._versions.data(listing[path].id), listing[path].mode))

    @cached_property
    def _filtered(self) -> Container[str]:
        return self._versions.filtered(self.known.catalogue.documents)

    def is_knowledge(self, touch: Touch) -> bool:
        catalogue = self.known.catalogue
        if touch.path in catalogue.documents:
            return holds_entries(touch) and touch.path not in self._filtered
        return touch.path in catalogue.fixtures and name_of(touch.path) == CURRENT

    @cached_property
    def touched(self) -> dict[str, tuple[Touch, ...]]:
        """The commits that touched knowledge. A merge counts only for files that it took from no parent whole."""
        found = {}
        for commit in self.commits.values():
            touches = [touch for touch in commit.touches.values() if self.is_knowledge(touch)]
            for parent in commit.parents[1:]:
                touches = [touch for touch in touches if self._versions.blob(parent, touch.path) != touch.new]
            if touches:
                found[commit.id] = tuple(touches)
        return found

    def paths_of(self, agent_id: str) -> set[str]:
        """An agent that has moved is found under its name too."""
        names = {(agent.name, agent.layout) for agent in self.known.agents if agent.id == agent_id}
        namesakes = [agent for agent in self.known.agents if (agent.name, agent.layout) in names]
        agents = [agent for agent in namesakes if agent.id == agent_id or not self._exists(agent)]
        return {path for agent in agents for path in (*(info.path for info in agent.documents), *agent.fixtures)}

    def mainline(self) -> Iterator[Commit]:
        """First parents, newest first: the states that the branch itself went through."""
        commit = self.commits.get(self.head or "")
        while commit:
            yield commit
            commit = self.commits.get(commit.parents[0]) if commit.parents else None

    def _exists(self, agent: Agent) -> bool:
        return any(self._versions.blob(str(self.head), info.path) for info in agent.documents)
