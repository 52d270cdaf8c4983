"""Get the team's commits, merge knowledge entry by entry, and send yours."""

import argparse
import atexit
import getpass
import sys
from dataclasses import replace
from typing import cast, get_args

from studio.actions.syncing import Consent, Exchange, Outcome, uncommitted_words, unsent_words
from studio.actions.team_news import sent_for_review
from studio.cli.arguments import Arguments
from studio.cli.output import Output, tell
from studio.jobs import Control
from studio.sync.choices import Choice, ChoicesNeeded, Side
from studio.sync.outgoing import OtherCommits
from studio.sync.overruling import VerdictsOvertaken
from studio.sync.review_branches import ReviewDisagrees
from studio.sync.sign_in import Question, SignIn, SignInAnswer
from studio.wording import counted
from studio.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--choose",
        metavar="ID=SIDE",
        type=_answer,
        action="append",
        default=[],
        help="settle a choice that sync listed: SIDE is mine, theirs or both, and the ID all stands for every one",
    )
    sending = parser.add_mutually_exclusive_group()
    sending.add_argument("--send-all", action="store_true", help="also send commits that the studio did not make")
    sending.add_argument("--receive-only", action="store_true", help="send nothing")
    parser.add_argument("--commit", action="store_true", help="first commit the verdicts given in the window")
    parser.add_argument("--review-branch", action="store_true", help="send to a branch for review instead")
    parser.add_argument("--accept", metavar="BRANCH", help="first merge a colleague's review branch into the team's")
    parser.add_argument("--publish", action="store_true", help="share a branch that the team does not have yet")
    parser.add_argument("--connect", metavar="ADDRESS", help="first give the workspace its team's address")


def run(args: Arguments) -> Output:
    at_a_terminal = bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())
    if at_a_terminal and sys.platform != "win32":
        import termios

        # Ctrl+C at a password prompt would otherwise leave typing invisible: the prompt is on another thread.
        atexit.register(termios.tcsetattr, sys.stdin, termios.TCSANOW, termios.tcgetattr(sys.stdin))
    # Not `args.workspace`: a follow-up would send what this sync was told to keep back.
    workspace = Workspace(args.workspace_folder)
    exchange = Exchange(workspace, SignIn(_ask if at_a_terminal else None), Control())
    if args.connect:
        exchange.connect(args.connect)
    if args.accept:
        exchange.check()
    consent = Consent(
        dict(args.choose),
        send_all=args.send_all,
        receive_only=args.receive_only,
        publish=args.publish or bool(args.connect),
        review_branch=args.review_branch,
        commit_verdicts=args.commit,
        accept=sent_for_review(workspace, args.accept) if args.accept else None,
    )
    while True:
        try:
            outcome = exchange.sync(consent)
            if not (at_a_terminal and outcome.uncommitted) or consent.receive_only or consent.commit_verdicts:
                return _report(outcome)
            if not _agrees(f"{uncommitted_words(outcome.uncommitted)} Commit and send now?"):
                return _report(outcome)
            for line in (_report(outcome).text, *outcome.notes):
                tell(line)
            consent = replace(consent, commit_verdicts=True)
        except ChoicesNeeded as needed:
            return _listing(needed)
        except OtherCommits as others:
            if not at_a_terminal:
                raise
            tell(others.listing)
            agreed = _agrees("Send them too? If not, sync only receives.")
            consent = replace(consent, commits=frozenset(c.id for c in others.commits), receive_only=not agreed)


def _answer(word: str) -> tuple[str, Side]:
    name, _, side = word.partition("=")
    if side not in get_args(Side):
        raise argparse.ArgumentTypeError("write ID=mine, ID=theirs or ID=both")
    return name, cast(Side, side)


def _report(outcome: Outcome) -> Output:
    where = f" to the branch {outcome.review_branch}" if outcome.review_branch else ""
    text = f"Received {counted(outcome.received, 'commit')} and sent {outcome.sent}{where}. {outcome.review_page}"
    data: dict[str, object] = {"received": outcome.received, "sent": outcome.sent}
    data["review_branch"] = outcome.review_branch or None
    text = text.strip() if outcome.received or outcome.sent or outcome.uncommitted else "Up to date."
    if outcome.still_waiting:
        text = f"Received {counted(outcome.received, 'commit')}. Your work still waits in {outcome.review_branch}."
    news = outcome.news
    text = "\n".join([text, *news.sentences, *(f"  sync --accept {name}" for name, _ in news.reviews)])
    text += "".join(f"\n{unsent_words(name)}\n  review {name} --send" for name in outcome.unsent_branches)
    if news.sentences:
        data["news"] = {
            "proposals": [proposal.id for proposal in news.proposals],
            "unread_comments": len(news.commented),
            "overruled": [each.part.proposal.id for each in news.overruled],
            "review_branches": [name for name, _ in news.reviews],
        }
    if not outcome.uncommitted:
        return Output(data, text, outcome.notes)
    advice = f"{uncommitted_words(outcome.uncommitted)} To commit and send, run “knowledge-studio sync --commit”."
    return Output(data | {"uncommitted": outcome.uncommitted}, text, [*outcome.notes, advice])


def _listing(needed: ChoicesNeeded) -> Output:
    rows = [
        {"id": c.id, "kind": c.kind, "path": c.path, "mine": vars(c.mine), "theirs": vars(c.theirs)}
        for c in needed.choices
    ]
    places = ", ".join(dict.fromkeys(choice.path for choice in needed.choices))
    opening = f"You and a colleague changed the same thing in {places}. Nothing was changed."
    if isinstance(needed, VerdictsOvertaken):
        opening = f"A colleague has decided changes to {places} that you were reviewing. Nothing was sent."
    if isinstance(needed, ReviewDisagrees):
        opening = f"The team (mine) and the reviewer (theirs) changed the same thing in {places}. Nothing was changed."
    message = f"{opening} Sync again with " + " ".join(
        f"--choose {c.id}=mine|theirs{'|both' * c.can_keep_both}" for c in needed.choices
    )
    text = "\n\n".join(map(_described, needed.choices))
    return Output({"received": 0, "sent": 0, "choices": rows}, text, [message], exit_code=1)


def _described(choice: Choice) -> str:
    lines = [f"{choice.id}  {' › '.join(choice.where)}"]
    for side, version in (("mine", choice.mine), ("theirs", choice.theirs)):
        lines += [f"  {side}: {version.what}", *(f"    {line}" for line in version.text.split("\n") if version.text)]
    return "\n".join(lines)


def _line(prompt: str) -> str:
    print(prompt, end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def _agrees(question: str) -> bool:
    return _line(f"{question} [y/N]").lower() in ("y", "yes")


def _ask(question: Question) -> SignInAnswer | None:
    if question.kind == "confirm":
        return SignInAnswer() if _agrees(question.text) else None
    try:
        if question.kind == "secret":
            return SignInAnswer(getpass.getpass(question.text + " "))
        user = question.user or _line(f"User name for {question.text}:")
        return SignInAnswer(getpass.getpass("Password or access token: "), user)
    except EOFError:
        return None
