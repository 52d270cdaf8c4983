"""Turns what a script or a model asks for into changes, with a model's rights."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from studio.errors import StudioError
from studio.knowledge.change import Change, add_entry, edit_entry, file_change, move_entry, remove_entry
from studio.knowledge.document import Document, File, load_json, parse
from studio.knowledge.entry import Entry
from studio.knowledge.entry_form import as_section, short_title, trimmed
from studio.knowledge.layouts.base import Agent
from studio.knowledge.markdown_spans import BULLET, HEADING, title_of
from studio.knowledge.section_spans import UNDER
from studio.knowledge.whole_sections import whole_sections
from studio.review.resolve_path import resolve_file
from studio.review.rights import refuse_beyond_rights
from studio.storage import format_problem
from studio.text.encoding import encodable, folded, with_lf
from studio.text.front_matter import body_of, front_matter
from studio.workspace import Snapshot
from studio.workspace.records import MAX_CHANGES, MAX_PROPOSAL_BYTES, Note, Proposal

_ACTIONS = "add, edit, remove, move, append_to_FIELD, append_to_list or set_field"


class _NothingToChange(StudioError):
    pass


def read_proposal(snapshot: Snapshot, data: bytes, name: str = "The proposal") -> Proposal:
    """From the JSON that `propose` takes. One bad update refuses it all, so that a script notices."""
    if len(data) > MAX_PROPOSAL_BYTES:
        raise StudioError(f"{name} is larger than the limit of 16 MB.")
    loaded = load_json(name, data)
    fields = _lowered(loaded) if isinstance(loaded, dict) else {}
    if problem := format_problem(fields.get("format")):
        raise StudioError(f"{name} {problem}.")
    updates = fields.get("updates")
    if not isinstance(updates, list) or not updates:
        raise StudioError(f'{name} must be a JSON object with a list of one or more "updates".')
    if len(updates) > MAX_CHANGES:
        raise StudioError(f"{name} has {len(updates):,} changes, past the limit of {MAX_CHANGES:,}.")
    agent = snapshot.agent(named) if (named := _text(fields, "agent")) else None
    changes, skipped = [], []
    for number, update in enumerate(updates, start=1):
        try:
            changes.append(_change(snapshot, update, agent))
        except _NothingToChange as error:  # Harnesses set a field without looking at what it holds.
            skipped.append(Note(label=f"Update {number}", text=error.message))
        except StudioError as error:
            raise StudioError(f"Update {number}: {error.message}") from None
    if not changes:
        raise StudioError(f"{skipped[0].label}: {skipped[0].text}")
    query = _text(fields, "query")
    return Proposal(
        title=" ".join(_text(fields, "title").split()) or title_for(changes),
        origin="script",
        trigger=_text(fields, "trigger"),
        query=query,
        evidence=(Note(label="Asked", text=query),) if query else (),
        skipped=tuple(skipped),
        changes=tuple(changes),
    )


def change_from_update(snapshot: Snapshot, update: Mapping[str, Any], agent: Agent | None = None) -> Change:
    """One checked change: it is within a model's rights, and it applies. Otherwise the error says why not."""
    change = _change(snapshot, update, agent)
    refuse_beyond_rights(snapshot, [change], "model")
    snapshot.apply([change])
    return change


def title_for(changes: list[Change]) -> str:
    text = changes[0].after or changes[0].before or ""
    title = short_title(body_of(text).strip() or changes[0].path)
    return f"{title} (and {len(changes) - 1} more)" if len(changes) > 1 else title


def with_scaffold(snapshot: Snapshot, change: Change) -> Change:
    """Lets an add or a move start its file when there is none."""
    if change.action in ("add", "move") and snapshot.locate(change.destination) not in snapshot.listing:
        return replace(change, scaffold=snapshot.scaffold(change.destination))
    return change


