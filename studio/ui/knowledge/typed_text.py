"""Text that is being typed: how it starts, how it is kept through a crash, and the change that it becomes."""

from dataclasses import replace
from datetime import date

from studio.actions.editing import find_entry
from studio.errors import StudioError
from studio.knowledge.change import Change, Conflict, add_entry, edit_entry, file_change
from studio.knowledge.document import Document, File, is_json, parse
from studio.knowledge.entry import Entry, Locator, digest_of
from studio.knowledge.entry_form import heading_level, spills
from studio.knowledge.lesson import Lesson, read_lesson
from studio.knowledge.markdown_spans import BULLET, level_of
from studio.learning.lesson_changes import habits_of
from studio.learning.moving import lesson_group, lists_of
from studio.review.conflicts import refitted
from studio.review.intake import with_scaffold
from studio.review.store import Store
from studio.text.encoding import ENCODINGS, with_lf
from studio.ui.knowledge.nodes import entry_label
from studio.ui.knowledge.row_details import place_label
from studio.ui.workspace_state import TYPING
from studio.workspace import Snapshot, Workspace
from studio.workspace.stored import Stored


class TypedText(Stored):
    start: Change  # With the text that the editor began with as its `after`.
    name: str  # What it is about, in words.
    text: str
    reason: str = ""
    group: str = ""  # Where a new entry goes.
    groups: tuple[str, ...] = ()  # Where else it could.
    asks_date: bool = False
    asks_related: bool = False
    line: int = 1  # Where the cursor starts.

    @property
    def key(self) -> str:
        target = self.start.target
        about = (target.group, target.digest, target.occurrence) if target else self.start.group
        return digest_of(repr((self.start.action, self.start.path, about)))

    @property
    def is_modified(self) -> bool:
        return self.text != self.start.after or bool(self.reason)


def draft_of_entry(snapshot: Snapshot, path: str, locator: Locator) -> TypedText:
    document, entry = find_entry(snapshot, path, locator)
    habits = habits_of(snapshot, document)
    lesson = read_lesson(entry.text) if entry.kind == "section" else Lesson()
    has_title = entry.kind in ("section", "field")
    return TypedText(
        start=edit_entry(document, entry, entry.text),
        name=f"“{entry_label(entry)}”" if has_title else f"an entry of {place_label(snapshot, path)}",
        text=entry.text,
        asks_date=habits.dated or bool(lesson.added),
        asks_related=habits.related or bool(lesson.related),
    )


def draft_of_text(snapshot: Snapshot, path: str) -> TypedText:
    document = snapshot.document(path)
    if document.too_large or path not in snapshot.listing:
        raise StudioError(document.complaint)
    start = file_change(snapshot.proposal_path(path), File(document.data), File(document.data))
    line = document.problem.line if document.problem else 1
    return TypedText(start=replace(start, mode=None), name=path, text=start.after or "", line=line)


def draft_of_new(snapshot: Snapshot, path: str, group: str | None, follows: Locator | None) -> TypedText:
    document = snapshot.target(snapshot.proposal_path(path))
    habits, lists = habits_of(snapshot, document), lists_of(document)
    group = group if group in lists else lesson_group(document)
    siblings = [entry for entry in document.entries if entry.group == group]
    previous = document.find(follows) if follows else None
    following = next((entry for entry in siblings if previous and entry.start > previous.start), None)
    is_field = document.split == "json" and not lists
    literal = bool(siblings) and all(entry.literal for entry in siblings) and not is_field
    start = add_entry(document, "", group=group, before=following, field=is_field, literal=literal)
    text = ""
    if level := heading_level(document, group):
        text = f"{'#' * level} {habits.prefix}{': ' * bool(habits.prefix)}"
        text += f"\n**Added**: {date.today().isoformat()}" * habits.dated
    return TypedText(
        start=replace(start, after=text),
        name=f"a new entry of {place_label(snapshot, path)}",
        text=text,
        group=group,
        groups=tuple(lists),
        asks_date=habits.dated,
        asks_related=habits.related,
    )


