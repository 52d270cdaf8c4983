"""Scores an answer against its case, and says whether one set of answers beats another."""

import re
import unicodedata
from collections.abc import Sequence
from statistics import fmean

from pydantic import BaseModel

from studio.learning.trials.cases import Case
from studio.workspace.trials import Outcome, TrialAnswer

_PLAIN_PUNCTUATION = str.maketrans("‘’′“”″–—‐", "'''\"\"\"---", "*`")
_FIRST_UNSPACED_SCRIPT = "\u0e00"  # Thai, Chinese and Japanese put no spaces between words.


class RubricJudgement(BaseModel):
    justification: str
    meets_rubric: bool


def score(case: Case, text: str, judgement: RubricJudgement | None) -> TrialAnswer:
    """Each phrase is one demand, and so is the rubric when a judge has ruled on it."""
    faults = [f"Lacks “{phrase}”" for phrase in case.must_contain if not contains(text, phrase)]
    faults += [f"Contains “{phrase}”" for phrase in case.must_not_contain if contains(text, phrase)]
    demands = len(case.must_contain) + len(case.must_not_contain)
    met, notes = demands - len(faults), faults
    if judgement:
        demands, met = demands + 1, met + judgement.meets_rubric
        ruling = "meets the rubric" if judgement.meets_rubric else "falls short"
        notes = [*faults, f"Model-judged, {ruling}: {judgement.justification}"]
    return TrialAnswer(text=text, score=met / demands if demands else None, notes=tuple(notes))


def compare(before: Sequence[TrialAnswer], after: Sequence[TrialAnswer]) -> Outcome:
    old, new = ([answer.score for answer in side if answer.score is not None] for side in (before, after))
    if not old or not new:
        return "same" if before and [a.text for a in before] == [a.text for a in after] else "unscored"
    gain = round(fmean(new) - fmean(old), 9)
    return "better" if gain > 0 else "worse" if gain < 0 else "same"


def contains(text: str, phrase: str) -> bool:
    """Whole words, whatever their case, spacing or emphasis: "8 inches" is not in "18 inches" or "2.8 inches"."""
    wanted = _plain(phrase)
    if not wanted:
        return phrase in text
    start = r"(?<![^\W\u0e00-\U0010ffff])(?<!\d[.,](?=\d))" if _ends_a_word(wanted[0]) else ""
    end = r"(?![^\W\u0e00-\U0010ffff])(?!(?<=\d)[.,]\d)" if _ends_a_word(wanted[-1]) else ""
    return re.search(start + re.escape(wanted) + end, _plain(text)) is not None


def _ends_a_word(character: str) -> bool:
    return character.isalnum() and character < _FIRST_UNSPACED_SCRIPT


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text.translate(_PLAIN_PUNCTUATION)).casefold().split())