def _change(snapshot: Snapshot, update: object, agent: Agent | None) -> Change:
    if not isinstance(update, Mapping):
        raise StudioError('It must be an object with "file" and "action".')
    fields = _lowered(update)
    document = snapshot.target(resolve_file(snapshot, _text(fields, "file", required=True), agent))
    action, group = _text(fields, "action", required=True).strip(), _text(fields, "field").strip()
    reasoning, verb = _text(fields, "reasoning"), action.lower()
    if verb.startswith("append_to_"):
        verb, group = "add", group if verb == "append_to_list" else action[len("append_to_") :]
    group = _spelled_as_in(document, group)
    single = next((e for e in document.entries if e.kind == "field" and e.group == group), None)
    if verb in ("add", "edit") and (whole := _whole_file(snapshot, document, verb, fields)):
        return replace(whole, reasoning=reasoning)
    if verb == "set_field" and isinstance(fields.get("value"), list | dict):
        raise StudioError("set_field takes one value. Add a list's items one by one, and name an inner field as a.b.")

    if verb == "add" or (verb == "set_field" and not single):
        _require_field(document, group)
        if single:
            raise StudioError(f"“{group}” holds one value, not a list. Use set_field or edit to change it.")
        text, literal = _value(fields, document)
        change = add_entry(document, text, group=group, reasoning=reasoning, field=verb != "add", literal=literal)
        if not change.after:
            raise StudioError('The "value" is empty.')
        return with_scaffold(snapshot, change)
    if verb not in ("edit", "set_field", "remove", "move"):
        raise StudioError(f"“{action}” is not an action. Use {_ACTIONS}.")

    if verb == "edit" and (body := _whole_body(document, fields)):
        document = body
    entry = single if single and verb != "move" and (verb == "set_field" or not fields.get("target")) else None
    entry = entry or _target(document, fields, "" if verb == "move" else group)
    if verb == "remove":
        return remove_entry(document, entry, reasoning=reasoning)
    if verb == "move":
        to = _text(fields, "to")
        if not to and not group:
            raise StudioError('A move needs "to", the new file, or "field", the new place in this one.')
        mover = agent or (None if snapshot.owner(to) else snapshot.owner(document.path))
        destination = snapshot.target(resolve_file(snapshot, to, mover)) if to else document
        place = _spelled_as_in(destination, group) or None
        if not place and entry.kind != "field" and all(known.name != entry.group for known in destination.groups):
            _require_field(destination, "")
        return with_scaffold(snapshot, move_entry(document, entry, destination, group=place, reasoning=reasoning))
    text, literal = _value(fields, document)
    change = edit_entry(document, entry, _whole_text(entry, text), reasoning=reasoning)
    if (change.after, literal) == (entry.text, entry.literal):
        raise _NothingToChange("The entry already says exactly that.")
    return replace(change, literal=literal)


def _require_field(document: Document, group: str) -> None:
    is_one_list = bool(document.groups) and not document.groups[0].holds_fields
    if document.split == "json" and "" in group.split(".") and (group or not is_one_list):
        raise StudioError(f'Give the "field" of {document.path} to add to.')


def _whole_file(snapshot: Snapshot, document: Document, verb: str, fields: dict[str, Any]) -> Change | None:
    """Where a file is one entry, as a skill is, a value may bring the file's front matter or title with it."""
    if document.split == "json":
        return None
    text, is_one_entry = with_lf(_value(fields, document)[0]).strip("\n") + "\n", document.split == "whole"
    old = snapshot.file(snapshot.locate(document.path))
    if old is None and verb == "add" and (front_matter(text) or (is_one_entry and text.startswith("# "))):
        return file_change(document.path, None, File(text.encode()))
    if old is None or not is_one_entry or not front_matter(text):
        return None
    if verb == "add":
        raise StudioError(f"{document.path} exists already. Use edit to change its front matter.")
    if with_lf(document.text).strip("\n") == text.strip("\n"):
        raise _NothingToChange("The file already says exactly that.")
    return file_change(document.path, old, File(document.retyped(text), old.mode))