def finished(snapshot: Snapshot, draft: TypedText, *, overrule: bool = False) -> Change:
    """With `overrule`, the typed text takes the place of whatever was written there meanwhile."""
    change = replace(_change(snapshot, draft), reasoning=draft.reason.strip())
    try:
        snapshot.apply([change])
    except Conflict as conflict:
        if overrule:
            return refitted(snapshot, change, conflict, change.after)
        raise
    return change


def _change(snapshot: Snapshot, draft: TypedText) -> Change:
    start, text = draft.start, draft.text
    if start.on_file:
        return _retyped(start, text)
    if not text.strip():
        raise StudioError("The entry is empty. Write something, or cancel and remove it.")
    if start.action == "add":
        return _addition(snapshot, snapshot.target(start.path), draft)
    if start.target and _reaches_past_the_entry(start, text):
        document = snapshot.target(start.path)
        if entry := document.find(start.target):
            return _written_in_place(document, entry, text)
    if start.kind == "bullet" and not BULLET.match(text) and (marker := BULLET.match(start.before or "")):
        text = marker[0] + text.strip().replace("\n", "\n" + " " * len(marker[0]))
    if start.kind == "section" and not read_lesson(text.lstrip("\n")).title:
        raise StudioError("The entry needs a title.")
    return start.reworded(text)


def _reaches_past_the_entry(start: Change, text: str) -> bool:
    """A comment above an entry is no part of it, and the depth of a heading decides which entries stand under it."""
    if start.kind not in ("section", "bullet", "paragraph") or start.split == "divided" or spills(text):
        return False
    before, text = start.before or "", text.strip()
    gains_a_comment = text.startswith("<!--") and not before.startswith("<!--")
    return gains_a_comment or (bool(read_lesson(text).title) and level_of(text) not in (0, level_of(before)))


def _written_in_place(document: Document, entry: Entry, text: str) -> Change:
    whole = document.text[: entry.start] + text.strip("\n") + document.text[entry.end :]
    return _retyped(file_change(document.path, File(document.data), File(document.data)), with_lf(whole))


def _retyped(start: Change, text: str) -> Change:
    old = ENCODINGS[start.encoding].encode(start.before or "")
    new = parse(start.path, parse(start.path, old).retyped(text))
    if new.problem:
        raise StudioError(f"This cannot be saved yet: {new.problem.cause} (line {new.problem.line}).")
    return replace(file_change(start.path, File(old), File(new.data)), mode=None)


def _addition(snapshot: Snapshot, document: Document, draft: TypedText) -> Change:
    start, text = draft.start, draft.text.strip()
    if heading_level(document, draft.group) and text.startswith("#") and not read_lesson(draft.text).title:
        raise StudioError("The entry needs a title.")
    if is_json(start.path) and not draft.group and "" not in draft.groups:
        raise StudioError("Name the field that it goes in.")
    anchor = document.find(start.anchor) if start.anchor and start.anchor.group == draft.group else None
    is_field = start.kind == "field" and draft.group not in lists_of(document)
    change = add_entry(document, text, group=draft.group, before=anchor, field=is_field, literal=start.literal)
    return with_scaffold(snapshot, change)


def keep_draft(workspace: Workspace, key: str, draft: TypedText | None) -> None:
    """None forgets it."""
    Store(workspace).write({workspace.local / TYPING / f"{key}.json": draft.dump() if draft else None})


def kept_drafts(workspace: Workspace, problems: list[str]) -> list[TypedText]:
    drafts = []
    for file in sorted((workspace.local / TYPING).glob("*.json")):
        try:
            drafts.append(TypedText.load(str(file), file.read_bytes()))
        except StudioError as error:
            problems.append(error.message)
    return drafts
