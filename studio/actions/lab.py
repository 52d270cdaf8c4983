"""Bringing in what another lab keeps: assignments, run records, written reviews, and totals entered by hand."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any, TypeVar

from studio.errors import StudioError
from studio.lab.assignment_files import TIER_NAME, markdown_files, tier_from
from studio.lab.ledger import FOLDER, Cohort, Ledger, as_file, cohort_path, read_ledger, run_path, tier_path
from studio.lab.records import CohortHeader, Tier, slug
from studio.lab.run_file_reader import read_runs
from studio.lab.store import LabStore, name_cohort
from studio.lab.tier_files import checked_tier
from studio.lab.written_reviews import ReportedResult
from studio.review.writing import commit_records
from studio.text.secrets import redact
from studio.wording import counted
from studio.workspace import Snapshot, Workspace
from studio.workspace.stored import now

T = TypeVar("T")


def import_runs(workspace: Workspace, source: Path, tier: str = "", iteration: int | None = None) -> str:
    """Returns the cohort's id. `tier` and `iteration` go before what the records say. A second import adds nothing."""
    if iteration is not None and iteration < 0:
        raise StudioError("Iterations count from 0.")
    store, runs = LabStore(workspace), read_runs(source)
    ledger = store.ledger()
    named = [tier] if tier.strip() else [run.tier for run in runs if run.tier]
    tier = _agreed([_tier_id(ledger, name) for name in named], "tier") or "imported"
    if iteration is None:
        iteration = _agreed([run.expert_iteration for run in runs if run.expert_iteration is not None], "iteration")
    records = [as_file(run) for run in runs]
    ending = hashlib.sha256(b"".join([f"{tier} {iteration}".encode(), *records])).hexdigest()[:6]
    if known := next((c for c in ledger.cohorts if c.header.tier == tier and c.id.endswith(f"-{ending}")), None):
        return known.id
    started = min((run.started_at for run in runs if run.started_at), default=now())
    name, header = _new_cohort(ledger, tier, ending, iteration=iteration, started_at=started, source="imported")
    files = {run_path(name, number): data for number, data in enumerate(records, 1)}
    store.commit(files | {cohort_path(name): as_file(header)}, f"Import cohort {header.letter} of {tier}")
    return name


@dataclass(frozen=True)
class MadeTiers:
    made: tuple[Tier, ...]
    remarks: tuple[str, ...]


def tiers_from_files(workspace: Workspace, source: Path, docs: str = "") -> MadeTiers:
    """One commit. A tier that has an assignment already is left as it is."""
    store, snapshot = LabStore(workspace), workspace.snapshot()
    ledger = store.ledger(snapshot)
    found = {file: tier_from(file, text) for file, text in markdown_files(source).items()}
    addresses = {tier.docs for tier in found.values() if tier.docs}
    shared = addresses.pop() if len(addresses) == 1 else ""
    expert = snapshot.experts[0].root if len(snapshot.experts) == 1 else ""
    made: dict[str, Tier] = {}
    remarks = []
    for file, tier in found.items():
        name = _tier_id(ledger, tier.short_title)
        if name in made or snapshot.read(tier_path(name)) is not None:
            remarks.append(f"{file.name} was left out: there is already a tier {name}.")
        elif not tier.criteria or not tier.assignment:
            remarks.append(f"{file.name} was left out: it needs an assignment, and a heading such as “Pass criteria”.")
        else:
            given = {"id": name, "expert": expert, "docs": docs.strip() or tier.docs or shared}
            tier = tier.model_copy(update=given | {"source": _path_in(snapshot, workspace, file)})
            made[name] = checked_tier(snapshot, tier) if tier.docs else tier
            remarks += [] if tier.docs else [f"{name} needs docs before it can run."]
    if made:
        files = {tier_path(name): tier.dump() for name, tier in made.items()}
        store.commit(files, f"Add {counted(len(made), 'lab tier')} from assignment files")
    return MadeTiers(tuple(made.values()), tuple(remarks))


def reviews_to_import(workspace: Workspace, source: Path) -> dict[str, str]:
    """The text of each review that no cohort links to yet, by its path: from the workspace, if it is in it."""
    snapshot = workspace.snapshot()
    ledger = LabStore(workspace).ledger(snapshot)
    texts = markdown_files(source)
    found = {_path_in(snapshot, workspace, file) or str(file.resolve()): text for file, text in texts.items()}
    new = {review: text for review, text in found.items() if not _is_linked(ledger, _link(review, text))}
    if not new:
        raise StudioError(f"Every review in {source} has been imported already.")
    return new


def enter_results(
    workspace: Workspace, results: Sequence[ReportedResult], *, only_new_reviews: bool = False
) -> list[str]:
    """All or none, in one commit. Returns the ids of the new cohorts."""
    store = LabStore(workspace)
    ledger = store.ledger()
    names: list[str] = []
    files: dict[str, bytes] = {}
    for result in sorted(results, key=lambda result: (_checked(result, len(results))[0], result.iteration or 0)):
        (day, entered), (link, copy) = result.checked(), _linked_review(store, result.review)
        if only_new_reviews and _is_linked(ledger, link):
            continue
        entered = entered.model_copy(update={"written_review": link})
        started = _moment_on(day) + timedelta(microseconds=len(names))
        tier = _tier_id(ledger, result.tier)
        name, header = _new_cohort(
            ledger, tier, iteration=result.iteration, started_at=started, source="entered", entered=entered
        )
        files |= copy | {cohort_path(name): as_file(header)}
        ledger = _with_cohort(ledger, name, header)
        names.append(name)
    if names:
        store.commit(files, f"Enter the result of {names[0] if len(names) == 1 else counted(len(names), 'cohort')}")
    return names


