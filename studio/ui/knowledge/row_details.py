"""Reads, on a worker, everything that the page of one row shows."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

from studio.errors import StudioError
from studio.knowledge.config import CONFIG_PATH
from studio.knowledge.document import Document
from studio.knowledge.entry import Entry
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent, DocumentInfo
from studio.knowledge.lesson import read_lesson
from studio.knowledge.loading import Loading
from studio.knowledge.markdown_spans import BULLET, HEADING, is_spacing
from studio.knowledge.paths import label_of
from studio.knowledge.prompt import estimate_tokens
from studio.review.edit_folding import Laid
from studio.review.my_edits import Edited
from studio.text.encoding import with_lf
from studio.ui.knowledge import nodes
from studio.ui.knowledge.log_records import read_record
from studio.ui.knowledge.nodes import Node, Spot
from studio.ui.knowledge.outline import is_writable, iteration_marks
from studio.ui.loading_marks import headline
from studio.wording import counted
from studio.workspace import Snapshot
from studio.workspace.marks import pinned_in

_MOST_LISTED = 400
_MARKUP = re.compile(r"\*\*|^#+ |^```.*|`", re.M)


@dataclass(frozen=True)
class BudgetUse:
    name: str
    used: int
    limit: int
    unit: str


@dataclass(frozen=True)
class Listed:
    """A line of a page that leads to something in it."""

    title: str
    text: str
    note: str
    spot: Spot


@dataclass(frozen=True)
class DetailSection:
    caption: str
    lines: tuple[Listed, ...]


@dataclass(frozen=True)
class RowDetails:
    node: Node
    agent: Agent
    trail: tuple[tuple[str, Spot], ...] = ()
    summary: str = ""
    info: DocumentInfo | None = None
    document: Document | None = None
    pinned: bool = False
    never_loaded: str = ""  # Of an entry or a group.
    is_assumed: bool = False  # Whether `never_loaded` is only the studio's guess.
    loadings: tuple[Loading, ...] = ()  # Of a document.
    budget: BudgetUse | None = None
    parts: tuple[DetailSection, ...] = ()
    prose: str = ""  # A definition or a prompt is read from top to bottom, however it splits.
    other_text: str = ""  # What belongs to no entry.
    saved_path: str = ""  # The document and the entry as they are on disk, without the pending edits.
    saved_entry: Entry | None = None
    edits: tuple[str, ...] = ()  # Ids of the pending changes to it.
    places: tuple[tuple[str, str], ...] = ()  # Label and proposal path of each document that an entry can be added to.

    @property
    def entry(self) -> Entry | None:
        return self.node.entry

    @property
    def can_retype(self) -> bool:
        """A learning log only grows, unless it is broken and has to be mended."""
        if self.document is None or self.info is None or self.document.too_large:
            return False
        return bool(self.document.problem) if self.info.access == "log" else self.node.writable


def read_details(edited: Edited, node: Node) -> RowDetails | None:
    snapshot = edited.snapshot
    agent = next((agent for agent in snapshot.agents if agent.id == node.agent), None)
    if agent is None:
        return None
    details = RowDetails(node, agent, _trail(snapshot, agent, node), edits=_edits(edited, agent, node))
    if info := snapshot.info(node.path):
        return _as_saved(edited.laid, _in_document(snapshot, details, info))
    return _overview(snapshot, details)


def _as_saved(laid: Laid, details: RowDetails) -> RowDetails:
    path, locator = details.node.path, details.entry.locator if details.entry else None
    for change in laid.fitting:
        if locator and change.id in details.edits and not change.on_file:
            path, locator = change.path, change.target
            break
    if path not in laid.work.listing:
        path = laid.work.locate(laid.base.proposal_path(path))
    if not laid.work.info(path):
        return details
    return replace(details, saved_path=path, saved_entry=laid.work.document(path).find(locator) if locator else None)


def _trail(snapshot: Snapshot, agent: Agent, node: Node) -> tuple[tuple[str, Spot], ...]:
    info = snapshot.info(node.path)
    trail = [] if node.key == nodes.agent_key(agent) else [(agent.name, Spot(agent.id))]
    if node.section and node.kind != "section":
        trail.append((node.section, Spot(agent.id, node.section)))
    if info and node.kind != "document" and not nodes.is_one_file(agent):
        trail.append((info.label, Spot(path=info.path)))
    if node.entry and node.entry.group and node.entry.kind != "field":
        trail.append((nodes.group_label(node.path, node.group), Spot(path=node.path, group=node.group)))
    return tuple(trail)


def _edits(edited: Edited, agent: Agent, node: Node) -> tuple[str, ...]:
    changes = list(edited.laid.fitting)
    if not node.path:
        paths = {info.path for info in agent.documents if node.section in ("", info.section)}
        deleted = {c.path for c in changes if c.action == "delete" and edited.snapshot.owner(c.path) == agent}
        return tuple(change.id for change in changes if (paths | deleted).intersection(change.paths))
    is_included = not edited.laid.base.info(node.path)
    changes = [
        change for change in changes if node.path in change.paths or (is_included and change.path == CONFIG_PATH)
    ]
    if node.kind == "group":
        changes = [change for change in changes if change.group == node.group]
    elif node.entry and node.kind != "document":
        said = node.entry.text
        changes = [c for c in changes if c.group == node.group and said == (c.before if c.after is None else c.after)]
    return tuple(change.id for change in changes)


def _overview(snapshot: Snapshot, details: RowDetails) -> RowDetails:
    agent, section = details.agent, details.node.section
    marks = iteration_marks(snapshot, agent)
    lines: dict[str, list[Listed]] = {}
    for info in agent.documents:
        if section in ("", info.section):
            lines.setdefault(info.section, []).append(_document_line(snapshot, info))
    captions = {name: " · ".join(filter(None, (name or "Documents", marks.get(name)))) for name in lines}
    budget = None
    with suppress(StudioError):  # A broken document says so in its own line.
        tokens = snapshot.always_loaded(agent).tokens
        budget = (
            None
            if section or not tokens
            else BudgetUse("Always loaded", tokens, snapshot.config.prompt_tokens, "tokens")
        )
    writable = [path for path in snapshot.writable(agent) if not section or _section_of(snapshot, path) == section]
    return replace(
        details,
        summary=" · ".join(filter(None, (agent.heading or layout_of(agent).label, agent.root))),
        budget=budget,
        parts=tuple(DetailSection(captions[name], tuple(listed[:_MOST_LISTED])) for name, listed in lines.items()),
        places=tuple((place_label(snapshot, path), path) for path in writable),
    )


def _section_of(snapshot: Snapshot, named: str) -> str:
    info = snapshot.info(snapshot.locate(named))
    return info.section if info else ""


def place_label(snapshot: Snapshot, named: str) -> str:
    info = snapshot.info(snapshot.locate(named))
    return info.label if info else label_of(named)


def _document_line(snapshot: Snapshot, info: DocumentInfo) -> Listed:
    document = snapshot.document(info.path)
    size = counted(document.line_count, "line")
    if document.problem:
        note = f"cannot be read: {document.problem.cause}"
    elif info.access == "log":
        note = counted(len(document.entries), "record")
    elif info.twin_of or info.access == "people":
        note = f"{'twin' if info.twin_of else 'people only'} · {size}"
    else:
        note = size if document.split == "whole" else f"{counted(len(document.entries), 'entry', 'entries')} · {size}"
    if not document.problem and info.access != "log":
        note = f"{headline(snapshot.loading(info.path)).lower()} · {note}"
    return Listed(info.label, "", note, Spot(path=info.path))


def _in_document(snapshot: Snapshot, details: RowDetails, info: DocumentInfo) -> RowDetails:
    node, document = details.node, snapshot.document(info.path)
    if node.kind == "document":
        whole = next(iter(document.entries), None) if document.split == "whole" else None
        node = node._replace(entry=whole, writable=is_writable(snapshot, info))
    details = replace(details, node=node, info=info, document=document, summary=info.path)
    if document.problem:
        return details
    if info.access == "sealed" or (info.access == "open" and snapshot.loading(info.path).when == "always"):
        details = replace(details, budget=_budget(snapshot, info, document))
    if node.kind == "document" and info.access != "log":
        details = replace(details, loadings=_loadings(snapshot, info.path))
    if node.entry:
        details = replace(details, pinned=node.entry in pinned_in(snapshot, info.path))
        return details if details.loadings or info.access == "log" else _left_out(snapshot, details, [node.entry])
    entries = [entry for entry in document.entries if node.kind == "document" or entry.group == node.group]
    if info.access == "log":
        records = [(read_record(entry.text), entry) for entry in reversed(entries[-_MOST_LISTED:])]
        texts = [" ".join(update.added or update.removed for update in record.updates) for record, _ in records]
        lines = [Listed(r.sentence, text, "", _spot(e)) for (r, e), text in zip(records, texts, strict=True)]
        return replace(details, parts=(DetailSection("", tuple(lines)),) if lines else ())
    if node.kind == "document" and info.access == "people" and document.split != "json":
        return replace(details, prose=with_lf(document.text))
    if node.kind == "group":
        lines = [_entry_line(entry) for entry in entries[:_MOST_LISTED]]
        details = replace(details, parts=(DetailSection("", tuple(lines)),) if lines else ())
        return _left_out(snapshot, details, entries[:_MOST_LISTED])
    return replace(details, parts=_grouped(entries[:_MOST_LISTED]), other_text=_other_text(document))


def _loadings(snapshot: Snapshot, path: str) -> tuple[Loading, ...]:
    """What its own agent makes of it, and then what each other tool does."""
    own = snapshot.loading(path)
    return own, *(each for each in snapshot.contexts.loadings(path) if own.tool and each.tool != own.tool)


def _left_out(snapshot: Snapshot, details: RowDetails, entries: list[Entry]) -> RowDetails:
    reasons = [snapshot.never_loaded(entry) for entry in entries]
    if not (reasons and all(reasons)):
        return details
    return replace(details, never_loaded=reasons[0], is_assumed=snapshot.is_assumed(entries[0]))


def _budget(snapshot: Snapshot, info: DocumentInfo, document: Document) -> BudgetUse:
    """Lines, unless long lines have used up the tokens first."""
    config, tokens = snapshot.config, estimate_tokens(document.text)
    if tokens > config.file_tokens and document.line_count <= config.lines:
        return BudgetUse(info.label, tokens, config.file_tokens, "tokens")
    return BudgetUse(info.label, document.line_count, config.lines, "lines")


def _spot(entry: Entry) -> Spot:
    return Spot(path=entry.path, group=entry.group, locator=entry.locator, text=entry.text)


def _entry_line(entry: Entry) -> Listed:
    if entry.kind == "section":
        lesson = read_lesson(entry.text)
        return Listed(nodes.entry_label(entry), _unmarked(lesson.body), lesson.added[:20], _spot(entry))
    bullet = BULLET.match(entry.text) if entry.kind == "bullet" else None
    text = _unmarked(entry.text[bullet.end() :]) if bullet else entry.text
    text = _unmarked(text) if entry.kind == "paragraph" else text
    return Listed(nodes.entry_label(entry) if entry.kind == "field" else "", text, "", _spot(entry))


def _unmarked(markdown: str) -> str:
    return nodes.without_links(_MARKUP.sub("", markdown[:600]))


def _grouped(entries: list[Entry]) -> tuple[DetailSection, ...]:
    """In the file's own order."""
    runs = groupby(entries, lambda entry: "" if entry.kind == "field" else nodes.group_label(entry.path, entry.group))
    return tuple(DetailSection(caption, tuple(map(_entry_line, run))) for caption, run in runs)


def _other_text(document: Document) -> str:
    """Headings alone are left out, since the page shows them as its title and captions."""
    if document.split == "json":
        return ""
    gaps = [with_lf(gap).strip("\n") for gap in document.gaps()]
    said = [gap for gap in gaps if any(not is_spacing(line) and not HEADING.match(line) for line in gap.split("\n"))]
    return "\n\n".join(said)
