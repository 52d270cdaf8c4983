"""Feedback that compounds: writing it, and who contributed what."""

from collections import Counter
from functools import partial

from shiboken6 import isValid

from studio.errors import StudioError
from studio.lab.feedback import send_feedback
from studio.lab.ledger import Guidance, Ledger
from studio.lab.records import AUDIENCES, Audience, LabNote
from studio.lab.store import LabStore
from studio.ui.lab.dialogs import TextDialog
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Hairline
from studio.ui.widgets.dialog import show_text
from studio.ui.widgets.drop_downs import ChoiceBox
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, ScrollPage, clear, column, row
from studio.ui.widgets.text_editor import TextEditor
from studio.ui.wording import day_and_time, day_in_words

_EFFECTS: dict[Audience, str] = {
    "expert": "Becomes a proposed change to its next iteration.",
    "doc_writer": "Included whenever doc patches are drafted.",
    "director": "Included whenever a cohort is reviewed.",
}


class _UnsentFeedback(dict[str, str]):
    """What has been typed and not sent, which outlasts the view."""


class FeedbackBox(Card):
    def __init__(self, shell: Shell, cohort: str = "") -> None:
        self._shell, self._cohort = shell, cohort
        self._audience = ChoiceBox("Feedback to", {key: f"the {title.lower()}" for key, title in AUDIENCES.items()})
        self._effect = ElidedLabel(_EFFECTS["expert"], "small", "muted")
        self._text = TextEditor("Feedback", placeholder="What should be done differently next time?", lines=2)
        self._send = Button("Send feedback", self._submit, icon="send")
        self._send.setEnabled(False)
        heading = row(Label("Feedback to", "strong"), self._audience, STRETCH)
        super().__init__(heading, self._text, row(self._effect, STRETCH, self._send), spacing=8)
        self._audience.currentIndexChanged.connect(lambda: self._effect.setText(_EFFECTS[self._audience.currentData()]))
        self._text.textChanged.connect(lambda: self._send.setEnabled(bool(self._text.text().strip())))
        # What was typed outlasts a look at another cohort.
        self._unsent = shell.session.keep(_UnsentFeedback)
        self._text.set_text(self._unsent.get(cohort, ""))
        self._text.textChanged.connect(lambda: self._unsent.update({cohort: self._text.text()}))

    def _submit(self) -> None:
        shell, workspace = self._shell, self._shell.session.workspace
        audience, text, cohort = self._audience.currentData(), self._text.text(), self._cohort

        def sent(note: LabNote) -> None:
            if note.proposal:
                review = ("Review", lambda: shell.go("inbox", Place(proposal=note.proposal)))
                shell.banner.success("Your feedback is in the Inbox, as a change to the expert.", review)
            else:
                shell.banner.success(f"Added to the {AUDIENCES[audience].lower()}'s standing guidance.")

        def failed(error: StudioError) -> None:
            self._unsent[cohort] = text
            shell.banner.error(error)
            if isValid(self):
                self._text.set_text(text)

        send = partial(send_feedback, workspace, audience, text, cohort)
        shell.session.write("Sending feedback", lambda _: send(), sent, failed)
        self._text.set_text("")


class GuidanceView(ScrollPage):
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._people = Label(tone="muted", wrap=True)
        self._lists = column(spacing=12)
        heading = column(Label("Feedback and guidance", "title"), self._people, spacing=2)
        super().__init__(heading, FeedbackBox(shell), self._lists)

    def show_guidance(self, ledger: Ledger) -> None:
        people = Counter(note.author for note in ledger.notes if note.kind == "feedback")
        credit = ", ".join(f"{name} ({count})" for name, count in people.most_common())
        self._people.setText(f"Contributed by {credit}" if people else "Nobody has written any yet.")
        clear(self._lists)
        for audience, effect in _EFFECTS.items():
            title = row(Label(f"To the {AUDIENCES[audience].lower()}", "strong"), ElidedLabel(effect, "small", "muted"))
            title.addStretch(1)
            card = Card(title, spacing=8)
            if not ledger.guidance(audience):
                card.body.addWidget(Label("Nothing yet.", tone="faint"))
            for guidance in ledger.guidance(audience):
                card.body.addWidget(Hairline())
                self._add(card, guidance, ledger)
            self._lists.addWidget(card)

    def _add(self, card: Card, guidance: Guidance, ledger: Ledger) -> None:
        first, latest = guidance.versions[0], guidance.latest
        cohort = next((cohort.full_title for cohort in ledger.cohorts if cohort.id == first.cohort), "")
        revised = f"{'edited' if latest.text else 'withdrawn'} by {latest.author}" if latest is not first else ""
        byline = " · ".join(filter(None, [first.author, day_in_words(first.at.astimezone()), cohort, revised]))
        wording = next((note.text for note in reversed(guidance.versions) if note.text), "")
        text = Label(wording, tone="text" if latest.text else "faint", wrap=True)
        words = column(text, Label(byline, "small", "muted", wrap=True), spacing=2)
        line = row(words, grow=words, spacing=4)
        card.body.addLayout(line)
        if latest.value == "expert":
            return
        store, session = LabStore(self._shell.session.workspace), self._shell.session

        def versions() -> None:
            texts = [
                f"{n.author}, {day_and_time(n.at.astimezone())}\n{n.text or '(withdrawn)'}"
                for n in reversed(guidance.versions)
            ]
            show_text(self, "Versions", "\n\n".join(texts))

        def edit() -> None:
            note, save = "Earlier versions are kept.", partial(store.revise, latest)
            TextDialog(self._shell, "Edit guidance", note, "Guidance", "Save", save, wording).open()

        def withdraw_or_restore() -> None:
            session.write("Saving guidance", lambda _: store.revise(latest, "" if latest.text else wording))

        if latest is not first:
            line.addWidget(Button(f"{len(guidance.versions)} versions", versions, kind="quiet"))
        line.addWidget(Button("Withdraw" if latest.text else "Restore", withdraw_or_restore, kind="quiet"))
        line.addWidget(Button("Edit…", edit, icon="pencil"))
