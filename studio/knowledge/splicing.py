"""Runs the changes that concern one document, in the one order that `diff` and `apply` both rely on."""

from collections.abc import Sequence

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.document import Document, parse
from studio.knowledge.entry_form import spills
from studio.knowledge.json_tiling import JsonTiling
from studio.knowledge.markdown_spans import level_of
from studio.knowledge.markdown_tiling import MarkdownTiling
from studio.knowledge.section_tiling import DividedTiling, SectionTiling
from studio.knowledge.tiling import Tiling
from studio.knowledge.whole_sections import with_targets_whole

_FORMS = {
    "h2": "one “## ” section",
    "h3": "one “### ” section",
    "list": "one list item",
    "sections": "one section, list item or paragraph",
    "divided": "text without a line that holds only §",
}
Failures = list[tuple[Change, StudioError]]


def tiling_of(document: Document) -> Tiling:
    if document.split == "json":
        return JsonTiling(document)
    return {"sections": SectionTiling, "divided": DividedTiling}.get(document.split, MarkdownTiling)(document)


def lay(tiling: Tiling, changes: Sequence[Change]) -> Failures:
    """Takes entries out, puts entries in, edits the gaps, and last touches up the spacing."""
    path = tiling.document.path
    on_entries = [change for change in changes if change.kind not in ("gap", "spacing")]
    steps = [
        *((tiling.edit, c) for c in on_entries if c.action == "edit"),
        *((tiling.remove, c) for c in on_entries if c.action in ("remove", "move") and c.path == path),
        *((tiling.add, c) for c in on_entries if c.action in ("add", "move") and c.destination == path),
        *((tiling.edit_gap, c) for c in changes if c.kind == "gap"),
    ]
    failures: Failures = []
    for step, change in steps:
        try:
            step(change)
        except StudioError as error:
            failures.append((change, error))
    for change in changes:
        for touch_up in change.touch_ups or ():
            if touch_up.path == path:
                tiling.touch_up(touch_up)
    return failures


def splice(document: Document, changes: Sequence[Change]) -> tuple[Document, Failures]:
    """The changed document; or the old one, with the changes that stand in the way."""
    sections = [c.target for c in changes if c.target and c.path == document.path and level_of(c.before or "")]
    tiling = tiling_of(with_targets_whole(document, sections))
    if failures := lay(tiling, changes):
        return document, failures
    try:
        return _checked(tiling, changes), []
    except StudioError as error:
        half = len(changes) // 2
        culprits = splice(document, changes[:half])[1] + splice(document, changes[half:])[1] if half else []
        return document, culprits or [(change, error) for change in changes]


def _checked(tiling: Tiling, changes: Sequence[Change]) -> Document:
    old, new = tiling.document, tiling.result()
    if new is None and (broken := parse(old.path, old.encoding.encode(tiling.render()), old.split)).problem:
        if broken.too_large:
            raise StudioError(f"{old.path} would be larger than the limit of 8 MB.")
        lead = "The text is not a valid JSON value here. With it," if old.split == "json" else "With this text,"
        raise StudioError(f"{lead} {old.path} could not be read: {broken.problem.cause}.")
    if new is None and old.split == "json":
        raise StudioError(f"The text is not a valid JSON value, so it would break {old.path}.")
    if new is None and spills(old.text):
        raise StudioError(f"{old.path} ends inside an open code fence or comment. Close that first.")
    written = any(change.touch_ups is None and "###" in (change.after or "") for change in changes)
    if new is None or (written and old.split == "h2" and _would_split_by_h3(new) and not _would_split_by_h3(old)):
        form = _FORMS.get(old.split, "text")
        raise StudioError(f"An entry of {old.path} must be {form}. This text would split or swallow other entries.")
    return new


def _would_split_by_h3(document: Document) -> bool:
    return parse(document.path, document.data, "uniform").split == "h3"
