"""Finds the file that a proposal means. It may be named from the workspace or from an agent's folder."""

import posixpath

from studio.errors import StudioError
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import CURRENT
from studio.knowledge.layouts.notes import can_be_included
from studio.knowledge.paths import folder_of, join
from studio.repository.disk import check_path
from studio.review.rights import NotKnowledge, refuse_unwritable
from studio.text.encoding import folded
from studio.workspace import Snapshot


def resolve_file(snapshot: Snapshot, file: str, agent: Agent | None) -> str:
    """The proposal path. The file need not exist yet."""
    name = check_path(file.strip().replace("\\", "/").removeprefix("./"))
    if snapshot.is_link(name):
        name = _link_target(snapshot, name)
    found = _existing(snapshot, [*(_within(snapshot, agent, name) if agent else []), name])
    if not found and not agent and not snapshot.owner(name):
        found = [path for each in snapshot.agents for path in _existing(snapshot, _within(snapshot, each, name))]
        found = found or [join(each.root, name) for each in snapshot.agents if _has_folder(each, folder_of(name))]
    if len(found) > 1:
        raise StudioError(f"“{file}” is ambiguous. Name the agent, or use one of: {', '.join(found[:10])}.")
    if not found and agent and not snapshot.owner(name) and name not in snapshot.listing:
        found = _within(snapshot, agent, name)
    path = found[0] if found else name
    refuse_unwritable(snapshot, path)
    owner = snapshot.owner(path)
    if not owner and not can_be_included(path):
        raise NotKnowledge(path)
    if agent and owner and owner.id != agent.id and all(layout_of(each).owns_its_folder for each in (owner, agent)):
        raise StudioError(f"{path} is {owner.name}'s. A specialist never writes another's knowledge.")
    return snapshot.proposal_path(path)


def _within(snapshot: Snapshot, agent: Agent, name: str) -> list[str]:
    """What the name could mean for this agent, first as a new file."""
    home, in_current = join(agent.root, name), join(agent.root, f"{CURRENT}/{name}")
    beside = [info.path for info in agent.documents if info.path.lower().endswith("/" + name.lower())]
    names_an_iteration = snapshot.locate(home) != home or snapshot.proposal_path(home) != home
    if snapshot.locate(in_current) != in_current and not names_an_iteration:
        return [in_current, home]
    return [home, *beside]


def _existing(snapshot: Snapshot, candidates: list[str]) -> list[str]:
    """The first candidate that is a document, in the document's own letter case."""
    for path in candidates:
        located, owner = snapshot.locate(path), snapshot.owner(path)
        if snapshot.info(located):
            return [path]
        documents = [info.path for info in owner.documents] if owner else snapshot.catalogue.documents
        if same := next((known for known in documents if folded(known) == folded(located)), None):
            return [same if located == path else snapshot.proposal_path(same)]
    return []


def _has_folder(agent: Agent, folder: str) -> bool:
    return bool(folder) and any(info.path.startswith(join(agent.root, folder) + "/") for info in agent.documents)


def _link_target(snapshot: Snapshot, path: str) -> str:
    link = snapshot.file(path)
    target = posixpath.normpath(posixpath.join(folder_of(path), link.data.decode(errors="replace") if link else ""))
    if not snapshot.info(target):
        raise StudioError(f"{path} is a link, and not to a knowledge file of this workspace.")
    return target
