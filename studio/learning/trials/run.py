"""Runs a comparison's cases with the old prompt and the new."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from studio.assets import resource_text
from studio.errors import StudioError
from studio.jobs import Control
from studio.learning.trials import scoring
from studio.learning.trials.answers import AnswerCache, Answerer, ModelAnswerer
from studio.learning.trials.cases import Case
from studio.learning.trials.comparison import Comparison, Pairing, digest
from studio.llm import Failure, Message, Model, ModelError
from studio.text.secrets import redact
from studio.wording import counted
from studio.workspace.trials import CaseResult, Trial, TrialAnswer, TrialStore

_LONGEST_KEPT_ANSWER = 6000  # Results are committed with decisions. Scoring reads the whole answer.
# These say something about one question. Any other failure would only repeat itself, so it ends the trial.
_FAILURES_OF_ONE_CASE = (Failure.TRUNCATED, Failure.REFUSED, Failure.MALFORMED)


@dataclass(frozen=True)
class Calls:
    answers: int
    judgements: int
    cached: int

    @property
    def total(self) -> int:
        return self.answers + self.judgements

    def __str__(self) -> str:
        if not self.total:
            return "No calls are needed: every answer is cached."
        calls = counted(self.total, "call")
        # Two answers that turn out the same are judged once.
        text = f"up to {calls}: {self.answers} to answer, {self.judgements} to judge" if self.judgements else calls
        cached = f" {self.cached} {'answer comes' if self.cached == 1 else 'answers come'} from the cache."
        return f"This will make {text}.{cached if self.cached else ''}"


class TrialRun:
    """Ask `calls()` what it will cost, then `run()` it. Without a judge, rubrics are left for a person to apply."""

    def __init__(
        self, comparison: Comparison, answerer: Answerer, judge: Model | None, repeats: int, *, fresh: bool = False
    ) -> None:
        self._comparison, self._answerer, self._judge = comparison, answerer, judge
        self._repeats, self._fresh = range(repeats), fresh
        self._cache = AnswerCache(comparison.private_folder)
        self._known: dict[str, str] = {}
        self._made = self._expected = 0

    def calls(self) -> Calls:
        answers: dict[str, str | None] = {}
        judgements = set()
        for pairing in self._comparison.pairings:
            for key in (key for prompt in (pairing.before, pairing.after) for key in self._keys(prompt, pairing.case)):
                text = answers[key] = self._recall(key)
                if self._judges(pairing.case):
                    ruling = self._judgement_key(pairing.case, key if text is None else text)
                    judgements |= {ruling} if self._recall(ruling) is None else set()
        missing = sum(text is None for text in answers.values())
        return Calls(missing, len(judgements), len(answers) - missing)

    def run(self, control: Control) -> Trial:
        """Each answer is cached as it arrives, so a trial that fails or is cancelled resumes where it stopped."""
        comparison = self._comparison
        comparison.require_cases()
        self._made, self._expected = 0, self.calls().total
        results = [self._try(pairing, control) for pairing in comparison.pairings]
        if all(result.problem for result in results):
            raise StudioError(results[0].problem)
        judged = any(self._judges(pairing.case) for pairing in comparison.pairings)
        store = TrialStore(comparison.private_folder)
        trial = Trial(
            prompts=comparison.digest,
            changes=comparison.changes,
            answered_by=self._answerer.name,
            judged_by=self._judge.name if self._judge and judged else "",
            ran_at=datetime.now(UTC).replace(microsecond=0),
            cases=tuple(results),
        )
        trial = _keep_overrulings(trial, store.load(comparison.subject))
        control.check()
        store.save(comparison.subject, trial)
        return trial

    def _try(self, pairing: Pairing, control: Control) -> CaseResult:
        case, problem = pairing.case, ""
        sides: list[tuple[TrialAnswer, ...]] = []
        for prompt in (pairing.before, pairing.after):
            try:
                sides.append(tuple(self._answer(key, prompt, case, control) for key in self._keys(prompt, case)))
            except ModelError as error:
                if error.kind not in _FAILURES_OF_ONE_CASE:
                    raise
                sides.append(())
                problem = error.message
        methods = {"keywords": case.must_contain or case.must_not_contain, "model-judged": self._judges(case)}
        return CaseResult(
            case=case.id,
            agent=case.agent,
            question=case.question,
            before=sides[0],
            after=sides[1],
            method=" and ".join(name for name, used in methods.items() if used),
            scored=scoring.compare(*sides),
            problem=problem,
        )

    def _answer(self, key: str, prompt: str, case: Case, control: Control) -> TrialAnswer:
        text = self._obtain(key, lambda: self._answerer.answer(prompt, case.question, control), control)
        answer = scoring.score(case, text, self._judgement(case, text, control))
        cut = len(text) > _LONGEST_KEPT_ANSWER
        return answer.model_copy(update={"text": text[:_LONGEST_KEPT_ANSWER] + " […]"}) if cut else answer

    def _judgement(self, case: Case, text: str, control: Control) -> scoring.RubricJudgement | None:
        judge = self._judge
        if judge is None or not case.rubric:
            return None

        def ask() -> str:
            # The judge sees one answer at a time, and is never told which prompt gave it.
            material = f"# Question\n{case.question}\n\n# Rubric\n{case.rubric}\n\n# Answer\n{text}"
            instructions = resource_text("instructions/judge.md")
            ruling = judge.ask(instructions, [Message("user", material)], scoring.RubricJudgement, control).value
            return ruling.model_dump_json()

        return scoring.RubricJudgement.model_validate_json(self._obtain(self._judgement_key(case, text), ask, control))

    def _obtain(self, key: str, call: Callable[[], str], control: Control) -> str:
        if (text := self._recall(key)) is None:
            control.check()
            control.progress(f"Call {self._made + 1} of {self._expected}", self._made, self._expected)
            self._made += 1
            text = self._known[key] = redact(call())
            self._cache.put(key, text)
        return text

    def _recall(self, key: str) -> str | None:
        return self._known.get(key, None if self._fresh else self._cache.get(key))

    def _judges(self, case: Case) -> bool:
        return bool(self._judge and case.rubric)

    def _keys(self, prompt: str, case: Case) -> list[str]:
        return [digest(self._answerer.identity, prompt, case.question, repeat) for repeat in self._repeats]

    def _judgement_key(self, case: Case, text: str) -> str:
        return digest("judge", self._judge and ModelAnswerer(self._judge).identity, case.question, case.rubric, text)


def _keep_overrulings(trial: Trial, earlier: Trial | None) -> Trial:
    """A person's ruling stands for as long as the answers that they read do."""

    def read(result: CaseResult) -> tuple[object, ...]:
        return result.case, [answer.text for answer in (*result.before, *result.after)]

    for old in earlier.cases if earlier else ():
        if old.overruled and any(read(old) == read(new) for new in trial.cases):
            trial = trial.overrule(old.case, old.overruled)
    return trial
