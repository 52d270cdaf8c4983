"""Turns a model's updates into changes that are within its rights and apply, and says why the others are not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.entry_form import slug_of
from studio.learning.lesson_changes import Wording
from studio.learning.new_notes import with_index_lines
from studio.learning.quoting import headline
from studio.learning.restructuring import as_one_edit, as_one_split, changes_of, joint_work
from studio.learning.targets import Offer, Update, checked_related
from studio.review.edits_summary import SIGNPOST_TIE
from studio.review.rights import refuse_beyond_rights
from studio.workspace import Snapshot
from studio.workspace.records import Note


def usable(
    updates: Sequence[Update], offer: Offer, sources: Mapping[str, str], earlier: Sequence[Change] = ()
) -> tuple[tuple[Change, ...], list[Note]]:
    """The changes, which also fit after those in `earlier`, and what was skipped."""
    together: dict[tuple[str, int], list[Update]] = defaultdict(list)
    for at, update in enumerate(updates):
        together[joint_work(offer, update) or ("alone", at)].append(update)
    changes: list[Change] = []
    skipped: list[Note] = []
    for (kind, number), group in together.items():
        remarks: list[Note] = []
        try:
            made = [change for update in group for change in _changes(offer, update, sources, remarks)]
            if kind == "split":
                made = as_one_split(offer, number, made)
            elif kind == "passages" and len(made) > 1:
                made = [as_one_edit(made)]
            signposts = {change.tie for change in (*earlier, *changes) if change.tie.startswith(SIGNPOST_TIE)}
            made = [change for change in made if change.action == "move" or change.tie not in signposts]
            refuse_unfit(offer.snapshot, [*earlier, *changes], made)
        except StudioError as error:
            label = headline(f"{group[0].target or 'No target'}: {group[0].text}")
            skipped.append(Note(label=label, text=error.message))
        else:
            changes, skipped = changes + made, skipped + remarks
    return with_index_lines(offer.snapshot, changes), skipped


def _changes(offer: Offer, update: Update, sources: Mapping[str, str], remarks: list[Note]) -> list[Change]:
    cited = sources.get(update.field("source", ""), "")
    reasoning = f"{update.justification.strip()} {cited}".strip()
    related, description = tuple(update.field("related_files", ())), update.field("description", "").strip()
    written = Wording(update.text, update.title.strip(), related, reasoning, description)
    wording, unknown = checked_related(offer.snapshot, written)
    change, *others = changes_of(offer, update, wording)
    if change.kind in ("item", "field", "bullet", "paragraph") and _loses_title(change, wording):
        remarks.append(Note(label=headline(f"Title {wording.title}"), text="Entries there have no heading."))
    for name in unknown if change.action != "remove" else ():
        remarks.append(Note(label=headline(f"Related file {name}"), text="The workspace has no such file."))
    return [change, *others]


def _loses_title(change: Change, wording: Wording) -> bool:
    """A new discipline's title is kept as the name of its file."""
    kept = slug_of(f"{change.path} {change.after}", longest=None)
    return bool(change.after) and slug_of(wording.title) not in kept


def refuse_unfit(snapshot: Snapshot, accepted: Sequence[Change], changes: Sequence[Change]) -> None:
    for at, change in enumerate(changes):
        for other in (*accepted, *changes[:at]):
            if change.target and change.target == other.target:
                raise StudioError("Another update already changes that entry.")
            if change.after and (change.path, change.group, change.after) == (other.path, other.group, other.after):
                raise StudioError("It repeats another update.")
    refuse_beyond_rights(snapshot, changes, "model")
    snapshot.apply([*accepted, *changes])
