"""One finding: where it is, what was noticed, the evidence, and the answers that a person can give."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

from PySide6.QtWidgets import QBoxLayout, QWidget

from studio.checks.finding import ABOUT_TRUTH, Evidence, Finding, brief
from studio.knowledge.entry import Locator
from studio.knowledge.entry_labels import plain_title
from studio.knowledge.markdown_spans import title_of
from studio.text.invisible import reveal
from studio.ui.code_cards import CodeCards
from studio.ui.health import finding_actions
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import TONE_ICONS, Card, Hairline
from studio.ui.widgets.labels import Chip, ElidedLabel, Glyph, Label, plain_tooltip
from studio.ui.widgets.layout import STRETCH, column, row

_LONGEST_QUOTE = 460
_MOST_QUOTES = 4
_MOST_WITH_ICONS = 4  # More would not fit a small window.
_MERGEABLE = ("similar", "duplicate")
_FIX_TIP = "Propose this. Nothing changes until you approve it"
_SILENCE_TIP = "Stay quiet until the entry or its evidence changes"


@dataclass(frozen=True)
class _Answer:
    text: str
    run: Callable[[], object]
    icon: str = ""
    kind: str = "default"
    tip: str = ""


class _Quote(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._caption = ElidedLabel(role="caption", tone="muted")
        self._body = Label(role="small", wrap=True)
        self._link = Button("Show", lambda: self._show(), kind="link")
        self._show: Callable[[], object] = lambda: None
        caption = row(self._caption, self._link, STRETCH)
        caption.addStrut(20)
        self.setLayout(column(caption, self._body, STRETCH, spacing=0))

    def show_evidence(self, evidence: Evidence, document: str, show: Callable[[], object] | None, is_new: bool) -> None:
        """Of words that the card has shown already, only the way to this copy is left."""
        self.setVisible(is_new or show is not None)
        self._body.setVisible(is_new)
        self._show = show or self._show
        self._link.setVisible(show is not None)
        self._caption.setText(f"{evidence.label}, in {document}" if document else evidence.label)
        self._body.setText(reveal(brief(evidence.text, _LONGEST_QUOTE) if evidence.path else evidence.text))
        self._body.set_tone("text" if evidence.path else "muted")


class FindingCard(Card):
    """Its parts are made when first needed and then used again, since making them is most of what a card costs."""

    def __init__(self, shell: Shell, after_answer: Callable[[], object] = lambda: None) -> None:
        self._shell, self._after_answer = shell, after_answer
        self._glyph = Glyph("info", size=15)
        self._rule = Chip()
        self._title = ElidedLabel(role="strong")
        self._where = ElidedLabel(tone="muted")
        self._message = Label(wrap=True)
        self._quotes: list[_Quote] = []
        self._buttons: list[Button] = []
        self._answers: list[_Answer] = []
        self._evidence = row()
        self._footer = row(STRETCH, margins=(12, 7, 12, 7))
        header = row(self._glyph, self._title, self._where, STRETCH, self._rule)
        self._code: CodeCards | None = None
        self._top = top = column(header, self._message, self._evidence, margins=(12, 11, 12, 11), spacing=7)
        super().__init__(top, Hairline(), self._footer, margins=0, spacing=0)

    def show_finding(self, finding: Finding, rule: str = "", *, proposal: str = "", silenced: bool = False) -> None:
        """`proposal` is the pending one that already holds its fix."""
        tone = finding_actions.TONES[finding.severity]
        self._glyph.set_icon(TONE_ICONS[tone], tone)
        self._glyph.setAccessibleName(finding.severity.capitalize())
        self._title.setText(reveal(plain_title(finding.title)))
        self._rule.setText(rule)
        self._rule.setVisible(bool(rule))
        self._where.setText(self._place_of(finding))
        self._message.setText(reveal(finding.message))
        self.setAccessibleName(finding.title)
        self._show_evidence(finding.evidence[:_MOST_QUOTES], finding.locator, finding.title)
        self._show_answers([*self._ways_to(finding), *self._answers_to(finding, proposal, silenced)])
        self._show_code(finding.locator if finding.rule in ABOUT_TRUTH and not silenced else None, finding.line)

    def _show_code(self, lesson: Locator | None, line: int) -> None:
        if lesson and self._code is None:
            self._code = CodeCards(self._shell, is_brief=True)
            self._top.addWidget(self._code)
        if self._code:
            self._code.show_for(lesson, line)

    def _place_of(self, finding: Finding) -> str:
        info = self._shell.session.snapshot.info(finding.path)
        parts = (finding.agent, info.section, info.label) if info else (finding.agent,)
        return " › ".join(part for part in dict.fromkeys(parts) if part and part != finding.title)

    def _show_evidence(self, evidence: tuple[Evidence, ...], own: Locator | None, title: str) -> None:
        twins = all(each.path for each in evidence)
        self._evidence.setDirection(QBoxLayout.Direction.LeftToRight if twins else QBoxLayout.Direction.TopToBottom)
        self._evidence.setSpacing(18 if twins else 8)
        while len(self._quotes) < len(evidence):
            self._quotes.append(_Quote())
            self._evidence.addWidget(self._quotes[-1], 1)
        said = {brief(title)}  # A one-line lesson is its own title, unless that is cut short.
        for quote, each in zip_longest(self._quotes, evidence):
            if each:
                words = each.text if "\n" in each.text.strip() else title_of(each.text)
                info = self._shell.session.snapshot.info(each.path)
                is_elsewhere = info and each.locator != own
                show = partial(self._leave, partial(finding_actions.show, self._shell, each)) if is_elsewhere else None
                quote.show_evidence(each, info.label if info else "", show, not each.path or words not in said)
                said.add(words)
            else:
                quote.hide()

    def _show_answers(self, offered: list[_Answer]) -> None:
        self._answers = offered
        while len(self._buttons) < len(offered):
            self._buttons.append(Button("", partial(self._answer, len(self._buttons))))
            self._footer.addWidget(self._buttons[-1])
        for button, answer in zip_longest(self._buttons, offered):
            if answer:
                button.setText(answer.text)
                button.setToolTip(plain_tooltip(answer.tip))
                button.restyle(kind=answer.kind, icon=answer.icon * (len(offered) <= _MOST_WITH_ICONS))
            button.setVisible(bool(answer))

    def _answer(self, index: int) -> None:
        self._leave(self._answers[index].run)

    def _leave(self, run: Callable[[], object]) -> None:
        run()
        self._after_answer()

    def _ways_to(self, finding: Finding) -> list[_Answer]:
        shell, screen = self._shell, finding_actions.screen_for(self._shell, finding)
        ways = [_Answer("Open", partial(finding_actions.show, shell, finding, screen), kind="quiet")] if screen else []
        if finding.rule == "over-budget" and (owner := shell.session.snapshot.owner(finding.path)):
            ways.append(_Answer("Cut it down", partial(shell.go, "curate", Place(agent=owner.id)), "list-checks"))
        return ways

    def _answers_to(self, finding: Finding, proposal: str, silenced: bool) -> list[_Answer]:
        shell = self._shell
        if silenced:
            return [_Answer("Remove the mark", partial(finding_actions.reopen, shell, finding), "undo-2")]
        if proposal:
            return [_Answer("Review the fix", partial(finding_actions.review, shell, proposal), "inbox", "success")]
        silence = partial(finding_actions.silence, shell, finding)
        fixes = [
            _Answer(fix.label, partial(finding_actions.propose, shell, [(finding, fix)]), "wrench", tip=_FIX_TIP)
            for fix in finding.fixes
        ]
        if finding.rule in _MERGEABLE and _are_one_agents(shell, finding):
            fixes.append(
                _Answer(
                    "Merge…", partial(shell.go, "curate", Place(locator=finding.locator, detail=finding)), "git-compare"
                )
            )
        info = shell.session.snapshot.info(finding.path)
        if finding.rule in ABOUT_TRUTH and finding.locator and info and info.access == "open":
            in_table = partial(shell.go, "curate", Place(locator=finding.locator))
            fixes.append(_Answer("Edit or remove…", in_table, "pencil"))
        return [_Answer(finding_actions.silencing_label(finding), silence, "check", tip=_SILENCE_TIP), *fixes]


def _are_one_agents(shell: Shell, finding: Finding) -> bool:
    snapshot, others = shell.session.snapshot, [each.path for each in finding.related]
    infos = map(snapshot.info, (finding.path, *others))
    are_lessons = bool(others) and all(info and info.access != "people" for info in infos)
    return are_lessons and all(snapshot.owner(path) == snapshot.owner(finding.path) for path in others)
