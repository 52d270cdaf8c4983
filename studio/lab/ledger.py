"""Everything under .studio/lab as one frozen value, with people's notes applied to it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TypeVar, cast

from studio.errors import StudioError
from studio.lab.cohort_figures import Figures, count_entered, count_runs, pooled
from studio.lab.records import UNGRADUATE, Analysis, Audience, CohortHeader, LabNote, Tier, natural_order, slug
from studio.lab.runs import Run
from studio.lab.tier_phases import PHASES, SPOT_CHECKS, Phase, counted_phase, pick_for_review
from studio.text.secrets import redact_json
from studio.workspace.stored import Stored

FOLDER = ".studio/lab"
DRAFT_DOCS = "With draft doc patches"
M = TypeVar("M", bound=Stored)


def tier_path(tier: str) -> str:
    return f"{FOLDER}/tiers/{tier}.json"


def cohort_path(cohort: str, name: str = "cohort") -> str:
    return f"{FOLDER}/cohorts/{cohort}/{name}.json"


def run_path(cohort: str, number: int) -> str:
    return cohort_path(cohort, f"runs/worker-{number}")


def note_path(note: LabNote) -> str:
    return f"{FOLDER}/notes/{note.id}.json"


def as_file(record: Stored) -> bytes:
    """Secrets are taken out of what models, commands and reviewers wrote."""
    return redact_json(record.dump())


@lru_cache(maxsize=2048)
def _load(shape: type[Stored], path: str, data: bytes) -> Stored:
    return shape.load(path, data)


@dataclass(frozen=True)
class Cohort:
    id: str
    header: CohortHeader
    runs: tuple[Run, ...] = ()
    analysis: Analysis | None = None
    notes: tuple[LabNote, ...] = ()
    picked: frozenset[str] = frozenset()
    committed: bool = True

    @property
    def title(self) -> str:
        return f"Cohort {self.header.letter}"

    @property
    def full_title(self) -> str:
        return f"{self.title}, {self.header.tier.replace('-', ' ')}"

    @property
    def title_with_iteration(self) -> str:
        return self.title + ("" if self.header.iteration is None else f", iteration {self.header.iteration}")

    @cached_property
    def figures(self) -> Figures:
        if self.header.entered:
            return count_entered(self.header.entered)
        return self._count(self.runs)

    @cached_property
    def groups(self) -> dict[str, Figures]:
        """By what the workers were given. The tier's own assignment and docs have the empty name."""
        if self.header.draft_docs:
            return {DRAFT_DOCS: self.figures}
        names = sorted({run.assignment_variant for run in self.runs})
        split = {name: self._count([run for run in self.runs if run.assignment_variant == name]) for name in names}
        return split or {"": self.figures}

    def _count(self, runs: Sequence[Run]) -> Figures:
        checked = {note.worker for note in self.notes if note.kind == "verdict"}
        return count_runs(runs, {run.worker_id: self.passed(run) for run in runs}, checked)

    @property
    def decision(self) -> LabNote | None:
        undone = {note.replaces for note in self.notes if note.value == UNGRADUATE}
        return _last([note for note in self.notes if note.value != UNGRADUATE and note.id not in undone], "decision")

    @property
    def strictness(self) -> LabNote | None:
        return _last(self.notes, "strictness")

    @property
    def feedback(self) -> list[LabNote]:
        return [note for note in self.notes if note.kind == "feedback"]

    @property
    def awaiting_review(self) -> list[Run]:
        return [run for run in self.runs if run.worker_id in self.picked and not self.persons_verdict(run)]

    def persons_verdict(self, run: Run) -> LabNote | None:
        return _last([note for note in self.notes if note.worker == run.worker_id], "verdict")

    def passed(self, run: Run) -> bool | None:
        note = self.persons_verdict(run)
        return note.value == "PASS" if note else run.passed


@dataclass(frozen=True)
class TierRecord:
    """A tier with its history. A tier known only from imported runs has no assignment."""

    tier: Tier
    cohorts: tuple[Cohort, ...]  # Oldest first.
    iterations: int
    phase: Phase
    override: LabNote | None
    graduation: LabNote | None

    @property
    def graduated(self) -> bool:
        return self.graduation is not None

    @property
    def results(self) -> dict[int, Figures]:
        """By expert iteration, on the tier's own assignment and docs."""
        return {number: figures for number, figures in self.results_of("").items() if number is not None}

    def results_of(self, group: str) -> dict[int | None, Figures]:
        found: dict[int | None, list[Figures]] = defaultdict(list)
        for cohort in sorted(self.cohorts, key=lambda cohort: cohort.header.iteration or 0):
            if group in cohort.groups:
                found[cohort.header.iteration].append(cohort.groups[group])
        return {number: pooled(figures) for number, figures in found.items()}


@dataclass(frozen=True)
class Guidance:
    """One standing instruction, as its versions from first to latest."""

    versions: tuple[LabNote, ...]

    @property
    def latest(self) -> LabNote:
        return self.versions[-1]


