"""Who decided what: every recorded approval and rejection, the newest first."""

from PySide6.QtWidgets import QStackedWidget

from studio.actions.sharing import Decided, who_decided
from studio.jobs import Control
from studio.ui.screen import Page
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.sync.decided_cards import Places, add_cards, places_of
from studio.ui.widgets.cards import EmptyState
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import ListPane, ScrollPage, boxed, clear, column, row
from studio.ui.widgets.row_list import Row, RowList
from studio.ui.wording import day_and_time, day_in_words


class DecisionsPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.session, shell.stack)
        self._where: Places = {}
        self._list = RowList("Decisions")
        self._detail = ScrollPage()
        heading = row(Label("Who decided what", "strong"), margins=(18, 14, 18, 2))
        side = ListPane(column(heading, self._list, margins=(0, 0, 0, 8)))
        self._filled = boxed(row(side, self._detail, spacing=0, grow=self._detail))
        text = "Each approval, and each rejection of a shared proposal, is listed here with the reviewer's name."
        self._empty = EmptyState("users", "No decisions yet", text, ("Open the Inbox", lambda: shell.go("inbox")))
        self._stack = QStackedWidget()
        for widget in (self._filled, self._empty):
            self._stack.addWidget(widget)
        self.setLayout(column(self._stack))
        self.first_focus = self._list
        self._list.chosen.connect(self._show_one)

    def refresh(self, changed: Changed) -> None:
        workspace = self.session.workspace

        def read(_: Control) -> tuple[list[Decided], Places]:
            head = workspace.at()
            found = who_decided(head)
            return found, places_of(head, found)

        if changed.head:
            self.session.read("decisions", read, self._show_all)

    def _show_all(self, read: tuple[list[Decided], Places]) -> None:
        found, places = read
        self._where |= places
        self._stack.setCurrentWidget(self._filled if found else self._empty)
        rows = [
            Row(
                f"{each.when} {each.proposal.id} {each.changes[0].change.id}",
                each.proposal.title,
                f"{day_in_words(each.when.astimezone())} · {each.summary}",
                "Overruled" if each.overruled else "",
                "warning",
                value=each,
            )
            for each in found
        ]
        self._list.set_rows(rows)

    def _show_one(self, chosen: Row | None) -> None:
        clear(self._detail.body)
        if chosen is None:
            return
        decided: Decided = chosen.value
        facts = [f"Decided by {decided.reviewer or 'someone'} on {day_and_time(decided.when.astimezone())}"]
        facts += [f"shared by {decided.proposal.author}"] if decided.proposal.author else []
        title = Label(decided.proposal.title, "title", wrap=True)
        self._detail.body.addLayout(column(title, Label(" · ".join(facts), tone="muted", wrap=True), spacing=4))
        add_cards(self._detail.body, decided, self._where)
