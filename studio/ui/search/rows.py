"""Turns a query into the palette's rows. It runs on a worker; only the rows' own calls touch the window."""

from collections.abc import Sequence
from functools import partial

from studio.actions.recalling import closest_lessons
from studio.history import Deleted
from studio.jobs import Control
from studio.knowledge.entry import Locator
from studio.knowledge.lesson import read_lesson
from studio.knowledge.search import Hit, Shelf, excerpt, fold, hit_with, search, shelve, terms
from studio.text.search_words import search_words
from studio.ui.command_registry import Command
from studio.ui.screen import Place
from studio.ui.search.index import Shelves
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import key_name
from studio.ui.widgets.row_list import Row
from studio.ui.wording import day_in_words
from studio.workspace import Snapshot
from studio.workspace.records import Proposal

_MOST_COMMANDS, _MOST_CHANGES, _MOST_ENTRIES, _MOST_DELETED = 5, 6, 30, 20
_FEW_ENTRIES, _MOST_CLOSEST = 3, 8


def command_shelf(shell: Shell) -> Shelf[list[Row]]:
    """The commands that work now. Build it on the UI thread."""

    def as_row(command: Command) -> Row:
        title = f"Go to {command.text}" if command.id.startswith("go.") else command.text
        run = partial(shell.commands.trigger, command.id)
        return Row(
            f"command {command.id}", title, badge=key_name(command.shortcut), icon=command.icon or "terminal", value=run
        )

    commands = sorted(shell.commands.available(), key=lambda command: not command.id.startswith("go."))
    rows = [as_row(command) for command in commands if command.id != "search"]
    return shelve(rows, ((each.title, "") for each in rows))


def find_rows(shell: Shell, snapshot: Snapshot, query: str, commands: Shelf[list[Row]], shelves: Shelves) -> list[Row]:
    if not terms(query):
        return _section("Commands", commands.source)
    entries = search(shelves.entries, query, _MOST_ENTRIES + 1)
    changes = search(shelves.pending, query, _MOST_CHANGES)
    deleted = search(shelves.deleted, query, _MOST_DELETED)
    closest = _closest(shelves, query, entries) if finds_little(query, len(entries)) else []
    telling = " ".join(search_words(query))
    more = f" (the first {_MOST_ENTRIES})" if len(entries) > _MOST_ENTRIES else ""
    return [
        *_section("Commands", [commands.source[hit.position] for hit in search([commands], query, _MOST_COMMANDS)]),
        *_section("Pending changes", [_change_row(shell, hit, query) for hit in changes]),
        *_section(f"Entries{more}", [_entry_row(shell, snapshot, hit, query) for hit in entries[:_MOST_ENTRIES]]),
        *_section("Closest lessons", [_entry_row(shell, snapshot, hit, telling) for hit in closest]),
        *_section("Deleted entries", [_deleted_row(shell, hit, query) for hit in deleted]),
    ]


def finds_little(query: str, entries: int) -> bool:
    """Whether to offer the lessons that an agent would be given for these words. Quotes ask for an exact match."""
    return entries < _FEW_ENTRIES and len(search_words(query)) > 1 and '"' not in query


def _closest(shelves: Shelves, query: str, found: Sequence[Hit[str]]) -> list[Hit[str]]:
    lessons = closest_lessons(shelves.ranked_in, query, _MOST_CLOSEST) if shelves.ranked_in else []
    by_path = {shelf.source: shelf for shelf in shelves.entries}
    shown = {(hit.shelf.source, hit.position) for hit in found}
    hits = (hit_with(by_path[lesson.path], lesson.text) for lesson in lessons if lesson.path in by_path)
    return [hit for hit in hits if hit and (hit.shelf.source, hit.position) not in shown]


def _section(title: str, rows: Sequence[Row]) -> list[Row]:
    return [Row(title, title, heading=True), *rows] if rows else []


def _detail(text: str, query: str) -> str:
    """From the body, unless the match is only in the dates or related files."""
    lesson = read_lesson(text)
    body = lesson.body.lstrip("-*+ ")
    related_only = any(t in fold(lesson.related) for t in terms(query)) and not any(
        t in fold(body) for t in terms(query)
    )
    return excerpt(lesson.related if related_only else body, query) or " "


def _change_row(shell: Shell, hit: Hit[Proposal], query: str) -> Row:
    proposal = hit.shelf.source
    change = proposal.changes[hit.position]
    show = partial(shell.go, "inbox", Place(proposal=proposal.id, change=change.id))
    key = f"change {proposal.id} {change.id}"
    return Row(key, hit.title, _detail(hit.text, query), proposal.title, icon="inbox", value=show)


def _entry_row(shell: Shell, snapshot: Snapshot, hit: Hit[str], query: str) -> Row:
    path = hit.shelf.source
    agent, info = snapshot.catalogue.documents.get(path, (None, None))
    where = " › ".join(dict.fromkeys(filter(None, (agent.name, info.section, info.label)))) if agent and info else path
    detail = _detail(hit.text, query)
    # A short list item is its own title, and saying it twice would only take room.
    detail = "" if detail == " ".join(hit.title.split()) and len(detail) < 60 else detail
    show = partial(_show_entry, shell, agent.id if agent else "", hit)
    return Row(f"entry {path} {hit.position}", hit.title, detail, where, icon="file-text", value=show)


def _deleted_row(shell: Shell, hit: Hit[Deleted], query: str) -> Row:
    gone = hit.shelf.source
    where = f"{gone.agent.name} · deleted {day_in_words(gone.event.commit.date)}"
    key = f"deleted {gone.event.commit.id} {gone.entry.path} {gone.entry.start}"
    show = partial(shell.go, "history", Place(detail=gone))
    return Row(key, hit.title, _detail(hit.text, query), where, icon="archive-restore", value=show)


def _show_entry(shell: Shell, agent_id: str, hit: Hit[str]) -> None:
    snapshot, path = shell.session.snapshot, hit.shelf.source

    def locate(_: Control) -> Locator | None:
        entries = snapshot.document(path).entries
        candidates = (*entries[hit.position : hit.position + 1], *entries)
        return next((entry.locator for entry in candidates if entry.text == hit.text), None)

    def show(locator: Locator | None) -> None:
        shell.go("knowledge", Place(agent=agent_id, path=path, locator=locator))

    shell.session.read("search.locate", locate, show)
