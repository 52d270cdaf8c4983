"""The one package that a person gets for a cohort."""

from dataclasses import dataclass
from typing import Literal

from studio.knowledge.change import Change
from studio.knowledge.paths import name_of
from studio.lab.cohort_figures import Figures
from studio.lab.field_types import day_text, duration_text
from studio.lab.ledger import Cohort, TierRecord
from studio.lab.records import AUDIENCES, OUTCOMES, STRICTNESS, DraftedChange, LabNote
from studio.lab.run_timeline import RunMoment, intervention_event, turn_event
from studio.lab.runs import Run
from studio.wording import counted, listed

Standing = Literal["pending", "approved", "rejected", "elsewhere"]
STANDINGS: dict[Standing, str] = {
    "pending": "To review",
    "approved": "Approved",
    "rejected": "Rejected",
    "elsewhere": "Not in your inbox",
}
DRAFT_KINDS = {"docs": "Draft doc patches", "knowledge": "Draft knowledge changes"}


@dataclass(frozen=True)
class DraftState:
    draft: DraftedChange
    standing: Standing
    change: Change | None = None  # Unless it is in someone else's inbox.


@dataclass(frozen=True)
class ChecklistItem:
    """One line of the checklist. `subject` is runs, docs, knowledge, strictness or tier."""

    subject: str
    text: str
    done: bool


