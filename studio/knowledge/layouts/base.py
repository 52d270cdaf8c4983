"""What a layout declares: its files, who may write them, where new ones go, and what is loaded."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from studio.knowledge.change import Change
from studio.knowledge.config import Config
from studio.knowledge.document import Document, File, Source
from studio.knowledge.entry import Entry, Split
from studio.knowledge.entry_form import lesson_groups
from studio.knowledge.entry_labels import group_label
from studio.knowledge.loading import Context, Loading
from studio.knowledge.log_format import log_names
from studio.knowledge.memory_index import loaded_index
from studio.knowledge.paths import join, label_of, name_of
from studio.knowledge.prompt import Part, Prompt
from studio.knowledge.tools import Contexts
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
    role: str = ""  # The part that it plays, in its layout's own words.
    shapes_catalogue: bool = False  # Its contents decide which documents there are, as an import does.


@dataclass(frozen=True)
class Agent:
    id: str
    name: str
    layout: str
    root: str  # The folder that its knowledge is in, or will be in.
    documents: tuple[DocumentInfo, ...]
    status: str = ""
    fixtures: tuple[str, ...] = ()  # Files that are the agent's but hold no entries, such as links.
    heading: str = ""  # In the tree, if not its layout's label.
    owns_root: bool = True  # A lone file such as AGENTS.md does not own the folder that it is in.
    tool: str = ""  # The coding agent whose context is its prompt.
    picked_as: str = ""  # The path that was asked for, if it has only the documents there.

    @property
    def address(self) -> str:
        """The name that picks it again."""
        return self.picked_as or self.id


@dataclass(frozen=True)
class LessonPlace:
    """The end of a list or a file, an absent JSON field, or the folder of a discipline, skill or note to be started."""

    path: str
    group: str = ""
    kind: Literal["entry", "field", "discipline", "skill", "note"] = "entry"
    loaded: bool = True

    @property
    def label(self) -> str:
        if self.kind == "note":
            return f"A new note in {name_of(self.path)}" if self.path else "A new note"
        if self.kind in ("discipline", "skill"):
            return f"A new {self.kind}"
        return " › ".join(filter(None, (label_of(self.path), group_label(self.path, self.group))))


class Tree(Source, Protocol):
    """The files that a layout looks at."""

    @property
    def paths(self) -> Sequence[str]: ...

    @property
    def config(self) -> Config: ...

    def is_link(self, path: str) -> bool: ...

    def is_committed(self, path: str) -> bool: ...

    def document(self, path: str) -> Document: ...

    def owner(self, path: str) -> Agent | None: ...

    def info(self, path: str) -> DocumentInfo | None: ...

    @property
    def contexts(self) -> Contexts: ...

    def context(self, tool: str, folder: str = "", touching: Sequence[str] = ()) -> Context: ...


class Layout(ABC):
    name: str
    label: str
    summary: str
    order: int  # The lowest claims files first, and comes first in the tree.
    endings: tuple[str, ...] = (".md",)  # Of its files' names, in lower case. A new file gets the first.
    word_joiner = "-"  # In a new file's name.
    links: tuple[str, ...] = ()  # The names of the links that it looks at, whatever their ending.
    read_to_discover: tuple[str, ...] = ()  # The names, in lower case, of the files whose contents `discover` reads.

    keeps_log = False  # Each approved change is also recorded in the agent's learning log.
    has_iterations = False  # Its agents are experts, which can be promoted, exported and put in the lab.
    answers_questions = False  # Its agents learn from conversations and benchmarks, and may have a knowledge store.
    reflects = False  # Its agents learn from the coding tasks that they finish.
    owns_its_folder = False  # Nothing in an agent's folder is code, and no colleague writes there.
    may_be_one_file = False  # An agent with a single document is shown as that document.

    @abstractmethod
    def discover(self, tree: Tree, paths: Sequence[str]) -> list[Agent]:
        """The agents among `paths`, which are sorted, have its endings, and are unclaimed by other layouts."""

    @abstractmethod
    def prompt(self, tree: Tree, agent: Agent, task: str, design: str) -> Prompt: ...

    @abstractmethod
    def starter(self) -> dict[str, File]:
        """The smallest useful set of files."""

    def loading(self, tree: Tree, agent: Agent, info: DocumentInfo) -> Loading:
        """When the agent is given this document. By default the user's own code builds the prompt, so it is assumed."""
        if info.access == "log":
            return Loading("never", "The learning log is a record for people.")
        reasons = [self.never_loaded(tree, agent, entry) for entry in tree.document(info.path).entries]
        if reasons and all(reasons):
            return Loading("never", reasons[0])
        return Loading("always", "It is part of the agent's prompt.")

    def principles(self, tree: Tree, agent: Agent) -> list[str]:
        """The files that a task can bring into the prompt."""
        return []

    def always_loaded(self, tree: Tree, agent: Agent) -> Prompt:
        """The part of the prompt that counts towards the budget."""
        return self.prompt(tree, agent, "", "")

    def never_loaded(self, tree: Tree, agent: Agent, entry: Entry) -> str:
        """Why the agent is never given this entry, or nothing."""
        return ""

    def writable(self, tree: Tree, agent: Agent) -> list[str]:
        """The paths that a model may be offered, as a proposal names them. Some may not exist yet."""
        return [info.path for info in agent.documents if info.access == "open" and not info.twin_of]

    def places(self, tree: Tree, agent: Agent, document: Document) -> list[LessonPlace]:
        """Where in one of its writable documents a new lesson can go."""
        path = document.path
        if document.split in ("h2", "whole"):
            return [LessonPlace(path)]
        if document.split != "json":
            return [LessonPlace(path, group) for group in lesson_groups(document)]
        usual = tree.parse(path, self.scaffold(agent, path).encode()).groups
        no_texts = {entry.group for entry in document.entries if entry.literal or entry.kind == "field"}
        no_texts |= {group.name for group in document.groups if group.holds_fields}
        lists = [group.name for group in (*document.groups, *usual) if not group.holds_fields]
        return [LessonPlace(path, name) for name in dict.fromkeys(lists) if name not in no_texts]

    def folder_places(self, agent: Agent) -> dict[str, LessonPlace]:
        """By kind, the folders in which a lesson or a person can start a file."""
        return {}

    def new_path(self, agent: Agent, slug: str) -> str:
        """Where a person's new document goes, as a proposal names it."""
        return join(agent.root, slug + self.endings[0])

    def section_prefix(self, path: str) -> str:
        """The word before the title of a file's first section, which then also gets a date and related files."""
        return ""

    def log_paths(self, agent: Agent) -> Iterator[str]:
        """Where its learning logs are or will be, in order and without end. The agent itself writes the first."""
        present = {name_of(info.path).lower(): info.path for info in agent.documents if info.access == "log"}
        return (present.get(name, join(agent.root, name)) for name in (log_names() if self.keeps_log else ()))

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


def skill_path(folder: str, slug: str, siblings: Sequence[str]) -> str:
    """A new skill gets a folder of its own, unless those beside it are single files."""
    is_flat = siblings and not any(name_of(path).lower() == "skill.md" for path in siblings)
    return join(folder, f"{slug}.md" if is_flat else f"{slug}/SKILL.md")


def file_parts(tree: Tree, infos: Sequence[DocumentInfo]) -> list[Part]:
    parts = [Part(info.label, text_of(tree, info.path), info.path) for info in infos]
    return [part for part in parts if part.text]


def memory_parts(tree: Tree, indexes: Sequence[DocumentInfo]) -> list[Part]:
    parts = [Part(info.label, loaded_index(tree.document(info.path).readable().text), info.path) for info in indexes]
    return [part for part in parts if part.text]


def text_of(tree: Tree, path: str) -> str:
    return with_lf(tree.document(path).readable().text).strip("\n")


def request_parts(tree: Tree, task: str, design: str) -> list[Part]:
    """The end of a prompt: the design context, then the task."""
    parts = [Part("Design context", text_of(tree, design), design)] if design else []
    return [*parts, Part("Task", f"# Task\n\n{task}")] if task else parts
