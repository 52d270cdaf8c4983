"""The cards of a package that only show things."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout

from studio.lab.cohort_figures import Figures, Tally
from studio.lab.package import Package
from studio.lab.records import STRICTNESS, Analysis
from studio.lab.run_timeline import RunMoment
from studio.ui.lab.worker_card import event_row
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Hairline, Strip
from studio.ui.widgets.labels import Chip, ElidedLabel, Glyph, Label, plain_tooltip
from studio.ui.widgets.layout import STRETCH, column, row

_MOST_ROWS = 100


def figures_card(package: Package) -> Card:
    line = row(margins=(14, 12, 14, 12), spacing=22)
    for figure, what, remark in package.headlines:
        words = [Label(figure, "title"), Label(what), Label(remark.replace(", ", "\n"), "small", "muted", wrap=True)]
        line.addLayout(column(*words, STRETCH, spacing=1), 1)
    card = Card(line, margins=0, spacing=0)
    figures = package.cohort.figures
    if figures.met_goal:
        card.body.addWidget(Strip("Goal met: no hints, and every worker passed at the first review.", "success"))
    elif figures.reading:
        card.body.addWidget(Strip(figures.reading, "neutral", icon="lightbulb"))
    return card


def comparison_card(title: str, sides: Sequence[tuple[str, Figures]]) -> Card:
    table = QGridLayout()
    table.setHorizontalSpacing(14)
    table.setVerticalSpacing(6)
    table.setColumnStretch(0, 1)
    for place, heading in enumerate(("Passed", "Met the goal", "Hints", "Time"), 1):
        table.addWidget(Label(heading, "small", "muted"), 0, place)
    table.addWidget(Label(title, "strong", wrap=True), 0, 0)
    for line, (name, figures) in enumerate(sides, 1):
        cells = (
            f"{figures.passed} of {figures.judged}" if figures.judged else "",
            "" if figures.at_goal is None else f"{figures.at_goal} of {figures.goal_of}",
            str(figures.stuck_hints) if figures.hints_stated else "",
            figures.time_text,
        )
        table.addWidget(Label(name, wrap=True), line, 0)
        for place, cell in enumerate(cells, 1):
            table.addWidget(Label(cell or "–"), line, place)
    return Card(table)


def strictness_card(package: Package, answer: Callable[[str], object]) -> Card:
    given = package.cohort.strictness
    buttons = [
        Button(
            words if name == "same" else f"{words}…",
            partial(answer, name),
            kind="checked" if given and given.value == name else "default",
        )
        for name, words in STRICTNESS.items()
    ]
    said = " ".join(filter(None, [package.cohort.figures.agreement, package.strictness_text]))
    return Card(
        Label("Should the expert be stricter?", "strong"), Label(said, tone="muted", wrap=True), row(*buttons, STRETCH)
    )


def analysis_card(analysis: Analysis, figures: Figures, again: Callable[[], object]) -> Card:
    credit = ElidedLabel(f"drafted by {analysis.model}" if analysis.model else "", "small", "muted")
    title = row(Label("Director's review", "strong"), credit, STRETCH, Button("Review again", again, kind="link"))
    card = Card(title, Label(analysis.summary, wrap=True), spacing=8)
    for pattern in analysis.patterns:
        card.body.addLayout(_tallied(figures, Tally(pattern.title, pattern.runs), "strong", pattern.detail))
    if analysis.next_experiment:
        card.body.addWidget(Hairline())
        caption, text = Label("Next", "strong"), Label(analysis.next_experiment, wrap=True)
        line = row(caption, text, grow=text)
        line.setAlignment(caption, Qt.AlignmentFlag.AlignTop)
        card.body.addLayout(line)
    return card


def tallies_card(title: str, tallies: Sequence[Tally], figures: Figures) -> Card:
    return Card(
        Label(title, "strong"), *(_tallied(figures, tally, "body") for tally in tallies[:_MOST_ROWS]), spacing=8
    )


def log_card(title: str, events: Sequence[tuple[str, RunMoment]], nothing: str) -> Card:
    card = Card(Label(title, "strong"), *(event_row(event, worker) for worker, event in events[:_MOST_ROWS]), spacing=9)
    more = len(events) - _MOST_ROWS
    if not events or more > 0:
        card.body.addWidget(Label(f"{more} more are in the exported package." if events else nothing, tone="muted"))
    return card


def checklist_card(package: Package, open_subject: Callable[[str], object]) -> Card:
    card = Card(Label("Your decisions", "strong"))
    for task in package.checklist:
        mark = Glyph("circle-check" if task.done else "circle", "success" if task.done else "faint", 15)
        text = Label(task.text, tone="muted" if task.done else "text", wrap=True)
        line = row(mark, text, grow=text)
        if task.subject not in ("tier", "strictness") and not task.done:
            line.addWidget(Button("Show", partial(open_subject, task.subject), kind="link"))
        card.body.addLayout(line)
    return card


def _tallied(figures: Figures, tally: Tally, role: str, detail: str = "") -> QLayout:
    chip = Chip(figures.share(len(tally.workers)), "warning" if 2 * len(tally.workers) > figures.workers else "neutral")
    chip.setToolTip(plain_tooltip(", ".join(tally.workers)))
    words = column(Label(tally.text, role, wrap=True), spacing=1)
    if detail:
        words.addWidget(Label(detail, tone="muted", wrap=True))
    line = row(chip, words, grow=words, spacing=10)
    line.setAlignment(chip, Qt.AlignmentFlag.AlignTop)
    return line
