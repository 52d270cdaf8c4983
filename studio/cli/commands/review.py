"""Start a review of lessons that are committed already. Then decide them with approve and reject."""

import argparse

from studio.actions import committed
from studio.cli.arguments import Arguments, add_message_argument
from studio.cli.output import Output
from studio.errors import StudioError
from studio.jobs import Control
from studio.review import Inbox
from studio.review.sources.committed_range import StartedReview
from studio.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("branch", nargs="?", metavar="BRANCH", help="its changes since it left this branch")
    what.add_argument("--since", metavar="REVISION", help="this branch's changes since a commit or a date")
    what.add_argument("--all", action="store_true", help="every committed lesson that nobody has reviewed")
    what.add_argument("--list", action="store_true", help="list the branches that change knowledge")
    what.add_argument("--starting-point", action="store_true", help="accept every unreviewed lesson as it stands")
    what.add_argument("--stop", metavar="ID", help="take a review out of the inbox")
    parser.add_argument("--agent", default="", metavar="NAME", help="with --since or --all, only this agent's")
    parser.add_argument("--send", action="store_true", help="send the verdicts committed on BRANCH to the server")
    parser.add_argument(
        "--format", choices=["markdown", "github"], help="for CI: start nothing, print the changes or new findings"
    )
    add_message_argument(parser)


def run(args: Arguments) -> Output:
    workspace = args.workspace
    if (args.send and not args.branch) or (args.agent and args.branch):
        raise StudioError("--send goes with a branch, and --agent with --since or --all.")
    if args.list:
        return _branches(args)
    if args.stop:
        committed.stop_review(workspace, args.stop)
        return Output({"id": args.stop}, "The review is out of the inbox. Its verdicts are kept.")
    if args.starting_point:
        count, receipt = committed.accept_as_starting_point(workspace, args.message)
        text = f"Accepted {counted(count, 'lesson')} as the starting point."
        return Output({"commit": receipt.commit, "accepted": count}, text, receipt.warnings)
    if args.send:
        from studio.actions.syncing import Exchange
        from studio.sync.sign_in import SignIn

        remote = Exchange(workspace, SignIn(), Control()).send_branch(args.branch)
        return Output({"remote": remote}, f"Sent {args.branch} to {remote}.")
    if args.branch:
        review = committed.review_of_branch(workspace, args.branch)
    else:
        review = committed.review_since(workspace, args.since, args.agent)
    if args.format:
        return _for_ci(args, review)
    if not (changes := committed.start_review(workspace, review).waiting):
        return Output({"id": None, "changes": 0}, "There is no change to knowledge that is still to be reviewed.")
    text = f"Started {review.id}, with {counted(len(changes), 'change')}. To read them: knowledge-studio inbox"
    return Output({"id": review.id, "changes": len(changes)}, text)


def _branches(args: Arguments) -> Output:
    found = committed.branches_with_lessons(args.workspace, Control())
    rows = [{"branch": each.branch.name, "changes": each.changes, "author": each.latest.author} for each in found]
    lines = [f"{each.branch.name}  {counted(each.changes, 'change')}, by {each.latest.author}" for each in found]
    return Output(rows, "\n".join(lines) or "No other branch changes knowledge.", [each.problem for each in found])


def _for_ci(args: Arguments, review: StartedReview) -> Output:
    from studio.actions.range_report import as_annotations, as_markdown, new_findings

    found = Inbox(args.workspace).ranges.read(review)
    findings = new_findings(args.workspace, found)
    prefix = args.workspace.repository.prefix
    text = as_markdown(found, findings) if args.format == "markdown" else as_annotations(findings, prefix)
    fails = args.format == "github" and any(finding.severity == "error" for finding in findings)
    data = {"text": text, "changes": len(found.waiting), "findings": len(findings)}
    return Output(data, text, exit_code=int(fails), exact=True)
