"""Propose lessons from feedback, benchmark results or a conversation."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from studio.actions.teaching import corrections_in, new_shortfalls, teach_all
from studio.cli.arguments import Arguments, model_from
from studio.cli.long_jobs import add_job_options
from studio.cli.output import Output, taught, tell
from studio.errors import StudioError
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent
from studio.learning.experience_context import IGNORED_CONTEXT
from studio.learning.transcripts import SIZE_LIMIT
from studio.learning.triggers import Feedback, Trigger, unfinished
from studio.llm import Failure, ModelError
from studio.llm.metering import USUAL_REPLY, MeteredModel
from studio.settings import Settings, set_consent
from studio.text.encoding import encodable
from studio.wording import counted
from studio.workspace import Snapshot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--feedback", metavar="TEXT", help="what was wrong, or what to remember")
    source.add_argument("--benchmarks", action="store_true", help="every result that fell short and is new")
    source.add_argument("--transcript", metavar="FILE", help="a conversation, or - for standard input")
    source.add_argument("--retry", action="store_true", help="run the jobs that failed or were interrupted")
    parser.add_argument("--agent", help="who learns; needed unless there is one agent, or one experience tree")
    parser.add_argument("--query", default="", help="the question that the feedback is about")
    parser.add_argument("--response", default="", help="the answer that it got")
    parser.add_argument(
        "--trigger",
        choices=["explicit_feedback", "self_correction", "new_pattern"],
        default="explicit_feedback",
        help="the kind of feedback, for the learning log",
    )
    parser.add_argument(
        "--send-ignored",
        action="store_true",
        help="consent, for this workspace, to sending knowledge-store and benchmark files that git ignores",
    )
    add_job_options(parser)


def run(args: Arguments) -> Output:
    workspace, model = args.workspace, model_from(args)
    snapshot, notes = workspace.snapshot(), list[str]()
    if args.send_ignored:
        set_consent(workspace.folder, IGNORED_CONTEXT, True)
    triggers: Sequence[Trigger]
    if args.retry:
        triggers = [each.trigger for each in unfinished(workspace, notes)]
    elif args.benchmarks:
        triggers = new_shortfalls(workspace, snapshot, _agent(snapshot, args.agent), notes)
        if triggers and model is None:
            raise ModelError(Failure.NO_MODEL)
    elif args.transcript is not None:
        agent = _agent(snapshot, args.agent)
        source = sys.stdin.buffer.read(SIZE_LIMIT + 1) if args.transcript == "-" else Path(args.transcript)
        triggers = corrections_in(source, agent, model, notes)
    else:
        if not args.feedback.strip():
            raise StudioError("The feedback is empty. Say what was wrong, or what to remember.")
        told = {name: encodable(getattr(args, name)) for name in ("feedback", "query", "response")}
        triggers = [Feedback(kind="feedback", agent=_agent(snapshot, args.agent).address, trigger=args.trigger, **told)]
    if args.estimate or (model and triggers[1:]):
        most = len(triggers) * (Settings.load().token_budget + USUAL_REPLY) if model else 0
        calls = len(triggers) if model else 0
        expected = f"Expect {counted(calls, 'call')} and at most {most:,} tokens."
        if args.estimate:
            return Output({"calls": calls, "most_tokens": most}, expected, notes)
        tell(expected)
    meter = MeteredModel(model, args.max_tokens) if model else None
    # Calls that start together could pass the cap together.
    ended = teach_all(workspace, triggers, meter, in_turn=bool(args.max_tokens))
    if meter and triggers[1:]:
        finished = f"{sum(not status.error for status in ended)} of {len(ended)} jobs finished"
        notes.append(f"{finished}, using {counted(meter.calls, 'call')} and {meter.usage.total:,} tokens.")
    return taught(ended, notes)


def _agent(snapshot: Snapshot, name: str | None) -> Agent:
    if name:
        return snapshot.agent(name)
    likely = [agent for agent in snapshot.agents if layout_of(agent).answers_questions] or list(snapshot.agents)
    if len(likely) == 1:
        return likely[0]
    names = ", ".join(agent.name for agent in snapshot.agents[:20])
    raise StudioError(f"Say who learns, with --agent. There are: {names}." if names else "This workspace has no agent.")
