"""Ties the halves of a merge that a model gave as a rewording and a removal, without saying that they are one."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from studio.knowledge.change import Change
from studio.knowledge.entry import Entry
from studio.review.edits_summary import MERGE_TIE
from studio.text.ranking import relevance
from studio.text.words import content_words
from studio.workspace.stored import new_id

_SPEAKS_OF_MERGING = re.compile(r"\b(?:merg|fold|combin|duplicat|repeat)", re.I)


def likely_duplicates(changes: Sequence[Change]) -> list[Change]:
    """For a job that names no grounds: those whose reason says so, and removals whose words a rewording takes over."""
    edits = [change for change in changes if change.action == "edit"]

    def lives_on(removal: Change, edit: Change) -> bool:
        own = set(content_words(removal.before or "")) - set(content_words(edit.before or ""))
        return 2 * len(own.intersection(content_words(edit.after or ""))) >= max(len(own), 1)

    return [
        change
        for change in changes
        if _SPEAKS_OF_MERGING.search(change.reasoning)
        or (change.action == "remove" and any(lives_on(change, edit) for edit in edits))
    ]


def with_merges_tied(
    changes: Sequence[Change], duplicates: Collection[Change], entries: Sequence[Entry]
) -> tuple[Change, ...]:
    """`duplicates` are the changes made on those grounds. Each merged removal follows its rewording, and says so."""
    heirs = _heirs(changes, duplicates, entries)
    tied = []
    for change in changes:
        merged = [removal for removal, heir in heirs.items() if heir == change]
        tie = change.tie or (MERGE_TIE + new_id() if merged else "")
        if change not in heirs:
            tied.append(replace(change, tie=tie))
        for removal in merged:
            reasoning = f"{removal.reasoning} It is merged into the entry reworded with it, so both get one verdict."
            tied.append(replace(removal, tie=tie, reasoning=reasoning))
    return tuple(tied)


def _heirs(changes: Sequence[Change], duplicates: Collection[Change], entries: Sequence[Entry]) -> dict[Change, Change]:
    """For each removal, the rewording that takes its place. The model does not say, so the words decide."""
    removals = [change for change in changes if change.action == "remove" and not change.tie]
    edits = [change for change in changes if change.action == "edit"]
    changed = {(change.path, change.target) for change in changes}
    untouched = [entry.text for entry in entries if (entry.path, entry.locator) not in changed]
    heirs = {}
    for removal in removals if edits else ():
        at = _closest(removal.before or "", [*(edit.after or "" for edit in edits), *untouched])
        if at is not None and at < len(edits) and (removal in duplicates or edits[at] in duplicates):
            heirs[removal] = edits[at]
    # A rewording on these grounds is half of a merge, however freely it was worded.
    for edit in (edit for edit in edits if edit in duplicates and not edit.tie and edit not in heirs.values()):
        spare = [removal for removal in removals if removal in duplicates and removal not in heirs]
        if (at := _closest(f"{edit.before} {edit.after}", [removal.before or "" for removal in spare])) is not None:
            heirs[spare[at]] = edit
    return heirs


def _closest(text: str, among: Sequence[str]) -> int | None:
    scores = relevance(text, among)
    return scores.index(max(scores)) if any(scores) else None
