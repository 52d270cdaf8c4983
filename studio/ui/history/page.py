"""The History screen: commits or deleted entries on the left, and what each one did on the right."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QStackedWidget

from studio.actions.undoing import undo_commit
from studio.errors import StudioError
from studio.history import Commit, Deleted, Filter
from studio.history.events import only_lists_changes
from studio.jobs import Control
from studio.ui.history import page_data
from studio.ui.history.event_cards import EventColumn, offer_review
from studio.ui.history.filter_bar import FilterBar
from studio.ui.history.kind_box import KindBox
from studio.ui.history.message_card import MessageCard
from studio.ui.history.page_data import Account, HistoryRows, Query
from studio.ui.history.return_dialog import ReturnDialog
from studio.ui.history.size_card import SizeCard
from studio.ui.screen import Page, Place
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import EmptyState, Strip
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, ListPane, Pane, boxed, column, row
from studio.ui.widgets.raw_text import raw_text_button
from studio.ui.widgets.row_list import Row, RowList
from studio.ui.wording import day_and_time


class HistoryPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.session, shell.stack)
        self.shell = shell
        self._history = self.session.history
        self._page, self._wanted = 0, ""
        self._pinned: Commit | None = None  # One end of a comparison.
        self._charted: Filter | None = None
        self._account = Account("", "", ())
        self._sides = QStackedWidget(self)
        self._sides.addWidget(self._build_account())
        self.setLayout(row(self._build_list(), self._sides, spacing=0, grow=self._sides))
        self.first_focus = self.list

    def _build_list(self) -> Pane:
        self._commits = Button("Timeline", partial(self.show_deleted, False), icon="history", kind="quiet")
        self._deleted = Button("Deleted entries", partial(self.show_deleted, True), icon="trash-2", kind="quiet")
        for button in (self._commits, self._deleted):
            button.setCheckable(True)
        self._commits.setChecked(True)
        self._words = QLineEdit(placeholderText="Filter by words")
        self._words.setAccessibleName("Filter by words")
        self._words.textChanged.connect(self._narrowed)
        self._filters = FilterBar()
        self._filters.changed.connect(self._narrowed)
        self.list = RowList("History")
        self.list.chosen.connect(self._open)
        self._count = Label(role="small", tone="muted")
        self._newer = Button("", partial(self._turn, -1), icon="chevron-left", kind="quiet", tip="Newer")
        self._older = Button("", partial(self._turn, 1), icon="chevron-right", kind="quiet", tip="Older")
        self._pager = Pane(row(self._count, STRETCH, self._newer, self._older, margins=(18, 4, 8, 4)), edge="top")
        self._pager.hide()
        tabs = row(self._commits, self._deleted, STRETCH, spacing=4)
        top = column(tabs, 2, self._words, self._filters, margins=(8, 14, 8, 4), spacing=6)
        parts = column(top, self.list, self._pager, spacing=0, margins=(0, 0, 1, 0), grow=self.list)
        return ListPane(parts)

    def _build_account(self) -> EventColumn:
        self.sizes = SizeCard(self.session)
        self.sizes.commit_chosen.connect(self._show_commit)
        self._shallow, self._comparing = Strip(), Strip()
        self._title, self._detail = Label(role="heading", wrap=True), Label(role="small", tone="muted", wrap=True)
        self._compare = Button("Compare…", self.compare, icon="git-compare", tip="Compare this point with any other")
        words = column(self._title, self._detail, spacing=3)
        heading = row(words, column(raw_text_button(""), STRETCH), spacing=12, grow=words)
        tip = "Propose taking back everything that this changed in every agent's knowledge"
        self._undo = Button("Undo all of it", self._undo_commit, icon="rotate-ccw", tip=tip)
        self._return = Button("Return an agent…", self._return_agent, tip="To how it stood at this point")
        self._shows_unreviewed = False
        self._message, kinds = MessageCard(), KindBox()
        actions = row(self._compare, self._undo, self._return, STRETCH, kinds, spacing=6)
        parts = (self._shallow, self.sizes, self._comparing, 4, heading, actions, self._message)
        self.events = EventColumn(self.shell, boxed(column(*parts, margins=(0, 18, 0, 0), spacing=10)), kinds)
        for widget in (self._shallow, self._comparing, self._compare, self._undo, self._return):
            widget.hide()
        return self.events

    def refresh(self, changed: Changed) -> None:
        if changed.head:
            self._charted = None
        if changed.head or (changed.paths and self._deleted.isChecked()):
            self._load()

    def reveal(self, place: Place) -> None:
        gone = place.detail if isinstance(place.detail, Deleted) else None
        self._wanted = page_data.key_of(gone) if gone else place.commit
        self.list.follow()
        self._words.clear()
        self._filters.reset(place.agent, place.path)
        self.show_deleted(gone is not None or place.deleted)

    def show_deleted(self, deleted: bool) -> None:
        self._deleted.setChecked(deleted)
        self._commits.setChecked(not deleted)
        self.sizes.setVisible(not deleted)
        self._pin(None)
        self.list.set_rows(())
        self._narrowed()

    def compare(self) -> None:
        """Compares the chosen commit with the present, and then with whichever other is chosen."""
        chosen = self.list.current()
        if chosen and not isinstance(chosen.value, Deleted):
            self._pin(chosen.value[0])
            self._open(chosen)
            self.list.setFocus()

    def _undo_commit(self) -> None:
        if commit := self._account.commit:
            work = partial(undo_commit, self._history, commit.id)
            self.session.write("Working out the way back", lambda _: work(), partial(offer_review, self.shell))

    def _return_agent(self) -> None:
        owners = (self.session.snapshot.owner(told.difference.path) for told in self._account.told)
        agent_id = self._filters.filter.agent or next((owner.id for owner in owners if owner), "")
        ReturnDialog(self.shell, agent_id, self._account.commit).open()

    def _pin(self, commit: Commit | None) -> None:
        self._pinned = commit
        if commit:
            text = f"Comparing with the commit of {day_and_time(commit.date)}. Choose any other point in the list."
            self._comparing.show_notice(text, "accent", ("Stop comparing", self._stop_comparing), icon="git-compare")
        self._comparing.setVisible(commit is not None)

    def _stop_comparing(self) -> None:
        self._pin(None)
        self._open(self.list.current())

    def _show_commit(self, commit: str) -> None:
        self._wanted = commit
        self.list.follow()
        self._load()

    def _narrowed(self) -> None:
        self._page = 0
        self._load()

    def _turn(self, pages: int) -> None:
        self._page += pages
        self.list.set_rows(())
        self._load()

    def _load(self) -> None:
        query = Query(self._filters.filter, self._deleted.isChecked(), self._words.text(), self._page, self._wanted)
        if query.only.unreviewed and not self._shows_unreviewed:  # It may take seconds, and the old rows would mislead.
            self.list.set_rows(())
        self._shows_unreviewed = query.only.unreviewed
        if not self.list.rows:
            self._show_empty(EmptyState("history", "Reading history…"))
        read = partial(page_data.read_listing, self._history, self.session.snapshot, query)
        self.session.read("history", read, partial(self._show_listing, query), self._failed, owner=self)

    def _failed(self, error: StudioError) -> None:
        self._show_empty(EmptyState("circle-alert", "History cannot be read", error.message, ("Try again", self._load)))

    def _show_listing(self, query: Query, listing: HistoryRows) -> None:
        self._wanted = ""
        if query.wanted and not self.list.follows:  # This listing may be another page than the person is on.
            self._load()
            return
        self._page = listing.page
        self._filters.offer(listing.agents, listing.people)
        self.list.set_rows(listing.rows)
        if self._charted != query.only:  # Another filter has moved the chosen row.
            self.list.scrollTo(self.list.currentIndex())
        if query.wanted and not self.list.select(query.wanted):
            self.shell.banner.info("That is not among what this list shows.")
        first, last = listing.first, listing.first + len(listing.rows)
        self._count.setText(f"{first + 1:,}–{last:,} of {listing.total:,}")
        self._newer.setEnabled(listing.page > 0)
        self._older.setEnabled(last < listing.total)
        self._pager.setVisible(listing.total > len(listing.rows))
        self._shallow.show_notice(listing.note, "neutral")
        self._shallow.setVisible(bool(listing.note))
        if not listing.rows:
            self._show_empty(self._why_empty(query, listing))
            return
        self._open(self.list.current())
        if self._charted != query.only and not query.deleted:
            self._charted = query.only
            self.sizes.follow(query.only)

    def _why_empty(self, query: Query, listing: HistoryRows) -> EmptyState:
        if query.words or query.only != Filter():
            clear = ("Clear the filters", self._clear_filters)
            return EmptyState("list-filter", "Nothing matches", listing.note or "Try fewer filters.", clear)
        if query.deleted:
            text = listing.note or "When a lesson is removed, you can find it here and bring it back."
            back = ("Show the timeline", partial(self.show_deleted, False))
            return EmptyState("archive-restore", "Nothing has been deleted", text, back)
        text = "Each change that you approve appears here, with its reason."
        return EmptyState("history", "No history yet", text, ("Open the Inbox", partial(self.shell.go, "inbox")))

    def _clear_filters(self) -> None:
        self._words.clear()
        self._filters.reset()

    def _show_empty(self, state: EmptyState | None) -> None:
        if earlier := self._sides.widget(1):
            self._sides.removeWidget(earlier)
            earlier.deleteLater()
        self._sides.setCurrentIndex(self._sides.addWidget(state) if state else 0)

    def _open(self, chosen: Row | None) -> None:
        if chosen is None:
            return
        history, pinned, only, value = self._history, self._pinned, self._filters.filter, chosen.value

        def read(control: Control) -> Account:
            if isinstance(value, Deleted):
                return page_data.read_deleted(history, value)
            if pinned:
                other = None if value[0] == pinned else value[0]
                return page_data.read_comparison(history, pinned, other, only, control)
            return page_data.read_commit(history, value[0], value[1], only.unreviewed)

        self.sizes.mark(None if isinstance(value, Deleted) else value[0])
        if pinned:
            self._show_account(Account("Comparing…", "", ()))
        self.session.read("account", read, self._show_account)

    def _show_account(self, account: Account) -> None:
        if not self.list.rows:
            return
        same = (account.title, account.detail) == (self._title.text(), self._detail.text())
        self._show_empty(None)
        self._title.setText(account.title)
        self._detail.setText(account.detail)
        self._compare.setVisible(not self._pinned and not self._deleted.isChecked())
        self._account, commit = account, account.commit
        events = [told.event for told in account.told if told.event]
        self._undo.setVisible(commit is not None and not any(event.at_boundary for event in events))
        only = self._filters.filter
        self._undo.setText("Undo for all" if only.agent or only.path or only.unreviewed else "Undo all of it")
        self._return.setVisible(commit is not None and bool(self.session.snapshot.agents))
        repeats = commit is not None and only_lists_changes(commit)
        self._message.show_message(commit.body if commit else "", folded=repeats)
        self.events.show_told(account.told, account.closing_words, keep_scroll=same)