def correct_result(workspace: Workspace, cohort_name: str, result: ReportedResult) -> str:
    """Returns the cohort's id, which changes with its tier. The history keeps the earlier figures."""
    store = LabStore(workspace)
    ledger = store.ledger()
    cohort, (day, entered) = _entered(ledger, cohort_name), result.checked()
    link, copy = _linked_review(store, result.review)
    same_day = day == cohort.header.started_at.astimezone().date()
    fields: dict[str, Any] = {
        "iteration": result.iteration,
        "started_at": cohort.header.started_at if same_day else _moment_on(day),
        "entered": entered.model_copy(update={"written_review": link}),
    }
    name, header = cohort.id, cohort.header.model_copy(update=fields)
    if (tier := _tier_id(ledger, result.tier)) != header.tier:
        name, header = _new_cohort(ledger, tier, source="entered", **fields)
    files: dict[str, bytes | None] = {cohort_path(cohort.id): None}
    store.commit(files | copy | {cohort_path(name): as_file(header)}, f"Correct the result of {cohort.full_title}")
    return name


def withdraw_result(workspace: Workspace, cohort_name: str, reason: str = "") -> None:
    cohort = _entered(LabStore(workspace).ledger(), cohort_name)
    commit_records(workspace, {cohort_path(cohort.id): None}, f"Withdraw the result of {cohort.full_title}", reason)


def _entered(ledger: Ledger, name: str) -> Cohort:
    if not (cohort := ledger.cohort(name)).header.entered:
        raise StudioError(f"The figures of {cohort.full_title} come from its runs. Overrule a verdict to change them.")
    return cohort


def _checked(result: ReportedResult, among: int) -> tuple[date, object]:
    try:
        return result.checked()
    except StudioError as error:
        raise StudioError(f"{result.review}: {error.message}" if among > 1 else error.message) from None


def _moment_on(day: date) -> datetime:
    """Noon is on the same day for most of a team."""
    return now() if day == date.today() else datetime.combine(day, time(12)).astimezone()


def _path_in(snapshot: Snapshot, workspace: Workspace, file: Path) -> str:
    """Empty for a file that colleagues would not have."""
    inside = file.resolve().is_relative_to(workspace.folder)
    path = file.resolve().relative_to(workspace.folder).as_posix() if inside else ""
    return path if path in snapshot.listing else ""


def _link(review: str, text: str) -> str:
    """A review from outside the workspace is copied in, under a name that its text decides."""
    if not Path(review).is_absolute():
        return review
    return f"{FOLDER}/reviews/{slug(Path(review).stem)}-{hashlib.sha256(text.encode()).hexdigest()[:6]}.md"


def _linked_review(store: LabStore, review: str) -> tuple[str, dict[str, bytes]]:
    """The link to keep, and the copy to commit with it."""
    if not review or review.lower().startswith(("http://", "https://")):
        return review, {}
    if not (file := Path(review)).is_absolute():
        store.written_review(review)
        return review, {}
    if path := _path_in(store.workspace.snapshot(), store.workspace, file):
        return path, {}
    if not file.is_file():
        raise StudioError(f"{review} is not a file.")
    text = markdown_files(file)[file]
    return _link(review, text), {_link(review, text): redact(text).encode()}


def _is_linked(ledger: Ledger, link: str) -> bool:
    entered = [cohort.header.entered for cohort in ledger.cohorts if cohort.header.entered]
    return bool(link) and any(result.written_review == link for result in entered)


def _with_cohort(ledger: Ledger, name: str, header: CohortHeader) -> Ledger:
    """So that the next cohort of the same commit gets the next letter."""
    return Ledger((*read_ledger({cohort_path(name): header.dump()}).tiers, *ledger.tiers))


def _tier_id(ledger: Ledger, name: str) -> str:
    """`2`, `Tier 2` and `2 — Queues` are all `tier-2`."""
    name = name.strip().removesuffix(".0")
    if known := ledger.find_tier(name):
        return known.tier.id
    short = re.split(r"\s*:|\s+[-–—]", name)[0]
    if numbered := TIER_NAME.fullmatch(short) or TIER_NAME.fullmatch(f"tier {short}"):
        return f"tier-{numbered[1].lower()}"
    return slug(name) or "imported"


def _new_cohort(ledger: Ledger, tier: str, ending: str = "", **fields: Any) -> tuple[str, CohortHeader]:
    name, letter = name_cohort(ledger, tier, ending)
    expert = known.tier.expert if (known := ledger.find_tier(tier)) else ""
    return name, CohortHeader(tier=tier, letter=letter, expert=expert, **fields)


def _agreed(values: Sequence[T], what: str) -> T | None:
    distinct = list(dict.fromkeys(values))
    if len(distinct) > 1:
        listed = " and ".join(sorted(map(str, distinct))[:5])
        raise StudioError(
            f"A cohort has one {what}, but these records name {listed}. Import them apart, or name the {what}."
        )
    return distinct[0] if distinct else None
