"""Listing and searching entries, and building an agent's prompt. Hooks call these, so it imports no write path."""

from typing import Any

from studio.errors import StudioError
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import Agent
from studio.knowledge.prompt import Prompt
from studio.repository.disk import inside
from studio.workspace import Snapshot, Workspace


def listing(snapshot: Snapshot, name: str | None = None) -> list[tuple[Agent, list[str]]]:
    """One agent or all, each with the paths of the documents whose entries are listed. A log's are not."""
    agents = snapshot.agents if name is None else [snapshot.agent(name)]
    return [(agent, [info.path for info in agent.documents if info.access != "log"]) for agent in agents]


def search_entries(snapshot: Snapshot, query: str, name: str | None) -> tuple[list[tuple[Agent, Entry]], list[str]]:
    """The entries that hold every word, best first, and a warning for each document that cannot be read."""
    from studio.knowledge.search import search, shelve, terms

    if not terms(query):
        raise StudioError("Give at least one word to search for.")
    snapshot = snapshot.answering_to(name)
    documents = [(agent, snapshot.document(path)) for agent, paths in listing(snapshot, name) for path in paths]
    shelves = [shelve((agent, d.entries), ((e.title, e.text) for e in d.entries)) for agent, d in documents]
    found = [(hit.shelf.source[0], hit.shelf.source[1][hit.position]) for hit in search(shelves, query)]
    return found, [document.complaint for _, document in documents if document.complaint]


def prompt_of(workspace: Workspace, agent: str, task: str = "", design: str = "") -> Prompt:
    """`design` is the path of a decision record, as the person gave it."""
    snapshot = workspace.snapshot().answering_to(agent)
    record = design and inside(workspace.folder, str((workspace.folder / design.replace("\\", "/")).resolve()))
    if record and record not in snapshot.listing:
        raise StudioError(f"{design} is not a file of this workspace, or git ignores it.")
    return snapshot.prompt(snapshot.agent(agent), task, record)


def entry_row(agent: Agent, entry: Entry) -> dict[str, Any]:
    """These keys are public, in JSON and in the API."""
    return {
        "agent": agent.name,
        "layout": agent.layout,
        "path": entry.path,
        "field": entry.group,
        "title": entry.title,
        "text": entry.text,
        "line": entry.line,
    }
