"""What a model made of each lesson when it held it against the code."""

from functools import partial

from PySide6.QtWidgets import QWidget

from studio.actions.lesson_table import LessonRow
from studio.checks.finding import Fix
from studio.knowledge.entry import Entry
from studio.learning.judging import correction_of, standing_judgements
from studio.text.invisible import reveal
from studio.ui.code_cards import path_link
from studio.ui.curate.facts import OUT_OF_DATE, Fact, Flag, Reading
from studio.ui.curate.state import Facet, TableState
from studio.ui.tidy import checks_of, show_check
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Hairline
from studio.ui.widgets.labels import Glyph, Label, plain_tooltip
from studio.ui.widgets.layout import STRETCH, Item, row
from studio.ui.widgets.markdown import MarkdownView
from studio.ui.wording import day_in_words
from studio.workspace.examinations import TRUTH_LABELS, Judgement, Truth

_ADDS_LITTLE = "Adds little"
_FLAGS: dict[Truth, Flag] = {
    "stale": Flag("No longer true", "danger", 2.97),
    "restates": Flag("Restates code", "neutral", 1.1),
    "general": Flag("General advice", "neutral", 1.1),
    "unsure": Flag("Model unsure", "neutral", 0.005),
}
_FILTERS: dict[Truth, tuple[str, ...]] = {
    "stale": (OUT_OF_DATE,),
    "restates": (_ADDS_LITTLE,),
    "general": (_ADDS_LITTLE,),
}


class Judged(Facet):
    order = 15
    filters = (_ADDS_LITTLE,)

    def read(self, reading: Reading) -> dict[Entry, Fact]:
        facts, vouched = {}, reading.last_vouched_for()
        for entry, judgement in standing_judgements(reading.workspace, reading.snapshot, reading.entries).items():
            if entry.text in vouched and vouched[entry.text] > judgement.judged:
                continue  # A person's later word settles it.
            flags = (_FLAGS[judgement.verdict],) if judgement.verdict in _FLAGS else ()
            change = correction_of(reading.snapshot, entry, judgement)
            fix = change and Fix("Remove it" if judgement.remove else "Use the suggested wording", (change,))
            facts[entry] = Fact(flags=flags, filters=_FILTERS.get(judgement.verdict, ()), value=(judgement, fix))
        return facts

    def card(self, state: TableState, lesson: LessonRow, fact: Fact) -> QWidget:
        judgement: Judgement = fact.value[0]
        source = Label("model-judged", "small", "muted")
        source.setToolTip(plain_tooltip(f"By {judgement.model}, {day_in_words(judgement.judged)}"))
        title = Label(TRUTH_LABELS[judgement.verdict], "strong")
        lines: list[Item] = [
            row(Glyph("sparkles", "accent"), title, STRETCH, source),
            Label(reveal(judgement.reason), wrap=True),
        ]
        if judgement.line:
            lines += [
                Label(reveal(judgement.quote), "code", "muted", wrap=True),
                row(path_link(state.shell, judgement.path, judgement.line), STRETCH),
            ]
        if (fix := fact.value[1]) and not lesson.outcome:
            lines.append(row(Button(fix.label, partial(state.fix, lesson, fix), kind="link"), STRETCH))
            if judgement.wording:
                suggestion = MarkdownView(_new_lines(lesson.entry.text, judgement.wording), name="Suggested wording")
                lines += [Hairline(), Label("It would then read", "small", "muted"), suggestion]
        return Card(*lines, spacing=4)

    def button(self, state: TableState) -> QWidget:
        checks_of(state.shell).finished.connect(state.read_facts)
        tip = "Have a model hold each lesson against the code"
        return Button(
            "Check with a model…", lambda: show_check(state.shell, state.scope.agent), icon="sparkles", tip=tip
        )


def _new_lines(before: str, after: str) -> str:
    """Only those that differ, since a lesson can be pages long."""
    old = set(before.splitlines())
    return "\n\n".join(line.strip() for line in after.splitlines() if line not in old) or "The same, less one passage."


FACET = Judged()
