"""Where a proposal came from: what prompted it, who drafted it, and what the model was given."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from studio.knowledge.prompt import estimate_tokens, in_words
from studio.text.invisible import reveal
from studio.ui.widgets.buttons import Links
from studio.ui.widgets.cards import Card, Link, Strip
from studio.ui.widgets.dialog import Dialog, show_text
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, ScrollPage, column, row
from studio.ui.wording import opening
from studio.wording import counted
from studio.workspace.pending_marks import is_marking
from studio.workspace.records import Note, Proposal

_MOST_NOTES = 5
_MOST_LINES = 4
_LONGEST_NOTE = 360
_LINK_GAP, _BESIDE_LINKS = 14, 150
_DRAFTED_BY_A_MODEL = ("feedback", "benchmark", "transcript", "reflection")


def _notes(proposal: Proposal) -> list[Note]:
    told = any(note.text.strip() == proposal.query.strip() for note in proposal.evidence)
    return [*([Note(label="Asked", text=proposal.query)] if proposal.query and not told else []), *proposal.evidence]


def _byline(proposal: Proposal, own_branch: str) -> str:
    parts = [f"Shared by {proposal.author}"] if proposal.author else []
    if proposal.branch not in ("", own_branch):
        parts.append(f"From the branch {proposal.branch}")
    if proposal.model:
        parts.append(f"Drafted by {proposal.model}")
    elif proposal.origin in _DRAFTED_BY_A_MODEL:
        parts.append("Not written by a model")
    if used := proposal.input_tokens + proposal.output_tokens:
        parts.append(f"{counted(used, 'token')} used ({in_words(used)})")
    changes = [change for change in proposal.changes if change.action != "rename" and not is_marking(change)]
    if growth := sum(estimate_tokens(c.after or "") - estimate_tokens(c.before or "") for c in changes):
        parts.append(f"knowledge {'grows' if growth > 0 else 'shrinks'} by {in_words(abs(growth))}")
    line = " · ".join(parts)
    return line[:1].upper() + line[1:]


class _NoteLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._caption, self._words = Label(role="small", tone="muted"), Label(wrap=True)
        self._caption.setContentsMargins(0, 1, 0, 0)
        line = row(self._caption, self._words, spacing=7, grow=self._words)
        line.setAlignment(self._caption, Qt.AlignmentFlag.AlignTop)
        self.setLayout(line)

    def show_note(self, note: Note, most_lines: int) -> None:
        self._caption.setText(note.label[:40])
        self._caption.setVisible(bool(note.label))
        self._words.setText(reveal(opening(note.text.strip(), _LONGEST_NOTE, most_lines)))


def _show_notes(parent: QWidget, title: str, text: str, groups: dict[str, Sequence[Note]]) -> None:
    dialog = Dialog(parent, title, text, width=680, height=520, close="Close")
    page = ScrollPage(spacing=8, margins=0)
    for heading, notes in groups.items():
        if notes:
            lines = "\n".join(f"{note.label}: {note.text}" if note.text else note.label for note in notes)
            page.body.addWidget(Card(Label(heading, "strong"), Label(reveal(lines), wrap=True)))
    dialog.body.addWidget(page)
    dialog.open()


class EvidenceCard(Card):
    def __init__(self) -> None:
        self._lines = [_NoteLine() for _ in range(_MOST_NOTES)]
        self._byline = Label(role="small", tone="muted", wrap=True)
        self._sources, self._offers, self._more_offers = Links(), Links(), Links()
        self._offered: Sequence[Link] = ()
        self._skipped = Strip()
        self.corner = row()
        byline = row(self._byline, self._sources, spacing=12, grow=self._byline)
        foot = row(self._offers, STRETCH, self.corner)
        words = column(*self._lines, byline, foot, row(self._more_offers, STRETCH), spacing=4, margins=(12, 10, 12, 9))
        super().__init__(words, self._skipped, margins=0, spacing=0)
        self.setAccessibleName("Evidence")

    def show_proposal(self, proposal: Proposal, own_branch: str, offers: Sequence[Link]) -> None:
        notes = [Note(label="", text=proposal.kind.about)] if proposal.kind.about else _notes(proposal)
        most_lines = 1 if proposal.kind.committed else _MOST_LINES  # A commit's first line is its subject.
        for place, line in enumerate(self._lines):
            if place < len(notes):
                line.show_note(notes[place], most_lines)
            line.setVisible(place < len(notes))
        self._byline.setText(_byline(proposal, own_branch))
        links: list[Link] = []
        if notes[_MOST_NOTES:] or any(
            opening(note.text.strip(), _LONGEST_NOTE, most_lines) != note.text.strip() for note in notes
        ):
            everything = "\n\n".join(f"{note.label}\n{note.text}" for note in notes)
            links.append(("All the evidence", partial(show_text, self, "Evidence", everything)))
        if proposal.sent or proposal.left_out:
            links.append(("What was sent", partial(self._show_sent, proposal)))
        self._sources.set_links(links)
        self._offered = offers
        self._show_offers()
        self._byline.setVisible(bool(self._byline.text() or links))
        self._skipped.setVisible(bool(proposal.skipped))
        if skipped := proposal.skipped:
            see = partial(_show_notes, self, "Suggestions that were left out", "", {"Each with its cause": skipped})
            text = f"{counted(len(skipped), 'more suggestion')} could not be used."
            self._skipped.show_notice(text, "neutral", ("See why", see))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show_offers()

    def _show_offers(self) -> None:
        """Those that the first line has no room for take a second."""
        ends = accumulate(self.fontMetrics().horizontalAdvance(text) + _LINK_GAP for text, _ in self._offered)
        fitting = sum(end <= self.width() - _BESIDE_LINKS for end in ends)
        self._offers.set_links(self._offered[:fitting])
        self._more_offers.set_links(self._offered[fitting:])

    def _show_sent(self, proposal: Proposal) -> None:
        usage = f"{proposal.model} read {proposal.input_tokens:,} tokens and wrote {proposal.output_tokens:,}."
        usage += " A token is about three quarters of a word."
        groups: dict[str, Sequence[Note]] = {"Sent": proposal.sent, "Left out": proposal.left_out}
        _show_notes(self, "What was sent", usage if proposal.input_tokens else "", groups)
