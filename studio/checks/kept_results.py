"""What the last check of a large workspace found for each agent, so that the next looks only at what changed.

A result names the version of each file that it rests on.
"""

import pickle
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from studio.checks.citations import EVERY_PATH
from studio.checks.finding import Finding
from studio.checks.scope import ALL_CODE
from studio.checks.tool_copies import role_of
from studio.errors import StudioError
from studio.knowledge.document import File
from studio.knowledge.entry import digest_of
from studio.knowledge.layouts.base import Agent
from studio.repository.log import merge_base, shallow_commits
from studio.result_cache import ResultCache, program_version
from studio.text.ranking import WordIndex
from studio.workspace import Snapshot, Workspace
from studio.workspace.marks import all_marks

_RECORDS = ".studio/"


@dataclass
class AgentResult:
    findings: list[Finding]  # From its documents alone.
    rests_on: dict[str, str]
    lessons: list[str]  # The words of each.
    compared: list[Finding] = field(default_factory=list)  # From comparing its lessons with everyone's.
    partners: set[str] = field(default_factory=set)  # The agents that have a twin of one of them.


class WatchedSnapshot(Snapshot):
    """Notes the files that are read."""

    def __init__(self, snapshot: Snapshot, consulted: set[str]) -> None:
        vars(self).update(vars(snapshot))
        vars(self).pop("contexts", None)  # It reads through the snapshot that it was made for.
        self._consulted = consulted

    def file(self, path: str) -> File | None:
        self._consulted.add(path)
        return super().file(path)


class KeptResults:
    def __init__(self, workspace: Workspace, snapshot: Snapshot, rules: Sequence[str]) -> None:
        self._workspace, self._snapshot = workspace, snapshot
        self._cache = ResultCache("checks", (str(workspace.folder), rules))
        self._versions: dict[str, str] = {}  # `cache` would make a cycle, which keeps every finding alive.
        self._packed = self._load()
        self.are_there = bool(self._packed)

    @cached_property
    def earlier(self) -> dict[str, AgentResult]:
        return {agent: pickle.loads(data) for agent, data in self._packed.items()}

    def still_good(self, agent: Agent) -> AgentResult | None:
        """A tool's own files load each other in too many ways to follow, and are few."""
        result = None if agent.tool else self.earlier.get(agent.id)
        return result if result and result.rests_on == self.versions(result.rests_on) else None

    def versions(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: self._version(path) for path in paths}

    def affected_by(self, changed: Mapping[str, AgentResult]) -> set[str]:
        """These agents, and those that had or may now have a twin of one of their lessons."""
        if self.earlier.keys() <= changed.keys():
            return set(changed)
        found, new = set(changed), []
        for agent, result in changed.items():
            before = self.earlier.get(agent, AgentResult([], {}, []))
            found |= before.partners
            new += [set(words.split()) for words in {*result.lessons} - {*before.lessons}]
        others = [(agent, words) for agent, r in self.earlier.items() if agent not in found for words in r.lessons]
        if new and others:
            wanted = set().union(*new)
            index = WordIndex(wanted.intersection(words.split()) for _, words in others)
            for words in new:
                near = ((others[at][0], others[at][1].split()) for at in index.near(words))
                found |= {agent for agent, its in near if 5 * len(words.intersection(its)) > len(words) + len(its)}
        return found

    def keep(self, results: Mapping[str, AgentResult]) -> None:
        if not results:
            return
        for agent, result in results.items():
            self._packed[agent] = pickle.dumps(result)
        self._cache.write((self._premises, self._snapshot.revision, self._packed))

    def _load(self) -> dict[str, bytes]:
        if not (kept := self._cache.read()):
            return {}
        premises, revision, packed = kept
        now = str(self._snapshot.revision)
        is_ancestor = revision == now or merge_base(self._workspace.repository, revision, now) == revision
        return dict(packed) if premises == self._premises and is_ancestor else {}

    @cached_property
    def _premises(self) -> str:
        """What any finding may rest on: the program, the settings of git and of tools, pins, and who has which file."""
        snapshot, documents = self._snapshot, self._snapshot.catalogue.documents
        settings = [path for path in self._outside_documents if "/." in f"/{path}"]
        instructions = [path for path in documents if (role := role_of(path)) and not role[1]]
        owners = [(agent.id, agent.name, info) for agent, info in documents.values() if info.access != "log"]
        pins = [mark.id for mark in all_marks(snapshot) if mark.kind == "pinned"]
        shallow = sorted(shallow_commits(self._workspace.repository))
        files = self.versions([*settings, *instructions])
        printed = {agent: prompt.lists for agent, prompt in sorted(snapshot.real_prompts.items())}
        return digest_of(repr((program_version(), snapshot.config, files, owners, pins, shallow, printed)))

    @cached_property
    def _outside_documents(self) -> Collection[str]:
        snapshot = self._snapshot
        return [path for path in snapshot.paths if not path.startswith(_RECORDS) and not snapshot.info(path)]

    def _version(self, path: str) -> str:
        if path not in self._versions:
            self._versions[path] = self._version_of(path)
        return self._versions[path]

    def _version_of(self, path: str) -> str:
        snapshot = self._snapshot
        if path == EVERY_PATH:
            return digest_of(repr(self._outside_documents))
        if path == ALL_CODE:
            return digest_of(repr(self.versions(self._outside_documents)))
        if path not in snapshot.listing:
            return ""
        version = snapshot.listing[path].id
        with suppress(StudioError):
            version = version or digest_of(repr(snapshot.file(path)))
        return version + snapshot.status.get(path, "")
