"""Package scripts, make targets and the like that the project once defined and no longer does."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from studio.checks.finding import Evidence, Finding, brief
from studio.checks.rule import Rule
from studio.checks.scope import ALL_CODE, CheckedDocument, Scope
from studio.checks.task_runners import TaskRunner, calls_in
from studio.checks.tense import claims_today
from studio.knowledge.entry import Entry
from studio.knowledge.paths import name_of
from studio.repository.log import Touch
from studio.wording import listed


class _Dead(NamedTuple):
    name: str
    noun: str
    departure: Touch
    successor: str


class DeadCommand(Rule):
    name = "dead-command"
    label = "Dead commands"
    why = "The lesson has the agent run a script or target that the project no longer has."
    order = 12

    def in_document(self, scope: Scope, subject: CheckedDocument) -> Iterator[Finding]:
        for entry, _ in subject.lessons:
            dead: dict[int, _Dead] = {}  # By offset.
            for runner, call in calls_in(entry.text):
                if not scope.past:
                    return
                scope.consulted.add(ALL_CODE)
                gone = scope.once((self.name, runner), partial(_dead_commands, scope, runner)).get(call["name"])
                if gone and claims_today(entry, call.start()):
                    dead[call.start("name")] = gone
            if dead:
                yield self._finding(scope, subject, entry, dead)

    def _finding(self, scope: Scope, subject: CheckedDocument, entry: Entry, dead: dict[int, _Dead]) -> Finding:
        distinct = list({each.name: each for each in dead.values()}.values())
        names, first = [each.name for each in distinct], distinct[0]
        what = f"{first.noun} {first.name} is" if len(names) == 1 else f"commands {listed(names)} are"
        message = f"The {what} no longer in {listed(sorted({each.departure.path for each in distinct}), 2)}."
        renamed = [each for each in distinct if each.successor]
        message += "".join(f" {each.name} may now be {each.successor}." for each in renamed[:2])
        return self.finding(
            "warning",
            subject.agent,
            entry,
            message,
            basis=repr(names),
            weight=0.85,
            line=subject.line_of(entry, min(dead)),
            evidence=[
                Evidence(f"What removed {brief(each.name)}", each.departure.commit.line) for each in distinct[:5]
            ],
            fixes=scope.rewording("Use the new command", subject, entry, partial(_renamed, dead)),
        )


def _dead_commands(scope: Scope, runner: TaskRunner) -> dict[str, _Dead]:
    """Those that no file of the runner's defines now. In a repository of many packages, any one will do."""
    assert scope.past
    snapshot, past = scope.snapshot, scope.past
    paths = [path for path in snapshot.paths if name_of(path).lower() in runner.files]
    texts = {path: snapshot.parse(path, snapshot.read(path) or b"", "whole").text for path in paths}
    today = {path: runner.defined_in(text) for path, text in texts.items()}
    alive = {name for defined in today.values() for name in defined or ()}
    dead: dict[str, _Dead] = {}
    for touch in past.changes(snapshot):
        if touch.old and name_of(touch.path).lower() in runner.files and today.get(touch.path, {}) is not None:
            before = runner.defined_in(past.text(touch.old)) or {}
            for name in before.keys() - alive - dead.keys():
                after = runner.defined_in(past.text(touch.new)) if touch.commit.id else today.get(touch.path)
                arrived = {new: body for new, body in (after or {}).items() if new in alive and new not in before}
                dead[name] = _Dead(name, runner.noun, touch, _successor(name, before[name], arrived))
    return dead


def _successor(name: str, body: str, arrived: dict[str, str]) -> str:
    from rapidfuzz import fuzz, process

    same = [other for other, runs in arrived.items() if runs == body and body.strip()]
    close = process.extractOne(name, same or list(arrived), scorer=fuzz.ratio, score_cutoff=0 if same else 70)
    return close[0] if close else ""


def _renamed(dead: dict[int, _Dead], text: str) -> str:
    for at, each in sorted(dead.items(), reverse=True):
        text = text[:at] + (each.successor or each.name) + text[at + len(each.name) :]
    return text


RULE = DeadCommand()
