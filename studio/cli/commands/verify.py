"""Have a model hold each of an agent's lessons against the code."""

import argparse

from studio.cli.arguments import Arguments, required_model_from
from studio.cli.long_jobs import add_job_options, announced, estimated, exit_code
from studio.cli.output import Output, filed
from studio.learning.quoting import headline
from studio.learning.verification import Verification
from studio.workspace.examinations import TRUTH_LABELS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", required=True, metavar="NAME", help="whose lessons to check")
    parser.add_argument("--again", action="store_true", help="also those that are unchanged since they were judged")
    add_job_options(parser)


def run(args: Arguments) -> Output:
    model, snapshot = None if args.estimate else required_model_from(args), args.workspace.snapshot()
    job = Verification(args.workspace, snapshot, snapshot.agent(args.agent), again=args.again)
    if model is None:
        return estimated(job.estimate())
    verified = job.run(model, announced(job.estimate()), args.max_tokens)
    account, proposals = verified.account, [verified.proposal] if verified.proposal else []
    verdicts, lines = [], []
    for entry, each in verified.judgements.items():
        path = snapshot.locate(entry.path)
        cited = {"path": each.path, "line": each.line, "quote": each.quote} if each.line else None
        about = {"path": path, "line": entry.line, "title": entry.title}
        verdicts.append(about | {"verdict": each.verdict, "reason": each.reason, "citation": cited})
        if each.verdict != "true":
            lines.append(f"{path}:{entry.line}: {TRUTH_LABELS[each.verdict]}: {headline(entry.title)}")
            lines.append(f"  {' '.join(each.reason.split())}" + f" ({each.path}:{each.line})" * bool(each.line))
    data: dict[str, object] = {
        "total": account.total,
        "examined": account.examined,
        "unchanged": account.earlier,
        **{str(truth): verified.counts[truth] for truth in TRUTH_LABELS},
        "proposals": [proposal.id for proposal in proposals],
        "calls": account.calls,
        "tokens": account.usage.total,
        "stopped": account.stopped or None,
        "verdicts": verdicts,
    }
    lines += [account.in_words, verified.in_words, *map(filed, proposals)]
    warnings = [*(f"Skipped: {note.label}: {note.text}" for note in verified.skipped), account.in_words * args.json]
    return Output(data, "\n".join(filter(None, lines)), warnings, exit_code(account))
