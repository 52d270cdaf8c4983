"""The rows of the tree, as plain values, and the keys that name them from one reading to the next."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from studio.knowledge.change import Change
from studio.knowledge.entry import Entry, Locator, digest_of
from studio.knowledge.entry_labels import entry_label as entry_label
from studio.knowledge.entry_labels import group_label as group_label
from studio.knowledge.entry_labels import without_links as without_links
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent
from studio.knowledge.loading import Loading

Kind = Literal["heading", "agent", "section", "document", "group", "entry", "removed", "more"]
ROOT = ""
PAGE = 400
"""How many entries of a long list are shown at a time."""


@dataclass(frozen=True)
class Spot:
    """What to select. The nearest thing that still exists is chosen."""

    agent: str = ""
    section: str = ""
    path: str = ""
    group: str = ""
    locator: Locator | None = None
    text: str = ""  # The entry's, to follow it when it has been reworded.
    among: tuple[Entry, ...] = ()  # Its neighbours then, so that none of them is taken for it.
    former: Locator | None = None  # Where it is if the change that led here has been taken back.

    @classmethod
    def after(cls, change: Change) -> "Spot":
        text = (change.before if change.action == "remove" else change.after) or ""
        if change.on_file or change.kind in ("gap", "spacing"):
            return cls(path=change.destination)
        locator = Locator(change.destination, change.group, digest_of(text))
        former = replace(change.target, path=change.path) if change.target else None
        return cls(path=change.destination, group=change.group, locator=locator, text=text, former=former)


class Node(NamedTuple):
    """A tuple, because hundreds are made and compared for each outline."""

    key: str
    kind: Kind
    label: str
    agent: str = ""  # Its id.
    section: str = ""
    path: str = ""
    group: str = ""
    entry: Entry | None = None  # A document that is one entry has it too.
    note: str = ""  # A count or a status.
    icon: str = ""
    pending: bool = False
    opens: bool = False
    writable: bool = False
    is_broken: bool = False
    loading: Loading | None = None  # Of a document.

    @property
    def spot(self) -> Spot:
        locator, text = (self.entry.locator, self.entry.text) if self.entry else (None, "")
        return Spot(self.agent, self.section, self.path, self.group, locator, text)

    @property
    def movable(self) -> bool:
        return self.writable and self.kind == "entry" and self.entry is not None and self.entry.kind != "field"


@dataclass(frozen=True)
class Wanted:
    opened: frozenset[str]
    in_view: frozenset[str]
    pages: Mapping[str, int]
    """How many pages of a long list have been asked for."""
    spot: Spot | None = None


@dataclass(frozen=True)
class Outline:
    children: Mapping[str, tuple[Node, ...]]
    way: tuple[str, ...] = ()
    """The keys from the top down to the spot."""


def is_one_file(agent: Agent) -> bool:
    """Such an agent and its document share a row."""
    return layout_of(agent).may_be_one_file and len(agent.documents) == 1


def agent_key(agent: Agent) -> str:
    return document_key(agent.documents[0].path) if is_one_file(agent) else f"agent\n{agent.id}"


def section_key(agent: Agent, section: str) -> str:
    return f"section\n{agent.id}\n{section}"


def document_key(path: str) -> str:
    return f"document\n{path}"


def group_key(path: str, group: str) -> str:
    return f"group\n{path}\n{group}"


def entry_key(path: str, locator: Locator) -> str:
    return f"entry\n{path}\n{locator.group}\n{locator.digest}\n{locator.occurrence}"


def bare_node(agent: Agent) -> Node:
    """An agent's row as far as it is known without reading a file."""
    if is_one_file(agent):
        return Node(agent_key(agent), "document", agent.name, agent.id, path=agent.documents[0].path, opens=True)
    return Node(agent_key(agent), "agent", agent.name, agent.id, note=agent.status, opens=bool(agent.documents))


def under_headings(rows: Iterable[tuple[Agent, Node]]) -> tuple[Node, ...]:
    nodes = []
    by_heading: dict[str, list[Node]] = {}
    for agent, node in rows:
        by_heading.setdefault(agent.heading or layout_of(agent).label, []).append(node)
    for heading, own in by_heading.items():
        nodes += [Node(f"heading\n{heading}", "heading", heading), *own]
    return tuple(nodes)
