"""Reads the lab's records, and commits new ones through the write path.

A cohort's records first grow in the private folder, so that a crash, a cancel or a refused commit loses none of them.
"""

import contextlib
import itertools
import secrets
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from filelock import FileLock, Timeout

from studio.errors import StudioError
from studio.lab.ledger import FOLDER, Ledger, as_file, note_path, read_ledger, tier_path
from studio.lab.records import OUTCOMES, UNGRADUATE, LabNote, Outcome, Tier, slug
from studio.lab.tier_files import checked_tier
from studio.lab.tier_phases import PHASES
from studio.review.writing import commit_records
from studio.storage import write_atomically
from studio.text.encoding import decode
from studio.workspace import Snapshot, Workspace
from studio.workspace.stored import now

_COHORTS = f"{FOLDER}/cohorts"


class LabStore:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def ledger(self, snapshot: Snapshot | None = None) -> Ledger:
        snapshot = snapshot or self.workspace.snapshot()
        files = {path: snapshot.read(path) or b"" for path in snapshot.under(FOLDER)}
        waiting = self._private.glob("*/*.json") if self.workspace.is_repository else ()
        uncommitted = frozenset(file.parent.name for file in waiting)
        for cohort in uncommitted:
            files |= self._kept(cohort)
        return read_ledger(files, uncommitted)

    def save_tier(self, tier: Tier) -> str:
        """Returns its id, which a new tier takes from its title."""
        snapshot = self.workspace.snapshot()
        tier = checked_tier(snapshot, tier)
        known = self.ledger(snapshot).find_tier(tier.id or tier.short_title)
        name = known.tier.id if known else tier.id or slug(tier.short_title) or "tier"
        path = tier_path(name)
        if (old := snapshot.read(path)) is not None:
            if not tier.id:
                raise StudioError(f"There is already a tier “{tier.short_title}”. Give this one another title.")
            Tier.load(path, old)  # Raises rather than overwrite one that is broken or in a newer format.
        commit_records(self.workspace, {path: tier.dump()}, f"{'Change' if old else 'Add'} the lab tier {name}")
        return name

    def remove_tier(self, tier: str) -> None:
        """Its cohorts stay."""
        commit_records(self.workspace, {tier_path(tier): None}, f"Remove the lab tier {tier}")

    def give_verdict(self, cohort_id: str, worker: str, passed: bool, reason: str = "") -> None:
        cohort = self.ledger().cohort(cohort_id)
        run = next((run for run in cohort.runs if run.worker_id == worker), None)
        if run is None:
            raise StudioError(f"{cohort.full_title} has no worker “{worker}”.")
        verb = "Confirm" if passed == run.passed else "Overrule"
        about = {"tier": cohort.header.tier, "cohort": cohort.id, "worker": worker}
        subject = f"{verb} the verdict on {worker} of {cohort.full_title}"
        self.add_note(subject, kind="verdict", value="PASS" if passed else "FAIL", text=reason, **about)

    def decide(self, cohort_id: str, outcome: Outcome, text: str = "") -> None:
        if outcome == "new_experiment" and not text.strip():
            raise StudioError("Say what the experiment is.")
        ledger = self.ledger()
        cohort = ledger.cohort(cohort_id)
        if outcome == "graduate":
            if not text.strip():
                raise StudioError("Say why the tier can graduate.")
            if (record := ledger.tier(cohort.header.tier)).graduated:
                raise StudioError(f"{record.tier.short_title} has graduated already.")
        subject = f"Decide on {cohort.full_title}: {OUTCOMES[outcome].lower()}"
        self.add_note(subject, kind="decision", value=outcome, text=text, tier=cohort.header.tier, cohort=cohort.id)

    def undo_graduation(self, tier: str, reason: str = "") -> None:
        record = self.ledger().tier(tier)
        if not (note := record.graduation):
            raise StudioError(f"{record.tier.short_title} has not graduated.")
        about = {"tier": note.tier, "cohort": note.cohort, "replaces": note.id}
        self.add_note(f"Undo the graduation of {note.tier}", kind="decision", value=UNGRADUATE, text=reason, **about)

    def set_phase(self, tier: str, phase: str) -> None:
        """An empty `phase` goes back to counting iterations."""
        subject = f"Declare {tier} {PHASES[phase].title.lower()}" if phase else f"Count the phase of {tier} again"
        self.add_note(subject, kind="phase", tier=tier, value=phase)

    def revise(self, guidance: LabNote, text: str) -> None:
        """Adds a version. An empty one withdraws the guidance."""
        subject = f"{'Revise' if text.strip() else 'Withdraw'} guidance to the {guidance.value.replace('_', ' ')}"
        self.add_note(subject, kind="feedback", value=guidance.value, text=text, replaces=guidance.id)

    def add_note(self, subject: str, *, text: str = "", **fields: str) -> LabNote:
        author = self.workspace.repository.identity()[0]
        note = LabNote.model_validate({"author": author, "at": now(), "text": text.strip(), **fields})
        self.commit({note_path(note): as_file(note)}, subject, note.cohort)
        return note

    def written_review(self, path: str) -> str:
        data = self.workspace.snapshot().read(path.replace("\\", "/").removeprefix("./"))
        if data is None:
            raise StudioError(f"{path} is not a file in this workspace.")
        return decode(data)[0]

    def commit(self, files: Mapping[str, bytes | None], subject: str, cohort: str = "") -> None:
        """What is said about a cohort is never committed without the cohort."""
        if not cohort or not (self._private / cohort).is_dir():
            commit_records(self.workspace, files, subject)
            return
        with self.holding(cohort):
            commit_records(self.workspace, {**self._kept(cohort), **files}, subject)
            shutil.rmtree(self._private / cohort)

    def commit_cohort(self, cohort_id: str) -> None:
        cohort = self.ledger().cohort(cohort_id)
        self.commit({}, f"Record {cohort.full_title}: {cohort.figures.passed_text}", cohort.id)

    def keep(self, path: str, data: bytes) -> None:
        """Saves one of a cohort's files privately."""
        write_atomically(self._private / path.removeprefix(f"{_COHORTS}/"), data)

    def discard(self, cohort: str) -> None:
        with self.holding(cohort):
            shutil.rmtree(self._private / cohort, ignore_errors=True)

    @contextlib.contextmanager
    def holding(self, cohort: str) -> Iterator[None]:
        """Held while a cohort runs, so that no other window or command commits half of it."""
        self._private.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._private / f"{cohort}.lock").acquire(timeout=0)
        except Timeout:
            raise StudioError(
                "That cohort is still being run or reviewed. Wait for that to end, or cancel it."
            ) from None
        with lock:
            yield

    @property
    def _private(self) -> Path:
        return self.workspace.private / "lab"

    def _kept(self, cohort: str) -> dict[str, bytes]:
        files = {}
        for file in (self._private / cohort).rglob("*.json"):
            with contextlib.suppress(FileNotFoundError):  # It has just been committed.
                files[f"{_COHORTS}/{file.relative_to(self._private).as_posix()}"] = file.read_bytes()
        return files


def name_cohort(ledger: Ledger, tier: str, ending: str = "") -> tuple[str, str]:
    """An id and a letter. The id's ending keeps apart the cohorts that two colleagues start before they sync."""
    taken = {cohort.header.letter for cohort in ledger.cohorts if cohort.header.tier == tier}
    letter = next(letter for letter in map(_letters, itertools.count()) if letter not in taken)
    return f"{slug(tier)}-{letter.lower()}-{ending or secrets.token_hex(3)}", letter


def _letters(number: int) -> str:
    """A to Z, then AA."""
    return (_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)