def _whole_body(document: Document, fields: dict[str, Any]) -> Document | None:
    """A file with no sections can be edited as one text, which needs no target or is named by the file's title."""
    if document.split != "sections" or (uniform := parse(document.path, document.data, "uniform")).split != "whole":
        return None
    target = fields.get("target")
    return uniform if not target or any(target in (entry.title, entry.text) for entry in uniform.entries) else None


def _lowered(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in fields.items()}


def _text(fields: dict[str, Any], key: str, *, required: bool = False) -> str:
    value = fields.get(key)
    if value is None or value == "":
        if required:
            raise StudioError(f'"{key}" is missing.')
        return ""
    if not isinstance(value, str):
        raise StudioError(f'"{key}" must be text.')
    return encodable(value)


def _value(fields: dict[str, Any], document: Document) -> tuple[str, bool]:
    value = fields.get("value")
    if value is not None and not isinstance(value, str) and document.split == "json":
        try:
            return encodable(json.dumps(value, ensure_ascii=False, allow_nan=False)), True
        except ValueError:
            raise StudioError('The "value" holds NaN or an infinite number, which JSON cannot store.') from None
    text = _text(fields, "value", required=True)
    if not text.strip():
        raise StudioError('The "value" is empty.')
    return text, False


def _whole_text(entry: Entry, text: str) -> str:
    """A new wording that leaves out the heading or bullet keeps the old one, and a heading keeps its level."""
    old, first = entry.text.partition("\n")[0], trimmed(text).partition("\n")[0]
    if entry.kind == "section" and (heading := HEADING.match(old)):
        return as_section(trimmed(text), len(heading[1])) if HEADING.match(first) else f"{old}\n\n{text.strip()}"
    if entry.kind == "bullet" and not BULLET.match(first) and (bullet := BULLET.match(old)):
        return bullet[0] + text.strip()
    return text


def _spelled_as_in(document: Document, group: str) -> str:
    names = [*(known.name for known in document.groups), *(entry.group for entry in document.entries)]
    return group if group in names else next((name for name in names if folded(name) == folded(group)), group)


def _target(document: Document, fields: dict[str, Any], group: str) -> Entry:
    raw = fields.get("target")
    wanted = with_lf(_text(fields, "target") if raw is None or isinstance(raw, str) else json.dumps(raw)).strip()
    if not wanted:
        if document.split == "whole" and document.entries:
            return document.entries[0]
        raise StudioError('"target" is missing: give the title or the full text of the entry.')
    everything = [*document.entries, *whole_sections(document)]
    entries = [
        entry for entry in everything if group and group in (entry.group, entry.group.rpartition(UNDER)[2])
    ] or everything
    title = title_of(wanted) if "\n" not in wanted else wanted
    loose = folded(title)
    for fits in (
        lambda e: with_lf(e.text).strip() == wanted,
        lambda e: e.title.strip() in (wanted, title),
        lambda e: loose in (name := folded(e.title), name.partition(": ")[2]),
        lambda e: e.kind == "field" and e.group == wanted,
        lambda e: folded(e.text) == folded(wanted),
    ):
        found = [entry for entry in entries if fits(entry)]
        found = [entry for entry in found if entry.kind == "section"] or found
        # Among identical twins it makes no difference which one goes, so the first is the one that stays.
        if len({(entry.group, entry.text) for entry in found}) == 1 and (len(found) == 1 or found[0].text == wanted):
            return found[-1]
        if found:
            listed = "; ".join(f"line {entry.line}: {' '.join(entry.text.split())[:90]}" for entry in found[:10])
            raise StudioError(
                f"The target “{title}” is ambiguous in {document.path}. Give the full text of one: {listed}"
            )
    raise StudioError(f"{document.path} has no entry “{' '.join(wanted.split())[:90]}”.")
