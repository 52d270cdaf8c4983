"""Uncommitted edits to knowledge, as a proposal. It is worked out afresh each time and never stored."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from studio.checks.finding import Notice
from studio.checks.guards import blocking_notices
from studio.knowledge.applying import apply, attempt
from studio.knowledge.change import Change, Conflict
from studio.knowledge.document import LINK, MAX_DOCUMENT_BYTES, Document, File, Files
from studio.knowledge.entry import Split, digest_of
from studio.knowledge.file_diff import compare, with_needs
from studio.knowledge.layouts import layout_of
from studio.repository.disk import check_path
from studio.review.conflicts import conversions, misfits
from studio.review.decision_records import private_bytes
from studio.review.learning_log import lessons_in_record
from studio.review.rights import NotKnowledge, people_only
from studio.review.sources.base import Adoption, ChangeSource, Preview, PrivateFiles
from studio.review.staged_reviews import with_staged_reviews
from studio.review.store import Store
from studio.review.three_way_apply import carry, paths_of
from studio.wording import counted
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import OUTSIDE, DecidedProposal, Numbers, Proposal, fingerprint
from studio.workspace.stored import new_id

_RESTS_ON_STAGED = "This edit to {} rests on a change that is only staged. Stage it too, or commit that first."
_MOST_NAMED = 3
_LONGEST_RECORD = 20_000  # Characters. It is repeated under each of its lessons.


@dataclass(frozen=True)
class Outside:
    base: Snapshot  # HEAD, with whatever has been reviewed and staged since.
    work: Snapshot  # The work tree, with the line ends that git would store.
    changes: tuple[Change, ...] = ()
    # Log records that an agent appended itself, each with the ids of its lessons. They share those lessons' fate.
    records: tuple[tuple[Change, frozenset[str]], ...] = ()
    too_large: tuple[str, ...] = ()  # Edited files that cannot be shown.
    converted: tuple[str, ...] = ()  # Why others, which git converts, cannot be compared.

    @property
    def proposal(self) -> Proposal:
        owners = (self.work.owner(change.path) or self.base.owner(change.path) for change in self.changes)
        records: dict[str, list[str]] = defaultdict(list)
        for record, lessons in self.records:
            for lesson in lessons:
                records[lesson].append(record.after or "")
        return Proposal(
            id=OUTSIDE,
            title="Edits made outside the studio",
            origin="outside",
            rights="person",
            agents=tuple(dict.fromkeys(owner.name for owner in owners if owner)),
            attachments={lesson: "\n".join(texts) for lesson, texts in records.items()},
            changes=self.changes,
        )

    def records_of(self, ids: set[str]) -> list[Change]:
        return [record for record, lessons in self.records if lessons & ids]

    def revised(self, dropped: set[str], amended: Mapping[str, Change]) -> Files:
        """The files that differ once the dropped changes are taken back and the amended ones rewritten."""
        if not dropped and not amended:
            return {}
        # A deletion cannot stand once one of the file's entries is back.
        kept = [c for c in self.changes if c.id not in dropped]
        kept = [c for c in kept if c.action != "delete" or not {n.id for n in with_needs([c], self.changes)} & dropped]
        kept = [amended.get(change.id, change) for change in kept]
        kept += [record for record, lessons in self.records if not lessons <= dropped]
        files, conflicts = attempt(kept, self.base)
        # Nor can the removal of a heading, once a lesson under it is back.
        if in_the_way := next((each for each in conflicts if not _only_cuts_around(each.change)), None):
            raise _with_remedy(in_the_way)
        everything = (*self.changes, *(record for record, _ in self.records), *kept)
        wanted = {path: files.get(path, self.base.file(path)) for change in everything for path in change.paths}
        return {path: file for path, file in wanted.items() if file != self.work.file(path)}


def _only_cuts_around(change: Change) -> bool:
    return change.kind == "gap" and set((change.after or "").splitlines()) <= set((change.before or "").splitlines())


def _with_remedy(conflict: Conflict) -> Conflict:
    change = conflict.change
    remedy = f"A change to the text around the entries of {change.path} rests on one that you rejected. Reject it too."
    return Conflict(change, remedy) if change.kind == "gap" else conflict


@dataclass(frozen=True)
class UncommittedEdits(ChangeSource):
    found: Outside

    def preview(self, snapshot: Snapshot, pending: Sequence[Proposal]) -> Preview:
        workspace, found, changes, kept = self.workspace, self.found, self.ruling.finals, self.ruling.kept
        moved = list(_to_draft(workspace.at(), changes).values())
        conflicts = misfits(workspace, snapshot, moved) if moved else {}
        notices = {}
        # The base is where a deleted soul or a reworded pinned entry still stands.
        for change, cause in zip(changes, people_only(found.base, changes), strict=True):
            if any(map(found.base.is_sealed, change.paths)):
                message = "This iteration is sealed. Approving restores it and makes the change in the draft instead."
                notices[change.id] = Notice("sealed", message)
            elif cause and not isinstance(cause, NotKnowledge):
                notices[change.id] = Notice("rights", f"{cause} Check who made this edit.")
        return Preview(found.base, attempt(kept, found.base)[0], paths_of(kept), conflicts, notices)

    def _refuse_forbidden(self, before: Snapshot) -> None:
        for change in self.ruling.approved:
            check_path(change.destination)

    def found_between(self) -> tuple[Snapshot, Snapshot]:
        return self.found.base, self.found.work

    def adopt(self, head: Snapshot, on_disk: Callable[[Iterable[str]], Snapshot], stage: bool) -> Adoption:
        found, ruling = self.found, self.ruling
        to_draft = _to_draft(head, ruling.approved)
        direct = [change for change in ruling.approved if change.id not in to_draft]
        reworded = {change.id: change for change in direct if ruling.verdict(change).amended}
        revised = found.revised({*to_draft, *(change.id for change in ruling.rejected)}, reworded)
        in_work = carry(found.work, revised, on_disk(revised), strict=True)
        onto = found.base if stage else head
        try:
            adopted = apply([*direct, *found.records_of({change.id for change in direct})], onto)
        except Conflict as conflict:
            if stage or found.base.file(conflict.change.path) == head.file(conflict.change.path):
                raise
            raise Conflict(conflict.change, _RESTS_ON_STAGED.format(conflict.change.path)) from None
        grown = head.with_files(adopted)
        for agent in dict.fromkeys(filter(None, map(grown.owner, adopted))):
            completions = layout_of(agent).completions(head, grown, agent)
            adopted, in_work = adopted | completions, in_work | completions
        self_logged = {lesson for _, lessons in found.records for lesson in lessons} - reworded.keys()
        to_log = [change for change in direct if change.id not in self_logged]
        return Adoption(found.base, found.work, onto, adopted, revised, in_work, list(to_draft.values()), to_log)

    def close(self, store: Store, part: DecidedProposal, publishes: bool) -> tuple[DecidedProposal, PrivateFiles]:
        numbers = {change.id: change.number for change in self.ruling.remaining().changes}
        files = {store.numbers_file: Numbers(by_change=numbers).dump() if numbers else None}
        if discarded := tuple(each for each in part.changes if each.verdict == "rejected"):
            kept = private_bytes(self.workspace, part.model_copy(update={"changes": discarded}))
            files[store.rejected_file(f"{OUTSIDE}-{new_id()}")] = kept
        return part, files


def find_outside(workspace: Workspace, snapshot: Snapshot, numbers: Mapping[str, int]) -> Outside:
    head = workspace.at()
    dirty = [path for path in snapshot.status if is_knowledge(snapshot, path) or is_knowledge(head, path)]
    converted = conversions(workspace, dirty)
    dirty = [path for path in dirty if path not in converted]
    causes = tuple(converted.values())[:_MOST_NAMED]
    if more := len(converted) - len(causes):
        causes += (f"The same holds for {counted(more, 'more file')}.",)
    if not dirty:
        return Outside(head, snapshot, converted=causes)
    base = with_staged_reviews(workspace, head, snapshot)
    files = {path: snapshot.file(path) for path in dirty}
    too_large = tuple(path for path in dirty if not all(is_whole(file) for file in (files[path], base.file(path))))
    dirty = [path for path in dirty if path not in too_large]
    work = snapshot.with_files(_as_git_would_store(workspace, base, {path: files[path] for path in dirty}))
    changes = _as_judged(Store(workspace), base, work, dirty)

    def in_log(change: Change) -> bool:
        info = work.info(change.path)
        return bool(info and info.access == "log")

    lessons = [change for change in changes if not in_log(change)]
    records = []
    for change in changes:
        if in_log(change) and change.action == "add" and _can_ride_along(change):
            texts, owner = lessons_in_record(change.after or ""), work.owner(change.path)
            ids = frozenset(c.id for c in lessons if {c.before, c.after} & texts and work.owner(c.path) == owner)
            if ids:
                records.append((replace(change, scaffold="[]\n"), ids))
    hidden = {record.id for record, _ in records}
    hidden |= {c.id for c in changes if c.action == "create" and any(c.path == r.path for r, _ in records)}
    shown = (change for change in changes if change.id not in hidden)
    shown = (replace(c, scaffold="[]\n") if in_log(c) and c.action == "add" else c for c in shown)
    return Outside(base, work, _numbered(list(shown), numbers), tuple(records), too_large, causes)


@dataclass(frozen=True)
class _SplitUniformly:
    snapshot: Snapshot

    def file(self, path: str) -> File | None:
        return self.snapshot.file(path)

    def parse(self, path: str, data: bytes, split: Split | None = None) -> Document:
        split = split or self.snapshot.split_of(path)
        return self.snapshot.parse(path, data, "uniform" if split in (None, "sections", "divided") else split)


def _as_judged(store: Store, base: Snapshot, work: Snapshot, paths: list[str]) -> list[Change]:
    """A review that began when each file was split by one rule is finished in those terms, so its verdicts stand."""
    changes = identified(compare(base, work, paths))
    judged = store.all_verdicts().get(OUTSIDE, {}) if store.has_verdicts(OUTSIDE) else {}
    if unplaced := judged.keys() - {change.id for change in changes}:
        earlier = identified(compare(_SplitUniformly(base), _SplitUniformly(work), paths))
        if any(change.id in unplaced for change in earlier):
            return earlier
    return changes


def _to_draft(head: Snapshot, changes: Sequence[Change]) -> dict[str, Change]:
    """By id, the edits to a sealed iteration, as changes to the draft."""
    return {change.id: head.as_proposed(change) for change in changes if any(map(head.is_sealed, change.paths))}


def _can_ride_along(record: Change) -> bool:
    """One that is long, or that a guard would stop, is shown as a change of its own."""
    return len(record.after or "") <= _LONGEST_RECORD and not blocking_notices(record)


def is_knowledge(snapshot: Snapshot, path: str) -> bool:
    return path in snapshot.catalogue.documents or path in snapshot.catalogue.fixtures


def is_whole(file: File | None) -> bool:
    return file is None or len(file.data) <= MAX_DOCUMENT_BYTES


def _as_git_would_store(workspace: Workspace, base: Snapshot, files: Files) -> Files:
    """Under autocrlf or a text attribute, git stores LF for a file that has CRLF on disk."""
    cleaned: Files = {}
    for path, file in files.items():
        if file and file.mode != LINK and b"\r\n" in file.data and b"\r\n" not in (base.read(path) or b""):
            plain = file.data.replace(b"\r\n", b"\n")
            if workspace.repository.would_store_as(path, file.data, plain):
                cleaned[path] = File(plain, file.mode)
    return cleaned


def _numbered(changes: Sequence[Change], kept: Mapping[str, int]) -> tuple[Change, ...]:
    """A change that a review left pending keeps its number. Once all of those are gone, counting starts again."""
    fresh = count(max(kept.values()) + 1 if any(change.id in kept for change in changes) else 1)
    return tuple(replace(change, number=kept.get(change.id) or next(fresh)) for change in changes)


def identified(changes: Sequence[Change]) -> list[Change]:
    """An id is a hash of the change, so that editing the text again voids its verdict."""
    seen: Counter[str] = Counter()
    found = []
    for change in changes:
        key = fingerprint(change)
        seen[key] += 1
        found.append(replace(change, id=digest_of(f"{key}{seen[key]}")))
    return found
