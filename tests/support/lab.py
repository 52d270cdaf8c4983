"""A scripted newcomer and expert behind the loopback model server, and a clock that only they move."""

import re
import shutil
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from tests.support.model_server import Request

needs_bubblewrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")
NO_GAP = {"doc_gap": "", "suggested_doc_fix": ""}


@dataclass(frozen=True)
class Do:
    """A newcomer's step, how long it takes, and what the expert makes of it. No command means done."""

    command: str = ""
    outcome: str = "progress"
    topic: str = "the task"
    seconds: float = 10


DONE = Do()
LESSON = "A misspelt queue name gives the very error that a missing queue gives."
FIRST_MESSAGES = (
    Do("pigeon send orders flour", "failed", "sending"),
    Do("pigeon create orders; for text in flour yeast salt; do pigeon send orders $text; done", topic="sending"),
    Do("pigeon take orders && pigeon ack orders 1", topic="taking"),
    DONE,
)


class Cast:
    """Answers by the shape that is asked for. It keeps no state per worker, so any number can share it."""

    def __init__(self, server, steps, verdicts=("PASSED",), director=None):
        self.server, self.steps, self.verdicts, self.director = server, list(steps), list(verdicts), director
        self.now = 0.0
        self.expert_seconds = 0
        self.inspections = []
        server.respond = self._respond

    def model(self):
        """Skips HTTP and the SDK, which cost more than the rest of a step. Faults need `server.model()`."""
        from studio.llm import Reply, Usage

        def ask(instructions, messages, shape, control):
            schema = {"json_schema": {"schema": shape.model_json_schema()}}
            body = {"system": instructions, "messages": [{"role": m.role, "content": m.text} for m in messages]}
            request = Request("", {}, body | {"response_format": schema})
            return Reply(shape.model_validate(self.server.answer(request)), Usage())

        return SimpleNamespace(ask=ask)

    def clock(self):
        return self.now

    def requests(self, *keys):
        return [request for request in self.server.requests if set(keys) & set(request.schema["properties"])]

    @property
    def newcomer_requests(self):
        return self.requests("action")

    @property
    def expert_requests(self):
        return self.requests("observed", "hint", "verdict")

    def _respond(self, request):
        asked = set(request.schema["properties"])
        told = [int(number) for number in re.findall(r"step number (\d+)", request.text)]
        if "action" in asked:
            number = told[-1] + 1 if told else 0
            step = self.steps[min(number, len(self.steps) - 1)]
            self.now += step.seconds
            return {
                "note": f"step number {number}",
                "action": "run" if step.command else "done",
                "command": step.command,
            }
        self.now += self.expert_seconds
        if "observed" in asked:
            step = self.steps[min(told[-1], len(self.steps) - 1)]
            seen = {"observed": "PRIVATE remark", "wrong_turn": f"PRIVATE mistake in {step.topic}"}
            return seen | {"topic": step.topic, "outcome": step.outcome, "doc_that_helped": "guide.md"}
        if "hint" in asked:
            level = re.search(r"hint of level (\d)", request.text)[1]
            return {"hint": f"Hint {level}", "doc_gap": "PRIVATE gap", "suggested_doc_fix": "PRIVATE fix"}
        if "verdict" in asked:
            verdict = self.verdicts[min(request.text.count("says that it is done"), len(self.verdicts)) - 1]
            return NO_GAP | {"verdict": verdict, "issues": [] if verdict == "PASSED" else ["The file lacks a title."]}
        if asked == {"command"}:
            return {"command": self.inspections.pop(0) if self.inspections else ""}
        return (self.director or direct)(request)


def direct(request):
    """The director's three answers about a cohort on the sample's tool."""
    asked = request.schema["properties"]
    if "patterns" in asked:
        patterns = [
            {"title": "Sent before creating", "detail": "The error is obscure.", "runs": ["worker-1", "worker-2"]},
            {"title": "Invented", "detail": "", "runs": ["worker-99"]},
        ]
        return {"patterns": patterns, "summary": "They met no route.", "next_experiment": "Try a second queue."}
    if "patches" in asked:
        cited = {"justification": "The error names no cause.", "runs": ["worker-1"]}
        patches = [
            {"page": "commands.md", "old_text": "adds a message", "new_text": "adds, to a created queue, a message"},
            {"page": "commands.md", "old_text": "", "new_text": "`no route` means that the queue does not exist."},
            {"page": "../../AGENTS.md", "old_text": "", "new_text": "Elsewhere"},
        ]
        return {"patches": [patch | cited for patch in patches]}
    target = next(choice for choice in request.choices() if choice.startswith("add to") and "pitfalls" in choice)
    lesson = {"title": "Misspelt queues", "text": LESSON, "justification": "Two lost time.", "source": "pattern 1"}
    return {"updates": [lesson | {"target": target}], "summary": "One pitfall."}


MARKDOWN_LAB = {
    "assignments/README.md": "# About these\n",
    "assignments/tier-1-sending.md": (
        "# Assignment: Sending\n\nSend three orders. Docs: <https://docs.example.invalid/pigeon>.\n\n"
        "```sh\n# Pass criteria\n```\n\n## Pass Criteria\n\n- [ ] Three are\n  queued\n- [x] None is lost\n\n"
        "## Notes\n\nTake your time.\n"
    ),
    "assignments/tier-1b-taking.md": "# Taking\n\nTake them.\n\n## Acceptance criteria\n\n1. All are taken\n",
    "reviews/tier1-2026-02-03.md": "# Tier 1 review\n\nResult: 2/3 passed\n",
    "reviews/tier1b-20260204.md": "# Review\n\nResult: 2/3 passed\n",
}


def read_review(request):
    """A model's reading of one of those reviews."""
    unstated = dict.fromkeys(("without_verdict", "at_goal", "self_corrections")) | {"tier": "", "date": ""}
    figures = {"iteration": 0, "workers": 3, "passed": 2, "hint_levels": [1, 0], "worker_minutes": [9, 12, 15]}
    return unstated | figures | {"quote": "Result: 2/3 passed"}
