"""One finding: where it is, what was noticed, the evidence, and the answers that a person can give."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLayout

from studio.checks.finding import Evidence, Finding, brief
from studio.ui.health import answers
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import TONE_ICONS, Card, Rule
from studio.ui.widgets.invisible import reveal
from studio.ui.widgets.labels import Chip, ElidedLabel, Glyph, Label
from studio.ui.widgets.layout import STRETCH, clear, column, row

_LONGEST_QUOTE = 460


class FindingCard(Card):
    def __init__(self, shell: Shell, after_answer: Callable[[], object] = lambda: None) -> None:
        self._shell, self._after_answer = shell, after_answer
        self._glyph = Glyph("info", size=15)
        self._rule = Chip()
        self._title = ElidedLabel(role="strong")
        self._where = ElidedLabel(role="small", tone="muted")
        self._message = Label(wrap=True)
        self._evidence = column(spacing=8)
        self._buttons = row()
        header = row(self._glyph, self._title, STRETCH, self._rule)
        super().__init__(
            column(
                column(header, row(23, self._where, STRETCH, spacing=0), spacing=1),
                self._message,
                self._evidence,
                margins=(12, 11, 12, 11),
                spacing=7,
            ),
            Rule(),
            row(STRETCH, self._buttons, margins=(12, 7, 12, 7)),
            margins=0,
            spacing=0,
        )

    def show_finding(self, finding: Finding, rule: str = "", *, proposal: str = "", silenced: bool = False) -> None:
        """`proposal` is the pending one that already holds its fix."""
        tone = answers.TONES[finding.severity]
        self._glyph.set_icon(TONE_ICONS[tone], tone)
        self._glyph.setAccessibleName(finding.severity.capitalize())
        self._title.setText(reveal(finding.title))
        self._rule.setText(rule)
        self._rule.setVisible(bool(rule))
        self._where.setText(self._place_of(finding))
        self._message.setText(reveal(finding.message))
        self.setAccessibleName(finding.title)
        clear(self._evidence)
        quotes = [self._quote(each) for each in finding.evidence[:4]]
        if len(quotes) == 2 and all(each.path for each in finding.evidence):
            pair = row(*quotes, spacing=18)
            pair.setStretch(0, 1)
            pair.setStretch(1, 1)
            quotes = [pair]
        for quote in quotes:
            self._evidence.addLayout(quote)
        clear(self._buttons)
        for button in self._answers(finding, proposal, silenced):
            self._buttons.addWidget(button)
        # Children that are added to a visible card stay hidden for a moment, and would be measured as nothing.
        for layout in (self._evidence, self._buttons):
            _show_all(layout)

    def _place_of(self, finding: Finding) -> str:
        info = self._shell.session.snapshot.info(finding.path)
        parts = (finding.agent, info.section, info.label) if info else (finding.path,)
        return " › ".join(filter(None, parts))

    def _quote(self, evidence: Evidence) -> QLayout:
        info = self._shell.session.snapshot.info(evidence.path)
        caption = row(ElidedLabel(evidence.label + (f", in {info.label}" if info else ""), "caption", "muted"))
        if info and evidence.label != "This one" and self._shell.has_screen("knowledge"):
            caption.addWidget(self._button("Show", lambda: answers.show(self._shell, evidence), kind="link"))
        caption.addStrut(20)
        caption.addStretch(1)
        text = brief(evidence.text, _LONGEST_QUOTE) if evidence.path else evidence.text
        body = Label(reveal(text), "small", "text" if evidence.path else "muted", wrap=True)
        return column(caption, body, *([STRETCH] if evidence.path else []), spacing=0)

    def _answers(self, finding: Finding, proposal: str, silenced: bool) -> list[Button]:
        shell, buttons = self._shell, []
        if screen := answers.screen_for(shell, finding):
            buttons.append(self._button("Open", lambda: answers.show(shell, finding, screen), kind="quiet"))
        if silenced:
            return [*buttons, self._button("Remove the mark", lambda: answers.reopen(shell, finding), icon="undo-2")]
        if proposal:
            return [
                *buttons,
                self._button("Review the fix", lambda: answers.review(shell, proposal), "inbox", "success"),
            ]
        tip = "Stay quiet until the entry or its evidence changes"
        buttons.append(
            self._button(answers.silencing_label(finding), lambda: answers.silence(shell, finding), "check", tip=tip)
        )
        for fix in finding.fixes:
            act = partial(answers.propose, shell, [(finding, fix)])
            buttons.append(
                self._button(fix.label, act, "wrench", tip="Propose this. Nothing changes until you approve it")
            )
        return buttons

    def _button(
        self, text: str, act: Callable[[], object], icon: str = "", kind: str = "default", tip: str = ""
    ) -> Button:
        def clicked() -> None:
            act()
            self._after_answer()

        return Button(text, clicked, icon=icon, kind=kind, tip=tip)


def _show_all(layout: QLayout) -> None:
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        if widget := item.widget():
            widget.show()
        elif inner := item.layout():
            _show_all(inner)
