"""Makes the commit that joins two histories. It only adds objects: the branch and the files are not touched.

Git merges the other files. It is not trusted with knowledge, where a merge that is clean by lines can repeat a JSON
key, blend two edits of one lesson, or alter a sealed iteration.
"""

import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from studio.errors import StudioError
from studio.history.versions import Versions
from studio.knowledge.applying import apply
from studio.knowledge.config import CONFIG_PATH
from studio.knowledge.document import MAX_DOCUMENT_BYTES, File, Files
from studio.knowledge.layouts import has_known_ending
from studio.repository import Blob
from studio.repository.log import merge_base
from studio.repository.trees import commit_tree, merge_by_lines, tree_with
from studio.review.commit_message import safe_line, styled
from studio.review.learning_log import log_changes
from studio.review.store import shared_path, shared_proposals
from studio.sync.choices import ChoicesNeeded, Chooser, Side
from studio.sync.decision_merge import rulings_since, settle_decisions
from studio.sync.entry_merge import MergeSides, merge_entries
from studio.sync.expert_merge import contents_of, line_up
from studio.sync.fast_forward import Blocked
from studio.sync.outgoing import MERGE_TRAILER
from studio.workspace import Snapshot, Workspace
from studio.workspace.marks import MARKS
from studio.workspace.records import SHARED_INBOX, Decision

_LEAVE_TO_GIT = "Someone who knows git can settle that with “git pull”."


@dataclass(frozen=True)
class Merge:
    commit: str
    notes: tuple[str, ...] = ()


def merge(workspace: Workspace, mine: str, theirs: str, answers: Mapping[str, Side], accepting: str = "") -> Merge:
    """The commit that holds both, which is one of them unless they have parted. `accepting` is a review branch."""
    repository = workspace.repository
    base = merge_base(repository, mine, theirs)
    if not base:
        raise StudioError("The team's address holds a workspace with no history in common with this one. Check it.")
    if base in (mine, theirs):
        return Merge(theirs if base == mine else mine)
    name, email = repository.identity()
    sides, choose = MergeSides(*map(workspace.at, (base, mine, theirs))), Chooser(answers)
    # Two pointers or ciphertexts cannot be merged.
    if filtered := Versions(repository).filtered(filter(sides.is_contested, _differing(sides.base, sides.mine))):
        raise Blocked("You and a colleague both changed files that git converts", filtered, _LEAVE_TO_GIT)
    files, notes = _merge_knowledge(sides, choose, name, workspace.via)
    tree, conflicted = merge_by_lines(repository, mine, theirs)
    if others := conflicted - {repository.prefix + path for path in files}:
        raise Blocked("You and a colleague changed the same lines outside the knowledge", others, _LEAVE_TO_GIT)
    if choose.open:
        raise ChoicesNeeded(list(choose.open.values()))
    kept = {"mine": "my version", "theirs": "the team's version", "both": "both versions"}
    kept |= {"mine": "the team's version", "theirs": "the reviewer's version"} if accepting else {}
    subject = safe_line(f"Accept {accepting}") if accepting else "Merge the team's changes"
    lines = [_wrapped(f"- Kept {kept[side]} of {' › '.join(c.where)} ({c.path})") for c, side in choose.made.items()]
    paragraphs = [subject, "\n".join(lines), *map(_wrapped, notes)]
    message = styled(workspace, "\n\n".join(filter(None, paragraphs)))
    message += f"\n\n{MERGE_TRAILER}: {safe_line(f'{name} <{email}>')}\n"
    for path, file in files.items():
        if isinstance(file, File) and len(file.data) > MAX_DOCUMENT_BYTES:
            raise Blocked("A file to merge is past the limit of 8 MB", [path], "Settle that with “git pull”.")
    tree = tree_with(repository, tree, {repository.prefix + path: file for path, file in files.items()})
    return Merge(commit_tree(repository, tree, (mine, theirs), message), tuple(notes))


