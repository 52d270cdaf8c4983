"""Works out, on a worker, the rows of the tree that are open or in view."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.document import Document
from studio.knowledge.entry import Entry
from studio.knowledge.entry_matching import follow
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent, DocumentInfo
from studio.knowledge.layouts.expert import iterations_of
from studio.knowledge.markdown_spans import title_of
from studio.knowledge.memory_index import lessons_in
from studio.knowledge.paths import name_of
from studio.knowledge.section_spans import UNDER
from studio.review.my_edits import Edited
from studio.ui.knowledge import nodes
from studio.ui.knowledge.log_records import read_record
from studio.ui.knowledge.nodes import PAGE, ROOT, Node, Outline, Spot, Wanted
from studio.wording import counted
from studio.workspace import Snapshot
from studio.workspace.marks import pinned_in


def is_writable(snapshot: Snapshot, info: DocumentInfo) -> bool:
    """Of an expert's iterations, only the draft is, or else the one that the draft will be a copy of."""
    if info.access == "sealed":
        return snapshot.locate(snapshot.proposal_path(info.path)) == info.path
    return info.access != "log"


def iteration_marks(snapshot: Snapshot, agent: Agent) -> dict[str, str]:
    """The word for each of an expert's sections that is not merely sealed."""
    if not layout_of(agent).has_iterations:
        return {}
    iterations = iterations_of(snapshot, agent.root)
    marked = ((iterations.current, "current"), (iterations.draft, "draft"))
    return {f"Iteration {iteration.number}": word for iteration, word in marked if iteration}


