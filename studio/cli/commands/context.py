"""Show which files a coding agent is given, and why."""

import argparse

from studio.actions.context import context_of, context_record
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.knowledge.loading import CERTAINTY_LABELS, WHEN_LABELS, ContextFile
from studio.knowledge.tools import TOOLS
from studio.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", metavar="TOOL", help=", ".join(TOOLS))
    parser.add_argument("--in", dest="start", default="", metavar="FOLDER", help="the folder that it is started in")
    parser.add_argument("--touching", action="append", default=[], metavar="FILE", help="a file that it then reads")
    parser.add_argument("--text", action="store_true", help="print the text that it is given")


def run(args: Arguments) -> Output:
    context = context_of(args.workspace, args.tool, args.start, args.touching)
    record, tool = context_record(context), TOOLS[context.tool]
    if args.text:
        return Output(record, record["text"])
    lines = []
    for when, label in WHEN_LABELS.items():
        if files := [file for file in context.files if file.loading.when == when]:
            lines += [label, *(line for file in files for line in _lines(file)), ""]
    given = f"about {counted(record['tokens'], 'token')}" if record["tokens"] else "nothing"
    version = f", version {tool.checked_against}" if tool.checked_against else ""
    lines.append(f"{tool.label} is given {given} from this workspace. {CERTAINTY_LABELS[tool.certainty]}{version}.")
    return Output(record, "\n".join(lines))


def _lines(file: ContextFile) -> list[str]:
    unloaded = " (not loaded now)" if file.loading.when == "matching" else ""
    size = f" ({counted(file.tokens, 'token')})" if file.text else unloaded
    return [
        f"  {file.path}{size}: {file.loading.why}",
        *([f"    Cut off. {cut.why}"] if (cut := file.loading.cut) else []),
    ]