def _wrapped(text: str) -> str:
    return textwrap.fill(safe_line(text), 72, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def _merge_knowledge(
    original: MergeSides, choose: Chooser, reviewer: str, via: str
) -> tuple[dict[str, Blob | File | None], list[str]]:
    """Every file that is the studio's to merge, and the notes for the person."""
    settlement = settle_decisions(original, choose)
    sides, drafts = settlement.sides, []
    for root in sorted({each.root for each in sides.mine.experts} & {each.root for each in sides.theirs.experts}):
        sides, draft = line_up(sides, root, choose)
        drafts += [draft] if draft else []
    versions = (original.base, original.mine, original.theirs, sides.mine, sides.theirs)
    changed, catalogues = _differing(*versions, sides.base), [side.catalogue for side in versions]
    own = {path for path in changed if any(path in each.documents or path in each.fixtures for each in catalogues)}
    records = {path for path in changed if path.startswith(".studio/") and path != CONFIG_PATH}
    files = _merge_records(sides, records, choose)
    rulings = (ruled for side in (sides.mine, sides.theirs) for ruled in rulings_since(sides.base, side))
    files |= merge_entries(sides, own | _strays(sides, own, changed), [r.decided.change for r in rulings], choose)

    plain = {path: sides.changed_side(path) for path in (own | records) - files.keys()}
    blobs = {path: blob for path, side in plain.items() if (blob := side.listing.get(path)) and blob.id}
    files |= {path: side.file(path) for path, side in plain.items() if path not in blobs}
    result = sides.mine.with_files(files | {path: plain[path].file(path) for path in blobs})
    notes = []
    for draft in drafts:
        if contents_of(result, draft.folder) == draft.needless_as:
            files |= dict.fromkeys(result.under(draft.folder))
        elif draft.note:
            notes.append(draft.note)
    if settlement.upheld:
        record = Decision(reviewer=reviewer, via=via, proposals=tuple(settlement.upheld))
        files |= apply(log_changes(result, result, settlement.taken_back, record.decided), result)
        files[record.path] = File(record.dump())
    files |= dict.fromkeys(_left_in_the_inbox(result))
    return {**blobs, **files}, notes


def _merge_records(sides: MergeSides, paths: set[str], choose: Chooser) -> Files:
    """Each by itself, since one record is never another under a new name."""
    files: Files = {}
    for path in sorted(filter(sides.is_contested, paths)):
        if path.startswith((f"{MARKS}/", f"{SHARED_INBOX}/")):  # A mark finds its entry again from either text.
            files[path] = sides.mine.file(path) and sides.theirs.file(path)
        else:
            files |= merge_entries(sides, [path], (), choose)
    return files


def _differing(first: Snapshot, *others: Snapshot) -> set[str]:
    return {path for other in others for path, _ in first.listing.items() ^ other.listing.items()}


def _strays(sides: MergeSides, own: set[str], changed: Iterable[str]) -> set[str]:
    """New files that may be a contested document under a name that is not knowledge any more."""
    gone = any(sides.is_contested(p) and not (p in sides.mine.listing and p in sides.theirs.listing) for p in own)
    new = (path for path in changed if gone and path not in sides.base.listing and not sides.is_contested(path))
    return {path for path in new if has_known_ending(path) and not path.startswith(".studio/")}


def _left_in_the_inbox(result: Snapshot) -> list[str]:
    """Proposals whose changes were decided half on each side, and comments on one that the other side decided."""
    problems: list[str] = []
    waiting = {shared_path(name).removesuffix(".json") for name in shared_proposals(result, problems)}
    owners = {path: "/".join(path.split("/")[:3]).removesuffix(".json") for path in result.under(SHARED_INBOX)}
    unreadable = {owner for owner in owners.values() if any(owner + ".json" in problem for problem in problems)}
    return [path for path, owner in owners.items() if path.endswith(".json") and owner not in waiting | unreadable]