@dataclass(frozen=True)
class Ledger:
    tiers: tuple[TierRecord, ...] = ()
    notes: tuple[LabNote, ...] = ()
    problems: tuple[str, ...] = ()

    @property
    def cohorts(self) -> list[Cohort]:
        return [cohort for record in self.tiers for cohort in record.cohorts]

    def find_tier(self, name: str) -> TierRecord | None:
        """By id or title. Other labs number their tiers, so `2` is `tier-2`."""
        wanted = [name, slug(name), f"tier-{slug(name)}"]
        by_name = {slug(record.tier.title): record for record in self.tiers} | {r.tier.id: r for r in self.tiers}
        return next((by_name[key] for key in wanted if key in by_name), None)

    def tier(self, name: str) -> TierRecord:
        if record := self.find_tier(name):
            return record
        known = ", ".join(record.tier.id for record in self.tiers)
        advice = f"The tiers are {known}." if known else "Make one on the Lab screen."
        raise StudioError(" ".join([f"There is no tier “{name}”. {advice}", *self.problems]))

    def cohort(self, name: str) -> Cohort:
        """By id, or by the id without its last, random part."""
        exact = [cohort for cohort in self.cohorts if cohort.id == name]
        found = exact or [cohort for cohort in self.cohorts if cohort.id.rpartition("-")[0] == name]
        if len(found) == 1:
            return found[0]
        known = ", ".join(cohort.id for cohort in found or self.cohorts) or "none yet"
        raise StudioError(" ".join([f"“{name}” does not name one cohort. Cohorts: {known}.", *self.problems]))

    def guidance(self, audience: Audience) -> list[Guidance]:
        """Withdrawn guidance is included: its latest version has no text."""
        chains: dict[str, list[LabNote]] = {}
        first_of: dict[str, str] = {}
        for note in self.notes:
            if note.kind == "feedback" and note.value == audience:
                first_of[note.id] = first_of.get(note.replaces, note.id)
                chains.setdefault(first_of[note.id], []).append(note)
        return [Guidance(tuple(versions)) for versions in chains.values()]

    def standing_guidance(self, audience: Audience) -> list[str]:
        return [guidance.latest.text for guidance in self.guidance(audience) if guidance.latest.text]


def read_ledger(files: Mapping[str, bytes], uncommitted: frozenset[str] = frozenset()) -> Ledger:
    """`uncommitted` names cohorts. One file that cannot be read is a problem, and hides no other."""
    problems: list[str] = []

    def read(shape: type[M], path: str, **more: str) -> M | None:
        try:
            return cast(M, _load(shape, path, files[path]).model_copy(update=more))
        except StudioError as error:
            problems.append(error.message)
        return None

    tiers: dict[str, Tier] = {}
    notes: list[LabNote] = []
    headers: dict[str, CohortHeader] = {}
    analyses: dict[str, Analysis] = {}
    runs: dict[str, list[Run]] = defaultdict(list)
    for path in sorted((path for path in files if path.endswith(".json")), key=natural_order):
        match path.removeprefix(f"{FOLDER}/").removesuffix(".json").split("/"):
            case ["tiers", name] if tier := read(Tier, path, id=name):
                tiers[name] = tier
            case ["notes", name] if note := read(LabNote, path, id=name):
                notes.append(note)
            case ["cohorts", name, "cohort"] if header := read(CohortHeader, path):
                headers[name] = header
            case ["cohorts", name, "analysis"] if analysis := read(Analysis, path):
                analyses[name] = analysis
            case ["cohorts", name, "runs", _] if run := read(Run, path):
                runs[name].append(run)
    notes.sort(key=lambda note: (note.at, note.id))
    cohorts: dict[str, list[Cohort]] = defaultdict(list)
    for name, header in sorted(headers.items(), key=lambda item: item[1].started_at):
        about = tuple(note for note in notes if note.cohort == name)
        cohort = Cohort(name, header, tuple(runs[name]), analyses.get(name), about, committed=name not in uncommitted)
        cohorts[header.tier].append(cohort)
        tiers.setdefault(
            header.tier, Tier(id=header.tier, title=header.tier.replace("tier-", "Tier ", 1), expert=header.expert)
        )
    records = [
        _tier_record(tiers[name], cohorts[name], [note for note in notes if note.tier == name])
        for name in sorted(tiers, key=natural_order)
    ]
    return Ledger(tuple(records), tuple(notes), tuple(problems))


def _tier_record(tier: Tier, cohorts: Sequence[Cohort], notes: Sequence[LabNote]) -> TierRecord:
    def phase_under(known: Sequence[LabNote]) -> Phase:
        override, graduation = _last(known, "phase"), _graduation(known)
        by_hand = PHASES.get(override.value if override else "")
        if graduation and not (override and by_hand and override.at > graduation.at):
            return SPOT_CHECKS
        return by_hand or counted_phase(max(len(seen) - 1, 0))

    seen: set[object] = set()
    sampled = []
    for place, cohort in enumerate(cohorts):
        seen.add(cohort.id if cohort.header.iteration is None else cohort.header.iteration)
        # A cohort keeps the phase that it ran in, so a later override does not redraw its runs.
        phase = phase_under([note for note in notes if note.at <= cohort.header.started_at])
        picked = pick_for_review(phase, cohort.id, place, [run.worker_id for run in cohort.runs])
        sampled.append(replace(cohort, picked=picked))
    override, phase = _last(notes, "phase"), phase_under(notes)
    return TierRecord(
        tier=tier,
        cohorts=tuple(sampled),
        iterations=len(seen),
        phase=phase,
        override=override if override and override.value == phase.name else None,
        graduation=_graduation(notes),
    )


def _graduation(notes: Sequence[LabNote]) -> LabNote | None:
    """Other decisions, such as a new experiment, leave it standing."""
    latest = _last([note for note in notes if note.value in ("graduate", UNGRADUATE)], "decision")
    return latest if latest and latest.value == "graduate" else None


def _last(notes: Sequence[LabNote], kind: str) -> LabNote | None:
    return next((note for note in reversed(notes) if note.kind == kind), None)
