"""A cohort's package as Markdown, to print or to export."""

from collections.abc import Iterable
from difflib import unified_diff

from studio.lab.cohort_figures import Figures
from studio.lab.package import DRAFT_KINDS, STANDINGS, DraftState, Package, feedback_byline
from studio.lab.run_timeline import RunMoment
from studio.lab.runs import WorkFile
from studio.text.escaping import fenced


def as_markdown(package: Package) -> str:
    cohort, analysis = package.cohort, package.cohort.analysis
    share = cohort.figures.share
    entered = cohort.header.entered
    headlines = [f"{figure} {what}" + (f" ({more})" if more else "") for figure, what, more in package.headlines]
    patterns = [
        f"**{pattern.title}** ({share(len(pattern.runs))}: {', '.join(pattern.runs)}). {pattern.detail}"
        for pattern in (analysis.patterns if analysis else ())
    ]
    sections = {
        "Summary": [
            analysis.summary if analysis else "",
            _list(headlines),
            cohort.figures.reading,
            f"Written review: {entered.written_review}" if entered and entered.written_review else "",
        ],
        "The assignment and its variant": [
            _compared(package.variants),
            fenced(cohort.header.variant, "markdown") if cohort.header.variant else "",
        ],
        "With and without the doc patches": [_compared(package.reruns)],
        "Patterns": [_list(patterns)],
        "Doc gaps": [_list(f"{gap.text} ({share(len(gap.workers))})" for gap in cohort.figures.doc_gaps)],
        "Runs": [_list(f"{run.worker_id}: {package.outcome_text(run)}" for run in cohort.runs)],
        "Should the expert be stricter?": [cohort.figures.agreement, package.strictness_text] if cohort.runs else [],
        "Intervention log": [_table(package.interventions)],
        "Self-corrections": [_table(package.self_corrections)],
        **{title: list(map(_draft_text, package.drafts_of(kind))) for kind, title in DRAFT_KINDS.items()},
        "Left out": [_list(analysis.left_out if analysis else ())],
        "Next experiment": [analysis.next_experiment if analysis else ""],
        "Feedback": [_list(f"{feedback_byline(note)}: {note.text}" for note in cohort.feedback if note.text)],
        "Decisions": [_list(f"[{'x' if task.done else ' '}] {task.text}" for task in package.checklist)],
        "The newcomers' files": [_work_text(run.worker_id, file) for run in cohort.runs for file in run.work_files],
    }
    blocks = [f"# {cohort.full_title}", package.facts, "This cohort is fiction." if cohort.header.fiction else ""]
    for title, parts in sections.items():
        blocks += [f"## {title}", *parts] if any(parts) else []
    return "\n\n".join(filter(None, blocks)) + "\n"


def _list(lines: Iterable[str]) -> str:
    return "\n".join(f"- {' '.join(line.splitlines())}" for line in lines)


def _table(events: list[tuple[str, RunMoment]]) -> str:
    rows = [[worker, event.clock, event.label, event.text, event.detail] for worker, event in events]
    lines = [["Worker", "Time", "Kind", "What", "Notes"], ["---"] * 5, *rows] if rows else []
    cells = [["; ".join(cell.replace("|", "\\|").replace(".\n", ". ").splitlines()) for cell in line] for line in lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _draft_text(state: DraftState) -> str:
    draft = state.draft
    lines = list(unified_diff(draft.before.splitlines(), draft.after.splitlines(), lineterm=""))[3:]
    diff = fenced("\n".join(lines), "diff")
    return f"### {draft.path} ({STANDINGS[state.standing].lower()})\n\n{diff}\n\n{draft.reason}".rstrip()


def _compared(sides: list[tuple[str, Figures]]) -> str:
    return _list(f"{name}: {', '.join(figures.brief)}" for name, figures in sides)


def _work_text(worker: str, file: WorkFile) -> str:
    title = f"### {worker}: {file.path} ({file.remark})"
    return f"{title}\n\n{fenced(file.text.rstrip())}" if file.text.strip() else title
