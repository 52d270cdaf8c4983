"""Ask an agent's cases before and after a proposal, or with one iteration and another."""

import argparse
import sys
import textwrap

from studio.actions.trials import plan_trial
from studio.cli.arguments import Arguments, add_model_options, model_from
from studio.cli.output import Output
from studio.jobs import Control
from studio.learning.trials.comparison import compare
from studio.learning.trials.subjects import Subject, iterations_subject, proposal_subject
from studio.repository.disk import inside
from studio.workspace.trials import WITHOUT_TOOLS, CaseResult, TrialAnswer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a proposal, or an iteration such as expert-knowledge/iteration-4")
    parser.add_argument("--against", metavar="ITERATION", help="the iteration to compare with, if not the current one")
    parser.add_argument("--repeats", type=int, metavar="N", help="answers per question and side")
    parser.add_argument("--own-agent", action="store_true", help="ask the agent command in your settings")
    parser.add_argument("--fresh", action="store_true", help="ask again what is in the cache")
    parser.add_argument("--dry-run", action="store_true", help="only say how many calls it would make")
    add_model_options(parser)


def run(args: Arguments) -> Output:
    workspace = args.workspace
    subject: Subject
    if args.against or "iteration-" in args.id.lower():
        against = args.against and inside(workspace.folder, args.against)
        subject = iterations_subject(workspace.snapshot(), inside(workspace.folder, args.id), against)
    else:
        subject = proposal_subject(workspace, args.id)
    comparison, model = compare(workspace, subject), model_from(args)
    planned = plan_trial(
        comparison, workspace.folder, model, own_agent=args.own_agent, repeats=args.repeats, fresh=args.fresh
    )
    calls, notes = planned.calls(), [*comparison.notes, *([] if args.own_agent else [WITHOUT_TOOLS])]
    if args.dry_run:
        return Output({"calls": calls.total}, str(calls), notes)
    print(calls, file=sys.stderr, flush=True)
    trial = planned.run(Control())
    counts = {outcome: trial.count(outcome) for outcome in ("better", "worse", "same", "unscored")}
    lines = [line for result in trial.cases for line in _lines(result, subject.captions)]
    text = "\n".join([*lines, f"{trial.summary}. Answered by {trial.answered_by}."])
    return Output({**counts, "cases": [_row(result) for result in trial.cases]}, text, notes)


def _row(result: CaseResult) -> dict[str, object]:
    return {
        "id": result.case,
        "question": result.question,
        "outcome": result.outcome,
        "method": "overruled" if result.overruled else result.method,
        "before": [answer.model_dump() for answer in result.before],
        "after": [answer.model_dump() for answer in result.after],
        "problem": result.problem or None,
    }


def _lines(result: CaseResult, captions: tuple[str, str]) -> list[str]:
    lines = [result.question]
    for caption, answers in zip(captions, (result.before, result.after), strict=True):
        lines += [_shown(caption, answer) for answer in answers]
    basis = "overruled by a person" if result.overruled else result.problem or result.method
    return [*lines, f"  {result.outcome.capitalize()}" + (f" ({basis})" if basis else ""), ""]


def _shown(caption: str, answer: TrialAnswer) -> str:
    return f"  {caption}:\n" + textwrap.indent("\n".join([answer.text, *(f"[{n}]" for n in answer.notes)]), "    ")
