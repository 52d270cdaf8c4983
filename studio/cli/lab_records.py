"""The actions of the `lab` command that show or change the lab's records, and run no cohort."""

import json
from statistics import fmean

from pydantic import TypeAdapter, ValidationError

from studio.actions import lab
from studio.cli.arguments import Arguments, model_from
from studio.cli.output import Output
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.document import load_json
from studio.lab.assignment_files import lab_file
from studio.lab.cohort_figures import Figures
from studio.lab.grid import grid_as_markdown, grid_of
from studio.lab.store import LabStore
from studio.lab.written_reviews import ReportedResult, first_guess, read_by_model
from studio.storage import write_atomically
from studio.wording import counted


def in_full(figures: Figures) -> dict[str, object]:
    return {
        "workers": figures.workers,
        "judged": figures.judged,
        "passed": figures.passed,
        "at_goal": figures.at_goal,
        "stuck_hints": figures.stuck_hints if figures.hints_stated or figures.stuck_hints else None,
        "minutes": round(fmean(figures.seconds) / 60, 1) if figures.seconds else None,
        "checked": figures.checked,
        "agreed": figures.agreed,
    }


def grid(args: Arguments) -> Output:
    ledger = LabStore(args.workspace).ledger()
    found = grid_of(ledger)
    cells = [
        {"tier": row.record.tier.id, "variant": row.group, "iteration": number, **in_full(figures)}
        for row in found.rows
        for number, figures in row.cells.items()
    ]
    text = grid_as_markdown(found) if cells else "No cohort has been run or imported yet."
    return Output({"cells": cells}, text, ledger.problems)


def import_tiers(args: Arguments) -> Output:
    done = lab.tiers_from_files(args.workspace, args.source, args.docs)
    lines = [f"{tier.id}: {tier.title} ({counted(len(tier.criteria), 'criterion', 'criteria')})" for tier in done.made]
    return Output({"tiers": [tier.id for tier in done.made]}, "\n".join(lines) or "No tier was made.", done.remarks)


def read_reviews(args: Arguments) -> Output:
    if args.draft.exists():
        raise StudioError(f"{args.draft} exists, and may hold figures that you typed. Name another file.")
    model, results, warnings = model_from(args), [], []
    for review, text in lab.reviews_to_import(args.workspace, args.source).items():
        try:
            results.append(read_by_model(review, text, model, Control()) if model else first_guess(review, text))
        except StudioError as error:
            results.append(first_guess(review, text))
            warnings.append(f"{review} is left for you to fill in: {error.message}")
    rows = [result.model_dump(mode="json") for result in results]
    write_atomically(args.draft, (json.dumps(rows, indent=2, ensure_ascii=False) + "\n").encode())
    step = "Check the model's figures" if model else "No model is set, so fill in the figures"
    said = f"Wrote {counted(len(rows), 'review')} to {args.draft}. {step}, then confirm with “lab enter {args.draft}”."
    return Output({"reviews": rows}, said, warnings)


def enter(args: Arguments) -> Output:
    try:
        rows = load_json(str(args.draft), lab_file(args.draft))
        results = TypeAdapter(list[ReportedResult]).validate_python(rows if isinstance(rows, list) else [rows])
    except OSError as error:
        raise StudioError(f"{args.draft} cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        (number, *field), cause = error.errors()[0]["loc"], error.errors()[0]["msg"]
        raise StudioError(f"{args.draft}, result {int(number) + 1}: {'.'.join(map(str, field))}: {cause}.") from None
    workspace = args.workspace
    if not args.correct:
        names = lab.enter_results(workspace, results, only_new_reviews=True)
    elif len(results) == 1:
        names = [lab.correct_result(workspace, args.correct, results[0])]
    else:
        raise StudioError(f"A correction is one result, but {args.draft} holds {len(results)}.")
    ledger = LabStore(workspace).ledger()
    lines = [f"{name}: {', '.join(ledger.cohort(name).figures.brief)}" for name in names]
    known = len(results) - len(names)
    return Output({"cohorts": names}, "\n".join(lines), [f"{known} had been imported already." if known else ""])


def withdraw(args: Arguments) -> Output:
    cohort = LabStore(args.workspace).ledger().cohort(args.cohort)
    lab.withdraw_result(args.workspace, cohort.id, args.reason)
    return Output({"cohort": cohort.id}, f"Withdrew {cohort.full_title}. The history keeps its figures.")


def graduate(args: Arguments) -> Output:
    store = LabStore(args.workspace)
    record = store.ledger().tier(args.tier)
    name, data = record.tier.short_title, {"tier": record.tier.id, "graduated": not args.undo}
    if args.undo:
        store.undo_graduation(record.tier.id, args.reason)
        return Output(data, f"{name} is no longer graduated.")
    if not record.cohorts:
        raise StudioError(f"{name} has no cohort to graduate on.")
    latest = record.cohorts[-1]
    figures = f"{latest.title}: {', '.join(latest.figures.brief)}."
    if not args.reason.strip():
        raise StudioError(f"{figures} To graduate {name} on that, say why with --reason.")
    store.decide(latest.id, "graduate", args.reason)
    return Output(data, f"{figures}\n{name} graduated, and now gets spot checks only.")
