"""One worker: a newcomer in a sandbox, and an expert whom this code lets speak at two moments only."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from datetime import timedelta

from studio.jobs import Cancelled, Control, as_studio_error
from studio.lab.hint_timing import StuckWatch
from studio.lab.records import Tier
from studio.lab.run_recorder import RunRecorder
from studio.lab.runs import Intervention, Observation, Run, RunStep, WrongTurn
from studio.lab.sandbox import CommandResult, Sandbox, SandboxFile
from studio.lab.sandbox_programs import Backend
from studio.lab.settings import LabSettings
from studio.lab.work_files import START_MARK, WorkWatch
from studio.lab.worker_agents import IN_DOCS, Move, Newcomer, R, WatchingExpert
from studio.llm import Failure, Message, Model, ModelError, estimate_tokens
from studio.wording import counted
from studio.workspace.stored import now

CANCELLED = "Cancelled."
_INSPECTIONS = 3
_LONGEST_COMMAND = 30_000  # Quoted and in UTF-8, it must still fit one argument of exec.
_UNREADABLE_REPLIES = (Failure.TRUNCATED, Failure.MALFORMED)
_TRIES = 3
_MOST_HELD = 2  # In a row, so that a stuck newcomer is not left alone for good.


@dataclass(frozen=True)
class Setup:
    """What every worker of a cohort starts from."""

    tier: Tier
    iteration: int | None
    files: tuple[SandboxFile, ...]
    newcomer_brief: str
    expert_brief: str
    expert_knowledge: str
    limits: LabSettings
    token_budget: int
    variant: str = ""


class _CapReached(Exception):
    pass


class Worker:
    def __init__(
        self,
        name: str,
        setup: Setup,
        model: Model,
        backend: Backend,
        on_change: Callable[[Run], None] = lambda run: None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._setup, self._limits, self._model, self._clock = setup, setup.limits, model, clock
        self._control = Control()
        self._sandbox = Sandbox(backend, self._control.check)
        self._newcomer = Newcomer(self._ask, setup.newcomer_brief, setup.token_budget)
        self._expert = WatchingExpert(self._ask, setup.expert_knowledge, setup.expert_brief, setup.token_budget)
        self._watch = StuckWatch(setup.limits.thresholds)
        tier = setup.tier
        run = Run(worker_id=name, tier=tier.id, assignment=tier.title, expert_iteration=setup.iteration)
        self._log = RunRecorder(run.model_copy(update={"assignment_variant": setup.variant}), on_change)
        self._written = WorkWatch(self._sandbox)
        self._held = 0
        self._topics: dict[str, str] = {}
        self._results: dict[str, CommandResult] = {}
        self._own_seconds = 0.0
        self._tokens = 0

    def run(self, control: Control) -> Run:
        """Always returns a record, partial if need be."""
        self._began, self._started_at = self._clock(), now()
        self._log.update(started_at=self._started_at)
        out_of_time = threading.Timer(self._limits.max_minutes * 60, self._control.cancel)
        out_of_time.daemon = True
        out_of_time.start()
        result, because = None, ""
        try:
            with control.on_cancel(self._control.cancel), self._sandbox:
                self._sandbox.put((*self._setup.files, START_MARK))
                if self._setup.tier.service:
                    self._sandbox.start_service(self._setup.tier.service)
                self._work()
                result = "PASS"
        except _CapReached as cap:
            result, because = "FAIL", str(cap)
        except Cancelled:
            result, because = (None, CANCELLED) if control.cancelled else ("FAIL", self._time_is_up())
        except Exception as error:
            failure = as_studio_error(error)
            because = f"{failure.message}\n{failure.details[-1000:]}".strip()
        finally:
            out_of_time.cancel()
        self._log.update(
            result=result,
            stopped_because=because,
            completed_at=self._started_at + timedelta(seconds=self._clock() - self._began),
            completion_review_attempts=len(self._log.run.reviews),
            tokens_used=self._tokens,
        )
        return self._log.run

    def _work(self) -> None:
        for _ in range(self._limits.max_steps):
            with self._newcomers_time():
                move = self._newcomer.move()
            if move.action == "run":
                self._step(move)
                self._hint_if_stuck()
            elif self._completion_review(move):
                return
        raise _CapReached(f"Reached the cap of {counted(self._limits.max_steps, 'step')}.")

    def _step(self, move: Move) -> None:
        command = move.command.strip()
        with self._newcomers_time():
            result = self._shell(command)
        step = RunStep(timestamp=self._timestamp(), note=move.note, command=command, **asdict(result))
        self._log.update(shell_steps=(*self._log.run.shell_steps, step))
        files, more = self._written.files()
        self._log.update(work_files=files, more_work_files=more)
        self._newcomer.see(_shown(result))
        self._expert.see(f"The newcomer: {move.note}\n$ {command}\n{_shown(result)}")
        sighting = self._expert.observe(list(dict.fromkeys(self._topics.values())))
        observation = Observation(timestamp=self._timestamp(), observed=sighting.observed)
        self._log.update(expert_observations=(*self._log.run.expert_observations, observation))

        # The same command is the same thing, and the same result is no progress, whatever the expert calls them.
        topic = self._topics.setdefault(command, " ".join(sighting.topic.casefold().split()) or command[:60])
        outcome = sighting.outcome
        if self._results.get(command) == result and (result.exit_status or result.output):
            outcome = "failed" if result.exit_status or outcome == "failed" else "looking"
        self._results[command] = result
        if outcome == "progress":
            self._held = 0
            self._watch.progressed(topic, self._own_seconds)
            self._log.went_right(topic, sighting.doc_that_helped, self._own_seconds)
        elif outcome == "failed":
            self._watch.failed(topic)
            turn = WrongTurn(what=sighting.wrong_turn or sighting.observed, timestamp=self._timestamp())
            self._log.went_wrong(topic, turn, self._own_seconds)
        else:
            self._watch.looked_around(topic)

    def _hint_if_stuck(self) -> None:
        due = self._watch.hint_due(self._own_seconds)
        if not due:
            return
        may_hold = self._held < _MOST_HELD
        hint = self._expert.hint(due, may_hold)
        if hint.hold_back and (may_hold or not hint.hint.strip()):
            self._held += 1
            why = f"A level {due.level} hint on {due.topic} was due ({due.trigger}), but it had just found the way."
            held = Observation(timestamp=self._timestamp(), observed=why)
            self._log.update(held_hints=(*self._log.run.held_hints, held))
            self._expert.see("You held a hint back.")
            return
        self._held = 0
        self._watch.hinted(due, self._own_seconds)
        self._speak(
            f"A colleague's hint: {hint.hint}",
            Intervention(
                type="stuck_hint",
                timestamp=self._timestamp(),
                hint_level=due.level,
                hint_given=hint.hint,
                topic=due.topic,
                trigger=due.trigger,
                fact_in_docs=IN_DOCS[hint.fact_in_docs],
                doc_gap=hint.doc_gap,
                suggested_doc_fix=hint.suggested_doc_fix,
            ),
        )

    def _completion_review(self, move: Move) -> bool:
        self._expert.see(f"The newcomer says that it is done: {move.note}")
        check = self._shell(self._setup.tier.check) if self._setup.tier.check else None
        if check:
            self._expert.see(f"The tier's check command ran.\n{_shown(check)}")
        for _ in range(_INSPECTIONS):
            if not (command := self._expert.inspection()):
                break
            self._expert.see(f"You ran:\n$ {command}\n{_shown(self._shell(command))}")
        self._written.disown_changes()
        judgement = self._expert.review()
        issues = [issue for issue in judgement.issues if issue.strip()]
        passed = judgement.verdict == "PASSED"
        if check and check.exit_status:
            passed = False
            issues.append(f"The check failed: {check.output.strip() or f'exit status {check.exit_status}'}")
        if not passed and not issues:
            issues.append("The work does not meet the pass criteria yet.")
        self._speak(
            "\n- ".join(["Your work was reviewed and has not passed. Mend this and say when you are done:", *issues]),
            Intervention(
                type="completion_review",
                timestamp=self._timestamp(),
                verdict="PASSED" if passed else "NOT_PASSED",
                issues=tuple(issues),
                fact_in_docs=None if passed else IN_DOCS[judgement.fact_in_docs],
                doc_gap=judgement.doc_gap,
                suggested_doc_fix=judgement.suggested_doc_fix,
            ),
        )
        if not passed and len(self._log.run.reviews) >= self._limits.max_reviews:
            raise _CapReached(f"Reached the cap of {counted(self._limits.max_reviews, 'review')}.")
        # The feedback is new work, so the newcomer gets its full time before a hint.
        self._watch = StuckWatch(self._limits.thresholds, self._own_seconds)
        return passed

    def _speak(self, words: str, event: Intervention) -> None:
        self._log.intervention(event)
        self._newcomer.hear(words)
        self._expert.see(f"You told the newcomer: {words}")

    def _shell(self, command: str) -> CommandResult:
        if not command or len(command) > _LONGEST_COMMAND:
            return CommandResult(2, f"Give a command of 1 to {_LONGEST_COMMAND} characters.")
        return self._sandbox.run(command, seconds=self._limits.command_seconds, output_bytes=self._limits.output_bytes)

    def _ask(self, instructions: str, messages: list[Message], reply: type[R]) -> R:
        size = estimate_tokens(instructions + "".join(message.text for message in messages))
        failures = 0
        while True:
            if self._clock() - self._began >= self._limits.max_minutes * 60:
                raise _CapReached(self._time_is_up())
            if self._tokens + size > self._limits.max_tokens:
                raise _CapReached(f"Reached the cap of {self._limits.max_tokens:,} tokens.")
            try:
                answer = self._model.ask(instructions, messages, reply, self._control)
            except ModelError as error:
                failures += 1
                if error.kind not in _UNREADABLE_REPLIES or failures == _TRIES:
                    raise
                self._tokens += size
            else:
                # Some servers report no usage, which must not lift the cap.
                self._tokens += answer.usage.total or size
                return answer.value

    @contextlib.contextmanager
    def _newcomers_time(self) -> Iterator[None]:
        """The newcomer is not stuck while it waits for the expert, so only its own time counts."""
        began = self._clock()
        yield
        self._own_seconds += self._clock() - began

    def _timestamp(self) -> str:
        return (self._started_at + timedelta(seconds=self._clock() - self._began)).isoformat(timespec="microseconds")

    def _time_is_up(self) -> str:
        return f"Reached the cap of {counted(self._limits.max_minutes, 'minute')}."


def _shown(result: CommandResult) -> str:
    return f"Exit status {result.exit_status}\n{result.output}".rstrip()
