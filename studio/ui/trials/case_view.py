"""One case: what it asks and demands, then both answers, and only then the score."""

from collections.abc import Callable
from itertools import zip_longest

from PySide6.QtWidgets import QLayout, QWidget

from studio.learning.trials.cases import Case
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Hairline, Strip
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, boxed, column, row
from studio.workspace.trials import CaseResult, Outcome, TrialAnswer

OUTCOME_TONES: dict[Outcome, str] = {"better": "success", "worse": "danger", "same": "neutral", "unscored": "warning"}
_RULINGS: tuple[Outcome, ...] = ("better", "worse", "same")


def question_card(case: Case, edit: Callable[[], object], delete: Callable[[], object]) -> Card:
    question = Label(case.question, "heading", wrap=True)
    buttons = row(Button("Edit", edit, icon="pencil"), Button("", delete, icon="trash-2", tip="Delete case"))
    card = Card(row(question, column(buttons, STRETCH), grow=question))
    demands = {
        "Must contain": ", ".join(f"“{phrase}”" for phrase in case.must_contain),
        "Must not contain": ", ".join(f"“{phrase}”" for phrase in case.must_not_contain),
        "Rubric": case.rubric,
    }
    for caption, text in demands.items():
        if text:
            words = Label(text, wrap=True)
            card.body.addLayout(row(column(Label(caption, tone="muted"), STRETCH), words, grow=words))
    if not any(demands.values()):
        card.body.addWidget(Label("Nothing scores this case, so you compare its answers.", tone="muted", wrap=True))
    return card


def answers_card(result: CaseResult, captions: tuple[str, str], overrule: Callable[[Outcome], object]) -> Card:
    card = Card(_halves(*(Label(caption, "strong") for caption in captions)), margins=0, spacing=0)
    for before, after in zip_longest(result.before, result.after):
        card.body.addWidget(Hairline())
        card.body.addLayout(_halves(_answer(before), _answer(after)))
    if result.problem:
        card.body.addWidget(Strip(result.problem))
    card.body.addWidget(Hairline())
    card.body.addLayout(_ruling(result, overrule))
    return card


def _halves(left: QWidget, right: QWidget) -> QLayout:
    halves = row(left, right, spacing=26, margins=(13, 9, 13, 9))
    halves.setStretch(0, 1)
    halves.setStretch(1, 1)
    return halves


def _answer(answer: TrialAnswer | None) -> QWidget:
    if answer is None:
        return Label("No answer", tone="muted")
    met = answer.score == 1
    notes = answer.notes or (("Meets every demand",) if met else ())
    marks = [Label(note, "small", "success" if met else "warning", wrap=True) for note in notes]
    return boxed(column(Label(answer.text, wrap=True), *marks, STRETCH, spacing=6))


def _ruling(result: CaseResult, overrule: Callable[[Outcome], object]) -> QLayout:
    method = result.method or "same words"
    scored = "Not scored" if result.scored == "unscored" else f"Scored {result.scored} ({method})"
    text = f"{scored}. You ruled it {result.overruled}." if result.overruled else f"{scored}. What do you say?"
    sentence = Label(text, tone="muted", wrap=True)
    buttons = [_ruling_button(result, outcome, overrule) for outcome in _RULINGS]
    return row(sentence, *buttons, spacing=6, margins=(13, 9, 13, 9), grow=sentence)


def _ruling_button(result: CaseResult, outcome: Outcome, overrule: Callable[[Outcome], object]) -> Button:
    """Pressing your own ruling again withdraws it."""
    button = Button(outcome.capitalize(), lambda: overrule(result.scored if outcome == result.overruled else outcome))
    button.setCheckable(True)
    button.setChecked(outcome == result.outcome)
    return button