@dataclass(frozen=True)
class Package:
    cohort: Cohort
    tier: TierRecord
    drafts: tuple[DraftState, ...] = ()

    @property
    def facts(self) -> str:
        header = self.cohort.header
        iteration = "" if header.iteration is None else f"iteration {header.iteration}"
        origin = {"imported": "imported", "entered": "entered by hand"}.get(header.source, "")
        if header.entered and header.entered.filled_in_by:
            origin = f"read by {header.entered.filled_in_by}, confirmed by hand"
        parts = [self.tier.tier.title, iteration, day_text(header.started_at), origin, header.model, header.sandbox]
        return " · ".join(filter(None, parts))

    @property
    def interventions(self) -> list[tuple[str, RunMoment]]:
        runs = self.cohort.runs
        return [(run.worker_id, intervention_event(run, event)) for run in runs for event in run.interventions.events]

    @property
    def self_corrections(self) -> list[tuple[str, RunMoment]]:
        return [(run.worker_id, turn_event(run, turn)) for run in self.cohort.runs for turn in run.self_corrections]

    @property
    def headlines(self) -> list[tuple[str, str, str]]:
        """A figure, what it is, and a remark."""
        figures = self.cohort.figures
        unjudged = figures.workers - figures.judged
        rate = f"{figures.passed / figures.judged:.0%}" if figures.judged else ""
        levels = ", ".join(f"{count} at level {at}" for at, count in enumerate(figures.hints_by_level, 1) if count)
        median = figures.median_correction_seconds
        lines = [
            (
                f"{figures.passed} of {figures.judged}" if figures.judged else "No",
                "passed" if figures.judged else "verdicts",
                ", ".join(filter(None, [rate, f"{unjudged} without a verdict" if unjudged and rate else ""])),
            ),
            (str(figures.stuck_hints), "hint" if figures.stuck_hints == 1 else "hints", levels)
            if figures.hints_stated
            else ("–", "hints", "not stated"),
            (
                str(figures.self_corrections),
                "self-correction" if figures.self_corrections == 1 else "self-corrections",
                "" if median is None else f"median {duration_text(median)}",
            )
            if figures.corrections_stated
            else ("–", "self-corrections", "not stated"),
        ]
        if self.cohort.runs:
            lines.append((str(figures.failed_reviews), "sent back", f"in {counted(figures.reviews, 'review')}"))
        elif figures.seconds:
            lines.append((figures.time_text, "for a worker", "on average"))
        if figures.at_goal is not None:
            lines.append((f"{figures.at_goal} of {figures.workers}", "met the goal", "no hints, first review"))
        return lines

    @property
    def checklist(self) -> list[ChecklistItem]:
        cohort, tasks = self.cohort, []
        if cohort.picked:
            names = ", ".join(run.worker_id for run in cohort.runs if run.worker_id in cohort.picked)
            text = f"Agree with or overrule the verdict on {names}"
            tasks.append(ChecklistItem("runs", text, not cohort.awaiting_review))
        for kind, one, many in (("docs", "doc patch", "doc patches"), ("knowledge", "knowledge change", "")):
            if drafts := self.drafts_of(kind):
                settled = all(state.standing in ("approved", "rejected") for state in drafts)
                tasks.append(ChecklistItem(kind, f"Approve, edit or reject {counted(len(drafts), one, many)}", settled))
        # A question about the tier or the expert is put once, on the newest cohort that it can be answered from.
        asks = bool(cohort.runs) and not self.tier.graduated and cohort.id == self.tier.cohorts[-1].id
        if cohort.strictness or (asks and cohort.figures.failed_a_pass):
            text = self.strictness_text or "Say whether the expert should be stricter"
            tasks.append(ChecklistItem("strictness", text, bool(cohort.strictness)))
        if cohort.decision or asks:
            decided = decision_text(cohort.decision) if cohort.decision else ""
            text = decided or "Graduate the tier, run it again or note an experiment"
            tasks.append(ChecklistItem("tier", text, bool(decided)))
        return tasks

    @property
    def waits(self) -> bool:
        return not self.cohort.committed or not all(task.done for task in self.checklist)

    @property
    def doubts_about_graduating(self) -> list[str]:
        cohort, figures = self.cohort, self.cohort.figures
        unchecked = len(cohort.awaiting_review)
        missed = (
            "is not known to have met"
            if figures.at_goal is None and figures.passed == figures.judged
            else "did not meet"
        )
        doubts = {
            f"{cohort.title} {missed} the goal: {', '.join(figures.brief[:3])}.": not figures.met_goal,
            f"You have yet to check {counted(unchecked, 'verdict')} picked for your review.": unchecked > 0,
            "It ran with doc patches that were not approved yet.": cohort.header.draft_docs,
        }
        return [doubt for doubt, applies in doubts.items() if applies]

    @property
    def strictness_text(self) -> str:
        if not (note := self.cohort.strictness):
            return ""
        wish = "is about right" if note.value == "same" else f"should be {STRICTNESS.get(note.value, '').lower()}"
        return f"The expert {wish}, says {note.author}" + (f": {note.text}" if note.text else "")

    @property
    def variants(self) -> list[tuple[str, Figures]]:
        """The figures of each side of a split cohort."""
        groups = self.cohort.groups
        return [(name or "The assignment", figures) for name, figures in groups.items()] if len(groups) > 1 else []

    @property
    def reruns(self) -> list[tuple[str, Figures]]:
        """A cohort beside those that tried its doc patches, whichever of them this is."""
        first = self.cohort.header.rerun_of or self.cohort.id
        related = [cohort for cohort in self.tier.cohorts if first in (cohort.id, cohort.header.rerun_of)]

        def side(cohort: Cohort) -> tuple[str, Figures]:
            header = cohort.header
            if cohort.id == first:
                given, figures = "before the patches", cohort.groups.get("", cohort.figures)
            else:
                given, figures = f"with {listed([name_of(path) for path in header.patched])} patched", cohort.figures
            return f"{cohort.title_with_iteration}, {given}", figures

        return list(map(side, related)) if len(related) > 1 else []

    @property
    def doc_patches(self) -> list[Change]:
        return [state.change for state in self.patches("pending", "approved") if state.change]

    def patches(self, *standings: Standing) -> list[DraftState]:
        found = [state for state in self.drafts_of("docs") if state.standing in standings]
        return [state for state in found if state.change and state.change.on_file and state.change.after]

    def drafts_of(self, kind: str) -> list[DraftState]:
        return [state for state in self.drafts if state.draft.kind == kind]

    def outcome_text(self, run: Run, longest: int | None = None) -> str:
        words = [f"{result_text(self.cohort.passed(run))}.", run.stopped_because[:longest], self.verdict_text(run)]
        return " ".join(filter(None, words))

    def verdict_text(self, run: Run) -> str:
        """What a person made of the expert's verdict, if anyone has looked."""
        note = self.cohort.persons_verdict(run)
        if not note:
            return ""
        verb = "agreed" if self.cohort.passed(run) == run.passed else "judged it" if run.passed is None else "overruled"
        return f"{note.author} {verb}" + (f": {note.text}" if note.text else ".")


def result_text(passed: bool | None) -> str:
    return "No verdict" if passed is None else "Passed" if passed else "Failed"


def decision_text(note: LabNote) -> str:
    return f"{OUTCOMES.get(note.value, note.value)}, decided by {note.author}" + (f": {note.text}" if note.text else "")


def feedback_byline(note: LabNote) -> str:
    return f"{note.author} to the {AUDIENCES.get(note.value, note.value).lower()}, {day_text(note.at)}"
