"""Find stale, repeated, oversized and unsafe knowledge. Exits 1 if any finding is an error."""

import argparse
from collections import Counter

from studio.actions.checking import findings_of
from studio.actions.waiting import waiting_note
from studio.checks.finding import SEVERITIES, Finding
from studio.checks.rule import all_rules
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.wording import counted

_NOTHING_TO_CHECK = "There is no knowledge here to check. If it is elsewhere, use -C, or “include” in the config."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = [rule.name for rule in all_rules()]
    parser.add_argument("--agent", metavar="NAME", help="only this agent's knowledge")
    parser.add_argument("--rule", action="append", default=[], choices=names, metavar="RULE", help=", ".join(names))
    parser.add_argument("--hints", action="store_true", help="list hints too, as --json and --rule always do")


def run(args: Arguments) -> Output:
    findings = findings_of(args.workspace, args.agent, args.rule)
    counts = Counter(finding.severity for finding in findings)
    shown = [finding for finding in findings if args.hints or args.rule or finding.severity != "hint"]
    summary = ", ".join(counted(counts[severity], severity) for severity in SEVERITIES if counts[severity])
    more = " (--hints lists them)" if len(shown) < len(findings) else ""
    is_empty = not findings and not args.workspace.snapshot().agents
    clean = _NOTHING_TO_CHECK if is_empty else "Nothing was found."
    text = "\n".join([*map(_line, shown), f"{summary}{more}." if findings else clean])
    if not args.json and (waiting := waiting_note(args.workspace)):
        text += f"\n{waiting}"
    warnings = [_NOTHING_TO_CHECK] if is_empty and args.json else []
    return Output([_row(finding) for finding in findings], text, warnings, exit_code=1 if counts["error"] else 0)


def _row(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "title": finding.title,
        "message": finding.message,
        "related": [{"path": other.path, "line": other.line} for other in finding.related],
    }


def _line(finding: Finding) -> str:
    title = f"{finding.title[:80]}: " if finding.locator else ""
    return f"{finding.path}:{finding.line}: {finding.severity}: {title}{finding.message} [{finding.rule}]"
