"""A read-only view of a commit or of the files on disk."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from studio.errors import FileUnreadable, StudioError
from studio.knowledge.change import Change, Conflict
from studio.knowledge.config import CONFIG_PATH, Config, read_config
from studio.knowledge.document import LINK, Document, File, Files, Problem, parse
from studio.knowledge.entry import Entry, Split
from studio.knowledge.layouts import (
    NAMING_KEYS,
    Catalogue,
    discover,
    discover_unlisted,
    layout_of,
    shapes_the_catalogue,
)
from studio.knowledge.layouts.base import Agent, DocumentInfo
from studio.knowledge.loading import Context, Loading
from studio.knowledge.paths import label_of
from studio.knowledge.prompt import Prompt
from studio.knowledge.real_prompt import RealPrompt
from studio.knowledge.tools import Contexts
from studio.knowledge.tools.tool_files import ToolFiles
from studio.repository import Blob
from studio.text.encoding import UTF8

_LARGEST_CACHED = 256 * 1024
_parse_cached = lru_cache(maxsize=256)(parse)


class Snapshot:
    """Files are read when first asked for. Any thread may use one, but never the UI thread."""

    def __init__(
        self,
        listing: Mapping[str, Blob],
        load: Callable[[str], File | None],
        committed: Container[str] | None = None,
        revision: str | None = None,
        status: Mapping[str, str] | None = None,
    ) -> None:
        self.listing = listing
        self.revision = revision  # The commit that it shows, or that the work tree stands on.
        self.status = status or {}  # For the work tree: git's status letters of each uncommitted path.
        self.flagged: Mapping[str, tuple[str, ...]] = {}  # For the index: the files that git was told not to watch.
        self.not_downloaded: Container[str] = ()  # In a partial clone: ids of the versions that git has not fetched.
        self.real_prompts: Mapping[str, RealPrompt] = {}  # For the work tree, by agent id. They overrule a layout.
        self._load = lru_cache(maxsize=256)(load)
        self._parse_large = lru_cache(maxsize=2)(parse)  # A proposal may aim every one of its changes at one of these.
        self._committed = listing if committed is None else committed

    @cached_property
    def paths(self) -> Sequence[str]:
        """Every file that git does not ignore and that this clone has, sorted."""
        return sorted(path for path, blob in self.listing.items() if blob.id not in self.not_downloaded)

    @cached_property
    def config(self) -> Config:
        return read_config(self.read(CONFIG_PATH))

    @cached_property
    def catalogue(self) -> Catalogue:
        return discover(self)

    @property
    def agents(self) -> tuple[Agent, ...]:
        return self.catalogue.agents

    @property
    def experts(self) -> list[Agent]:
        return [agent for agent in self.agents if layout_of(agent).has_iterations]

    def agent(self, name: str) -> Agent:
        return self.catalogue.agent(name)

    def answering_to(self, name: str | None) -> "Snapshot":
        """Itself, or a view whose agents are the unlisted ones if the name is one of theirs. Only for reading."""
        # Hooks pass a listed agent's name, and must not wait for a second discovery.
        if not name or self.catalogue.having("name", name):
            return self
        for key in NAMING_KEYS:
            if self.catalogue.having(key, name):
                break
            if self._unlisted.catalogue.having(key, name):
                return self._unlisted
        return self

    @cached_property
    def _unlisted(self) -> "Snapshot":
        view = self.with_files({})
        view.catalogue = discover_unlisted(self, self.catalogue)
        return view

    def owner(self, path: str) -> Agent | None:
        return self.catalogue.owner(path)

    def info(self, path: str) -> DocumentInfo | None:
        found = self.catalogue.documents.get(path)
        return found[1] if found else None

    def is_link(self, path: str) -> bool:
        return path in self.listing and self.listing[path].mode == LINK

    def is_committed(self, path: str) -> bool:
        return path in self._committed

    def file(self, path: str) -> File | None:
        """Cut off just past the 8 MB limit."""
        return self._load(path) if path in self.listing else None

    def read(self, path: str) -> bytes | None:
        """None for a file that is absent, ignored or a link."""
        file = self.file(path)
        return file.data if file and file.mode != LINK else None

    def under(self, folder: str) -> list[str]:
        return [path for path in self.paths if path.startswith(folder + "/")]

    def split_of(self, path: str) -> Split | None:
        info = self.info(path)
        return self.config.split_of(path) or (info.split if info else None)

    def parse(self, path: str, data: bytes, split: Split | None = None) -> Document:
        cached = _parse_cached if len(data) <= _LARGEST_CACHED else self._parse_large
        return cached(path, data, split or self.split_of(path))

    def document(self, path: str) -> Document:
        """A file that is gone or cannot be read is a document with a problem."""
        try:
            if (data := self.read(path)) is not None:
                return self.parse(path, data)
            cause = "it is a link, which is not followed" if self.is_link(path) else "there is no such file"
        except FileUnreadable as error:
            cause = error.cause[:1].lower() + error.cause[1:]
        except StudioError as error:
            cause = error.message.rstrip(".")
        return Document(path, b"", "", UTF8, "whole", problem=Problem(cause))

    def entries(self, agent: Agent | None = None) -> Iterator[Entry]:
        """Those of one agent or of all, without the records of learning logs."""
        for each in (agent,) if agent else self.agents:
            for info in each.documents:
                if info.access != "log":
                    yield from self.document(info.path).entries

    def prompt(self, agent: Agent, task: str = "", design: str = "") -> Prompt:
        return layout_of(agent).prompt(self, agent, task, design)

    @cached_property
    def contexts(self) -> Contexts:
        return Contexts(ToolFiles(self))

    def context(self, tool: str, folder: str = "", touching: Sequence[str] = ()) -> Context:
        """What a tool is given when it is started in a folder, and once it has read those files."""
        return self.contexts.of(tool, folder, touching)

    def loading(self, path: str) -> Loading:
        """When a file reaches its agent."""
        if found := self.catalogue.documents.get(path):
            real = self.real_prompts.get(found[0].id)
            return (real and real.loading(self.document(path).entries)) or layout_of(found[0]).loading(self, *found)
        return next(iter(self.contexts.loadings(path)), Loading("never", "It is not one of an agent's files."))

    def always_loaded(self, agent: Agent) -> Prompt:
        """The part of its prompt that counts towards its budget."""
        return layout_of(agent).always_loaded(self, agent)

    def never_loaded(self, entry: Entry) -> str:
        agent = self.owner(entry.path)
        if agent and (real := self.real_prompts.get(agent.id)) and (reason := real.misses(entry)) is not None:
            return reason
        return layout_of(agent).never_loaded(self, agent, entry) if agent else ""

    def is_assumed(self, entry: Entry) -> bool:
        """Whether what `never_loaded` says of it is only a guess."""
        if (agent := self.owner(entry.path)) and (real := self.real_prompts.get(agent.id)):
            return not real.knows(entry)
        return self.loading(entry.path).certainty == "assumed"

    def writable(self, agent: Agent) -> list[str]:
        return layout_of(agent).writable(self, agent)

    def is_sealed(self, path: str) -> bool:
        agent = self.owner(path)
        return bool(agent and layout_of(agent).is_sealed(self, agent, path))

    def proposal_path(self, path: str) -> str:
        """How a proposal names a file: any iteration's is `current/…`."""
        agent = self.owner(path)
        return layout_of(agent).proposal_path(self, agent, path) if agent else path

    def locate(self, path: str) -> str:
        """The file that a proposal's path stands for: `current/…` is the draft's, or else the current iteration's."""
        agent = self.owner(path)
        return layout_of(agent).locate(self, agent, path) if agent else path

    def scaffold(self, path: str) -> str:
        agent = self.owner(path)
        return layout_of(agent).scaffold(agent, path) if agent else f"# {label_of(path)}\n"

    def target(self, path: str) -> Document:
        """The document to write a change against, under its proposal path. One that does not exist yet is empty."""
        located = self.locate(path)
        if located in self.listing:
            found = self.document(located).readable()
            return found if located == path else self.parse(path, found.data, found.split)
        empty = self.scaffold(path).encode()
        return self.parse(path, empty, self.with_files({located: File(empty)}).split_of(located))

    def as_proposed(self, change: Change) -> Change:
        """With its files named as a proposal names them, which `route` reverses."""
        return change.repathed({path: self.proposal_path(path) for path in change.paths})

    def route(self, changes: Sequence[Change]) -> tuple[list[Change], list[Change]]:
        """What must be done first, such as starting a draft, and the changes with the paths that get written."""
        by_agent: dict[str, tuple[Agent, list[str]]] = {}
        for path in {path for change in changes for path in change.paths}:
            if agent := self.owner(path):
                by_agent.setdefault(agent.id, (agent, []))[1].append(path)
        routes: dict[str, str] = {}
        first: list[Change] = []
        for agent, paths in by_agent.values():
            found, needed = layout_of(agent).route(self, agent, paths)
            routes, first = routes | found, first + needed
        return first, [change.repathed(routes) if routes else change for change in changes]

    def attempt(self, changes: Sequence[Change]) -> tuple[Files, list[Conflict], list[Change]]:
        """Routes a proposal's changes and applies those that fit. The conflicts name the routed ones, given last."""
        from studio.knowledge.applying import attempt  # Opening a workspace does not need it.

        first, routed = self.route(changes)
        return *attempt([*first, *routed], self), routed

    def apply(self, changes: Sequence[Change]) -> Files:
        """The same, for changes that must all fit. Raises the first `Conflict`."""
        files, conflicts, _ = self.attempt(changes)
        if conflicts:
            raise conflicts[0]
        return files

    def with_files(self, files: Files) -> "Snapshot":
        """As it would be with these files written, or deleted where None."""
        listing = dict(self.listing)
        for path, file in files.items():
            if file:
                listing[path] = Blob(file.mode, "")
            else:
                listing.pop(path, None)
        files, load = dict(files), self._load
        changed = Snapshot(listing, lambda path: files.get(path) or load(path), self._committed, self.revision)
        changed.not_downloaded, changed.real_prompts = self.not_downloaded, self.real_prompts
        changed.inherit(self, list(files))
        return changed

    def inherit(self, other: "Snapshot", altered: Sequence[str]) -> None:
        """Takes over the agents of a snapshot that differs only in `altered`, unless that could change them."""

        def mode(snapshot: Snapshot, path: str) -> str | None:
            return snapshot.listing[path].mode if path in snapshot.listing else None

        if "catalogue" in vars(other) and not any(
            shapes_the_catalogue(other.catalogue, path, appeared_or_went=mode(self, path) != mode(other, path))
            for path in altered
        ):
            self.catalogue = other.catalogue
