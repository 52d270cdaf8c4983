"""The record that each commit to an experience tree appends to its learning log."""

import json
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from studio.errors import StudioError
from studio.knowledge.change import Change, add_entry
from studio.knowledge.document import MAX_DOCUMENT_BYTES, parse
from studio.knowledge.json_tiling import JsonTiling
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent
from studio.knowledge.log_format import FULL_LOG_BYTES, is_full_log
from studio.text.secrets import redact
from studio.workspace import Snapshot
from studio.workspace.records import Proposal

_EMPTY_LOG = "[]\n"


def log_changes(
    known: Snapshot,
    base: Snapshot,
    approved: Sequence[tuple[Proposal, Change]],
    when: datetime,
    on_disk: Callable[[str], bytes | None] = lambda path: None,
) -> list[Change]:
    """One record for each tree that the changes touch. `known` names the agents; `base` is what is appended to.

    A record goes to the first of the tree's logs that has room for it, both in `base` and on disk.
    """
    by_tree: dict[str, list[tuple[Agent, Proposal, Change]]] = defaultdict(list)
    for proposal, change in approved:
        for agent in dict.fromkeys(filter(None, map(known.owner, change.paths))):
            info = known.info(change.path)
            if layout_of(agent).keeps_log and not (info and info.access == "log"):
                by_tree[agent.root].append((agent, proposal, change))
    changes = []
    for parts in by_tree.values():
        record = _record(parts, when)
        if (size := _size(record)) > FULL_LOG_BYTES:
            size = _size(record := _abridged(record))
        agent = parts[0][0]
        paths = layout_of(agent).log_paths(agent)
        path = next(p for p in paths if _has_room(base.read(p), size) and _has_room(on_disk(p), size))
        data = base.read(path)
        log = parse(path, _EMPTY_LOG.encode() if data is None else data).readable()
        if not log.groups or log.groups[0].holds_fields:
            raise StudioError(f"{path} must be a JSON array of records. Mend it as text first.")
        tiling = JsonTiling(log)
        indent = tiling.indent if not log.entries or "\n" in log.entries[-1].text else None
        text = json.dumps(record, indent=indent, ensure_ascii=tiling.escapes)
        changes.append(replace(add_entry(log, text, literal=True), scaffold=_EMPTY_LOG))
    return changes


def lessons_in_record(source: str) -> set[str]:
    """Every text in a log record, whatever its shape."""

    def texts(value: object) -> Iterator[str]:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from texts(item)

    try:
        return set(texts(json.loads(source)))
    except ValueError:
        return set()


def _size(record: dict[str, Any]) -> int:
    return len(json.dumps(record, indent=4))


def _has_room(log: bytes | None, size: int) -> bool:
    """Twice the size allows for the log's own encoding and indent."""
    return log is None or (not is_full_log(log) and len(log) + 2 * size <= MAX_DOCUMENT_BYTES)


def _abridged(record: dict[str, Any]) -> dict[str, Any]:
    """A record that would fill a log by itself names the places only. The commit has the texts."""
    places = dict.fromkeys((update["file"], update["field"]) for update in record["updates"])
    return record | {"abridged": True, "updates": [{"file": file, "field": field} for file, field in places]}


def _about(proposal: Proposal) -> dict[str, Any]:
    known = {"query": redact(proposal.query), "engine": proposal.engine, "grounding_score": proposal.grounding_score}
    about = {"trigger": redact(proposal.trigger) or proposal.origin, "model": proposal.model or None}
    return about | {key: value for key, value in known.items() if value not in ("", None)}


def _record(parts: list[tuple[Agent, Proposal, Change]], when: datetime) -> dict[str, Any]:
    common = _about(parts[0][1])
    updates = []
    for agent, proposal, change in parts:
        own = _about(proposal) if _about(proposal) != common else {}
        updates += [update | {"reasoning": redact(change.reasoning)} | own for update in _updates(agent, change)]
    return {"timestamp": when.isoformat(timespec="seconds"), **common, "updates": updates}


def _updates(agent: Agent, change: Change) -> list[dict[str, Any]]:
    def update(path: str, group: str, **texts: str | None) -> dict[str, Any]:
        where = {"file": posixpath.relpath(f"/{path}", f"/{agent.root}"), "field": group}
        return where | {key: redact(text) for key, text in texts.items() if text is not None}

    if change.action == "move":
        origin = change.target.group if change.target else change.group
        return [
            update(change.path, origin, removed=change.before),
            update(change.destination, change.group, added=change.after),
        ]
    return [update(change.path, change.group, added=change.after, removed=change.before)]