class Outliner:
    def __init__(self, edited: Edited, wanted: Wanted, control: Control) -> None:
        self._snapshot, self._laid = edited.snapshot, edited.laid
        self._wanted, self._control = wanted, control
        self._changed = {path for change in self._laid.fitting for path in change.paths}
        self._changed_agents = {agent.id for path in self._changed if (agent := self._snapshot.owner(path))}
        self._children: dict[str, tuple[Node, ...]] = {}
        self._way = self._way_to(wanted.spot) if wanted.spot else ()

    def outline(self) -> Outline:
        agents = self._snapshot.agents
        rows, apart = [self._agent(agent) for agent in agents], _namesakes(agents)
        rows = [row._replace(note=apart[row.agent]) if row.agent in apart else row for row in rows]
        self._children[ROOT] = nodes.under_headings(zip(agents, rows, strict=True))
        return Outline(self._children, self._way)

    def _is_wanted(self, key: str) -> bool:
        return key in self._wanted.in_view or key in self._wanted.opened or key in self._way

    def _total(self, infos: Sequence[DocumentInfo]) -> str:
        if all(info.role == "reference" for info in infos):
            return counted(len(infos), "file") if infos else ""
        used = [info for info in infos if info.access == "open" and not info.twin_of]
        return f"{sum(len(lessons_in(self._snapshot.document(info.path))) for info in used):,}" if used else ""

    def _agent(self, agent: Agent) -> Node:
        node = nodes.bare_node(agent)
        if agent.id in self._changed_agents:
            node = node._replace(pending=True)
        if not self._is_wanted(node.key):
            return node
        if nodes.is_one_file(agent):
            [info] = agent.documents
            return self._document(agent, info)._replace(label=info.label if info.role == "command" else agent.name)
        marks = iteration_marks(self._snapshot, agent)
        sections: dict[str, list[DocumentInfo]] = {}
        rows: list[DocumentInfo | str] = []
        for info in agent.documents:
            if info.section not in sections or not info.section:
                rows.append(info.section or info)
            sections.setdefault(info.section, []).append(info)
        self._children[node.key] = tuple(
            self._section(agent, row, sections[row], marks) if isinstance(row, str) else self._document(agent, row)
            for row in rows
        )
        is_skill = any(info.role == "skill" for info in agent.documents)  # Its references are not lessons to count.
        size = counted(len(agent.documents), "file") if is_skill else self._total(agent.documents)
        return node._replace(note=agent.status or size)

    def _section(self, agent: Agent, name: str, infos: list[DocumentInfo], marks: dict[str, str]) -> Node:
        key = nodes.section_key(agent, name)
        if self._is_wanted(key):
            self._children[key] = tuple(self._document(agent, info) for info in infos)
        sealed = infos[0].access == "sealed" and name not in marks
        note = marks.get(name) or self._total(infos)
        pending = any(info.path in self._changed for info in infos)
        return Node(key, "section", name, agent.id, name, note=note, icon="lock" * sealed, pending=pending, opens=True)

    def _document(self, agent: Agent, info: DocumentInfo) -> Node:
        key, pending = nodes.document_key(info.path), info.path in self._changed
        writable = is_writable(self._snapshot, info)
        label = name_of(info.path) if info.role == "skill" else info.label  # The row above has the skill's name.
        node = Node(key, "document", label, agent.id, info.section, info.path, pending=pending, writable=writable)
        document = self._snapshot.document(info.path)
        self._control.check()
        if document.problem:
            return node._replace(note="cannot be read", icon="circle-alert", is_broken=True)
        icon = "lock" if info.access in ("people", "log") else ""
        loading = None if info.access == "log" else self._snapshot.loading(info.path)
        if document.split == "whole":
            entry = next(iter(document.entries), None)
            pinned = entry in pinned_in(self._snapshot, info.path)
            return node._replace(entry=entry, icon="pin" if pinned else icon, loading=loading)
        if self._is_wanted(key):
            self._fill(node._replace(pending=False), document, is_log=info.access == "log")
        opens = bool(document.entries or _group_starts(document) or pending)
        return node._replace(
            note="" if info.access == "people" else f"{len(document.entries):,}",
            icon=icon,
            opens=opens,
            loading=loading,
        )

    def _fill(self, parent: Node, document: Document, *, is_log: bool) -> None:
        if is_log:
            self._children[parent.key] = self._paged(parent, list(reversed(document.entries)), set(), is_log=True)
            return
        entries, removed = self._with_removed(document)
        starts = _group_starts(document)
        members: dict[str, list[Entry]] = {name: [] for name in starts}
        loose: list[Entry] = []
        for entry in entries:
            (members.setdefault(entry.group, []) if _is_grouped(entry) else loose).append(entry)
        above = _groups_above(document)
        touched = {c.group for c in self._laid.fitting if c.destination == document.path and not c.on_file}
        inner: dict[str, list[Node]] = defaultdict(list)
        counts: Counter[str] = Counter()

        def rows(node: Node, held: list[Entry], groups: list[Node]) -> tuple[Node, ...]:
            found, end = [*self._paged(node, held, removed), *groups], len(document.text)
            if groups:
                found.sort(key=lambda row: row.entry.start if row.entry else starts.get(row.group, end))
            return tuple(found)

        for name, held in reversed(members.items()):  # Subheadings first, since they count towards their heading.
            key, label = nodes.group_key(document.path, name), nodes.group_label(document.path, name)
            outer = above.get(name, "")
            group = parent._replace(key=key, kind="group", label=label.removeprefix(outer + UNDER), group=name)
            if self._is_wanted(key):
                self._children[key] = rows(group, held, inner[name])
            counts[name] += sum(entry not in removed for entry in held) if removed else len(held)
            counts[outer] += counts[name]
            pending = name in touched or any(row.pending for row in inner[name])
            row = group._replace(note=f"{counts[name]:,}", opens=bool(held or inner[name]), pending=pending)
            inner[outer].insert(0, row)
        self._children[parent.key] = rows(parent, loose, inner[""])

    def _with_removed(self, document: Document) -> tuple[list[Entry], set[Entry]]:
        """An entry whose removal is pending keeps its row until that is committed."""
        entries = list(document.entries)
        targets = [c.target for c in self._laid.fitting if c.action == "remove" and c.path == document.path]
        before = self._laid.base.document(document.path) if targets else document
        removed = {entry for target in targets if target and (entry := before.find(target))}
        reworded = {c.before: c.after for c in self._laid.fitting if c.action == "edit"}
        for gone in sorted(removed, key=lambda entry: entry.start):
            following = {reworded.get(entry.text, entry.text) for entry in before.entries if entry.start > gone.start}
            entries.insert(next((at for at, e in enumerate(entries) if e.text in following), len(entries)), gone)
        return entries, removed - set(document.entries)

    def _paged(
        self, parent: Node, entries: list[Entry], removed: set[Entry], *, is_log: bool = False
    ) -> tuple[Node, ...]:
        keys = [nodes.entry_key(parent.path, entry.locator) for entry in entries]
        reached = keys.index(self._way[-1]) // PAGE + 1 if self._way and self._way[-1] in keys else 1
        limit = PAGE * max(self._wanted.pages.get(parent.key, 1), reached)
        pinned = pinned_in(self._snapshot, parent.path)
        written = {(c.group, c.after) for c in self._laid.fitting if c.destination == parent.path}
        rows = []
        for key, entry in zip(keys[:limit], entries, strict=False):
            label = read_record(entry.text).sentence if is_log else nodes.entry_label(entry)
            row = parent._replace(key=key, kind="entry", label=label, group=entry.group, entry=entry)
            if entry in removed:
                rows.append(row._replace(key=f"removed\n{key}", kind="removed", pending=True, writable=False))
            else:
                rows.append(row._replace(icon="pin" * (entry in pinned), pending=(entry.group, entry.text) in written))
        if len(entries) > limit:
            rows.append(Node(f"more\n{parent.key}", "more", "Show more", note=f"{len(entries) - limit:,}"))
        return tuple(rows)

    def _way_to(self, spot: Spot) -> tuple[str, ...]:
        snapshot = self._snapshot
        path = spot.path
        if path and not snapshot.info(path):
            path = snapshot.locate(snapshot.proposal_path(path))
        agent = snapshot.owner(path) if path else None
        with suppress(StudioError):
            agent = agent or snapshot.agent(spot.agent)
        if agent is None:
            return ()
        removed = self._removed_at(spot, path)
        entry = removed or self._entry_at(spot, path, agent)
        info = snapshot.info(entry.path if entry else path)
        section = info.section if info else spot.section
        way = [nodes.agent_key(agent)]
        if section and any(known.section == section for known in agent.documents):
            way.append(nodes.section_key(agent, section))
        if info:
            way.append(nodes.document_key(info.path))
            group = (entry.group if _is_grouped(entry) else "") if entry else spot.group
            above, depth = _groups_above(snapshot.document(info.path)), len(way)
            while group in above and info.access != "log":
                way.insert(depth, nodes.group_key(info.path, group))
                group = above.pop(group)
            if entry and entry.kind != "file":
                way.append(("removed\n" if removed else "") + nodes.entry_key(info.path, entry.locator))
        return tuple(dict.fromkeys(way))

    def _removed_at(self, spot: Spot, path: str) -> Entry | None:
        if spot.locator is None or self._snapshot.document(path).find(spot.locator):
            return None
        gone = (c.target for c in self._laid.fitting if c.action == "remove" and c.path == path and c.target)
        target = next((target for target in gone if target.digest == spot.locator.digest), None)
        return self._laid.base.document(path).find(target) if target else None

    def _entry_at(self, spot: Spot, path: str, agent: Agent) -> Entry | None:
        if spot.locator is None:
            return None
        document = self._snapshot.document(path)
        if found := document.find(spot.locator):
            return found
        former = spot.former
        if former and (found := self._snapshot.document(self._snapshot.locate(former.path)).find(former)):
            return found
        # Other screens know the entry as it is on disk, which a pending edit may have reworded or moved.
        for change in self._laid.fitting:
            if change.target and change.target.digest == spot.locator.digest and change.after:
                moved = Spot.after(change).locator
                if moved and (found := self._snapshot.document(change.destination).find(moved)):
                    return found
        if not spot.text:
            return None
        like = next((e for e in document.entries if e.group == spot.locator.group), None)
        was = Entry(path, spot.locator.group, like.kind if like else "section", title_of(spot.text), spot.text)
        was = next((entry for entry in spot.among if entry.locator == spot.locator), was)
        if successor := follow(was, spot.among if was in spot.among else [was], document.entries):
            return successor
        near = [info for info in agent.documents if info.access == "open"]
        return next((e for i in near for e in self._snapshot.document(i.path).entries if e.text == spot.text), None)


def _namesakes(agents: Sequence[Agent]) -> dict[str, str]:
    """By id, for agents that share a name and a heading: the first folder that tells them apart."""
    by_name: dict[tuple[str, str], list[str]] = defaultdict(list)
    for agent in agents:
        by_name[agent.heading, agent.name].append(agent.id)
    apart: dict[str, str] = {}
    for ids in (ids for ids in by_name.values() if len(ids) > 1):
        shared = posixpath.commonpath(ids)
        apart |= {each: each[len(shared) :].lstrip("/").partition("/")[0] for each in ids}
    return apart


def _is_grouped(entry: Entry) -> bool:
    return bool(entry.group) and entry.kind != "field"


def _groups_above(document: Document) -> dict[str, str]:
    return {group.name: group.parent for group in document.groups if group.name and not group.holds_fields}


def _group_starts(document: Document) -> dict[str, int]:
    return {group.name: group.start for group in document.groups if group.name and not group.holds_fields}
