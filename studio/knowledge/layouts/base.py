"""What a layout must answer: where its agents are, how their files split, who may write, and what is loaded."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from studio.knowledge.change import Change
from studio.knowledge.config import Config
from studio.knowledge.document import Document, File
from studio.knowledge.entry import Entry, Split
from studio.knowledge.paths import label_of
from studio.knowledge.prompt import Part, Prompt
from studio.knowledge.sources import Source
from studio.text.encoding import with_lf

Access = Literal["open", "people", "log", "sealed"]


@dataclass(frozen=True)
class DocumentInfo:
    path: str
    label: str
    access: Access = "open"
    split: Split | None = None
    section: str = ""  # A level of the tree between the agent and the document.
    twin_of: str = ""  # The copy that is used in place of this one.


@dataclass(frozen=True)
class Agent:
    id: str
    name: str
    layout: str
    root: str  # The folder that its knowledge is in, or will be in.
    documents: tuple[DocumentInfo, ...]
    status: str = ""
    fixtures: tuple[str, ...] = ()  # Files that are the agent's but hold no entries, such as links.


class Tree(Source, Protocol):
    """The files that a layout looks at."""

    @property
    def paths(self) -> Sequence[str]: ...

    @property
    def config(self) -> Config: ...

    def is_link(self, path: str) -> bool: ...

    def is_committed(self, path: str) -> bool: ...

    def document(self, path: str) -> Document: ...


class Layout(ABC):
    name: str
    label: str
    summary: str

    @abstractmethod
    def discover(self, tree: Tree, paths: Sequence[str]) -> list[Agent]:
        """The agents among `paths`, which are sorted and unclaimed by other layouts."""

    @abstractmethod
    def prompt(self, tree: Tree, agent: Agent, task: str, design: str) -> Prompt: ...

    @abstractmethod
    def starter(self) -> dict[str, File]:
        """The smallest useful set of files."""

    def never_loaded(self, tree: Tree, agent: Agent, entry: Entry) -> str:
        """Why the agent is never given this entry, or nothing."""
        return ""

    def writable(self, tree: Tree, agent: Agent) -> list[str]:
        """The paths that a model may be offered, as a proposal names them. Some may not exist yet."""
        return [info.path for info in agent.documents if info.access == "open" and not info.twin_of]

    def scaffold(self, agent: Agent, path: str) -> str:
        """The text of a new document, before its first entry."""
        return f"# {label_of(path)}\n"

    def is_sealed(self, tree: Tree, agent: Agent, path: str) -> bool:
        """Whether the path, which need not exist, is somewhere that never changes."""
        return False

    def proposal_path(self, tree: Tree, agent: Agent, path: str) -> str:
        """How a proposal names a file."""
        return path

    def locate(self, tree: Tree, agent: Agent, path: str) -> str:
        """The file that a proposal's path stands for today."""
        return path

    def route(self, tree: Tree, agent: Agent, paths: Sequence[str]) -> tuple[dict[str, str], list[Change]]:
        """Where a proposal's paths are written, and the changes that must come first."""
        return {}, []

    def completions(self, committed: Tree, tree: Tree, agent: Agent) -> dict[str, File]:
        """Files that a commit must add so that `tree` means what it did before it was committed."""
        return {}


def file_parts(tree: Tree, infos: Sequence[DocumentInfo]) -> list[Part]:
    parts = [Part(info.label, text_of(tree, info.path), info.path) for info in infos]
    return [part for part in parts if part.text]


def text_of(tree: Tree, path: str) -> str:
    return with_lf(tree.document(path).readable().text).strip("\n")


def request_parts(tree: Tree, task: str, design: str) -> list[Part]:
    """The end of a prompt: the design context, then the task."""
    parts = [Part("Design context", text_of(tree, design), design)] if design else []
    return [*parts, Part("Task", f"# Task\n\n{task}")] if task else parts
