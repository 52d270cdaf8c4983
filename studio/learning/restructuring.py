"""The updates that do more than write one lesson. The changes of each land together or not at all."""

import re
from collections.abc import Sequence
from dataclasses import replace

from studio.checks.citations import FileIndex
from studio.errors import StudioError
from studio.knowledge.change import Change, edit_entry, remove_entry
from studio.knowledge.document import Document
from studio.knowledge.entry import Entry, Landing
from studio.knowledge.lesson import read_lesson, without_related
from studio.knowledge.word_diff import merged
from studio.learning.lesson_changes import Wording, add_lesson
from studio.learning.moving import move_lesson
from studio.learning.on_demand import put_away
from studio.learning.quoting import headline
from studio.learning.targets import Offer, Update
from studio.review.edits_summary import MERGE_TIE
from studio.workspace.stored import new_id


def changes_of(offer: Offer, update: Update, wording: Wording) -> list[Change]:
    """Raises with the cause if any part cannot be proposed."""
    target, how = update.target.strip(), update.field("how", "").lower()
    offer.refuse_unoffered(target)
    if how == "move":
        return _move(offer, target, update.field("entries", []), wording)
    if how == "split":
        return [offer.change(target, wording)]
    if target in offer.places and not offer.may_add:
        raise StudioError("This job adds no lessons. It can only move or split them.")
    if how == "load on demand":
        return _load_on_demand(offer, target, wording.reasoning)
    if target.startswith("remove"):
        return [offer.change(target, wording)]
    if how == "merge":
        return _merge(offer, target, update.field("entries", []), wording)
    if how == "drop path":
        return [_drop_path(offer, *offer.aimed_at(target), update.field("passage", "").strip(" `"), wording.reasoning)]
    if how == "replace passage":
        return [replace_passage(*offer.aimed_at(target), update.field("passage", ""), update.text, wording.reasoning)]
    change = offer.change(target, wording)
    if how == "shorten" and len(change.after or "") >= len(change.before or ""):
        raise StudioError("It was meant to shorten the entry, and does not.")
    return [change]


def joint_work(offer: Offer, update: Update) -> tuple[str, int] | None:
    """For one of several updates that make one change: "split" or "passages", and the entry's number."""
    how, number = update.field("how", "").lower(), offer.number_in(update.target.strip())
    if how == "split":
        return how, number or next(iter(update.field("entries", [])), 0)
    return ("passages", number) if how in ("replace passage", "drop path") else None


def as_one_split(offer: Offer, number: int, parts: list[Change]) -> list[Change]:
    """Where no part stays in its place, the entry goes."""
    offer.changeable(number)
    if sum(part.action != "remove" for part in parts) < 2:
        raise StudioError("A split needs two parts or more.")
    if not any(part.target for part in parts):
        parts = [*parts, offer.change(f"remove {number}", Wording("", reasoning=parts[0].reasoning))]
    return _tied(parts, "split-")


def replace_passage(document: Document, entry: Entry, passage: str, text: str, reasoning: str) -> Change:
    """Every other character stays. The passage may be wrapped in another way than the entry is."""
    found = list(re.finditer(r"\s+".join(map(re.escape, passage.split())), entry.text)) if passage.strip() else []
    if len(found) != 1:
        raise StudioError(f"The passage to replace is {'more than once' if found else 'not'} in that entry.")
    before, after = entry.text[: found[0].start()], entry.text[found[0].end() :]
    if not text.strip() and before.endswith((" ", "\n")):
        before, after = (before, after.lstrip(" ")) if after.startswith(" ") else (before[:-1], after)
    if (new := before + text.strip() + after) == entry.text or not new.strip():
        raise StudioError("It would change nothing." if new.strip() else "It would leave the entry empty.")
    return edit_entry(document, entry, new, reasoning=reasoning)


def as_one_edit(edits: Sequence[Change]) -> Change:
    """Each edit replaces another passage of the same entry."""
    text = edits[0].after
    for edit in edits[1:]:
        if (text := merged(edit.before or "", text or "", edit.after or "")) is None:
            raise StudioError("Two of the passages to replace overlap.")
    return replace(edits[0], after=text, reasoning=" ".join(dict.fromkeys(edit.reasoning for edit in edits)))


def _merge(offer: Offer, target: str, numbers: list[int], wording: Wording) -> list[Change]:
    kept = offer.number_in(target)
    if not (others := [number for number in dict.fromkeys(numbers) if number != kept]):
        raise StudioError("A merge must name the entries that it takes in.")
    stays = offer.aimed_at(target)[1] if kept else None
    unchanged = stays and wording.text.strip() in ("", stays.text, read_lesson(stays.text).body)
    changes = [] if unchanged else [offer.change(target, wording)]
    heir = headline(wording.title or (stays.title if stays else wording.text), 60)
    reasoning = f"{wording.reasoning} It is merged into “{heir}”, and the whole merge gets one verdict."
    removals = [offer.change(f"remove {number}", Wording("", reasoning=reasoning)) for number in others]
    return _tied([*changes, *removals], MERGE_TIE)


def _move(offer: Offer, target: str, numbers: list[int], wording: Wording) -> list[Change]:
    if target not in offer.places or len(numbers) != 1:
        raise StudioError("A move needs one entry, and a place as its target.")
    (document, entry), place = offer.changeable(numbers[0]), offer.places[target]
    offer.refuse_unoffered(f"remove {numbers[0]}")
    if place.kind != "entry":
        lesson = read_lesson(entry.text)
        written = replace(wording, text=lesson.body or entry.text, title=wording.title or entry.title)
        removal = remove_entry(document, entry, reasoning=wording.reasoning)
        return _tied([add_lesson(offer.snapshot, place, written), removal], "move-")
    if (place.path, place.group) == (entry.path, entry.group):
        raise StudioError("The entry is there already.")
    moved = move_lesson(offer.snapshot, document, entry, Landing(place.path, place.group))
    return [replace(moved, reasoning=wording.reasoning)]


def _load_on_demand(offer: Offer, target: str, reasoning: str) -> list[Change]:
    """Without its signpost, the agent would never find the lesson again."""
    offer.refuse_unoffered(f"remove {offer.number_in(target)}")
    changes = put_away(offer.snapshot, [offer.aimed_at(target)[1]])
    return [replace(each, reasoning=f"{reasoning} {each.reasoning}", tie=changes[-1].tie) for each in changes]


def _drop_path(offer: Offer, document: Document, entry: Entry, path: str, reasoning: str) -> Change:
    if not path or (text := without_related(entry.text, path)) == entry.text:
        raise StudioError("That path is not among the entry's related files.")
    if FileIndex(offer.snapshot.listing).find(path, offer.snapshot.locate(entry.path)):
        raise StudioError(f"{path} still exists.")
    return edit_entry(document, entry, text, reasoning=reasoning)


def _tied(changes: list[Change], kind: str) -> list[Change]:
    tie = kind + new_id()
    return [replace(change, tie=tie) for change in changes]
