"""What the History screen shows, worked out away from the UI thread."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from studio.history import Commit, Deleted, Event, Filter, History
from studio.history.events import ORIGIN_LABELS, UNREVIEWED, shallow_note
from studio.history.iterations import summary_of
from studio.jobs import Control
from studio.ui.history.event_cards import Told
from studio.ui.history.event_text import when
from studio.ui.widgets.drop_downs import distinct_names
from studio.ui.widgets.row_list import Row
from studio.ui.wording import day_and_time, day_in_words
from studio.wording import counted
from studio.workspace import Snapshot

PAGE = 200
_MOST_FILES = 150


@dataclass(frozen=True)
class Query:
    only: Filter
    deleted: bool = False
    words: str = ""
    page: int = 0
    wanted: str = ""  # The key of a row whose page to show.


@dataclass(frozen=True)
class HistoryRows:
    rows: tuple[Row, ...]  # One page of them.
    page: int
    first: int  # How many rows the pages before it hold.
    total: int
    agents: Mapping[str, str]
    people: Mapping[str, str]
    note: str


@dataclass(frozen=True)
class Account:
    """The right-hand side."""

    title: str
    detail: str
    told: Sequence[Told]
    closing_words: str = ""
    commit: Commit | None = None  # Where it is the account of one.


def key_of(deleted: Deleted) -> str:
    return f"{deleted.event.commit.id}:{deleted.entry.path}:{deleted.entry.start}"


def read_listing(history: History, snapshot: Snapshot, query: Query, control: Control) -> HistoryRows:
    index = history.commit_index()
    commits = {commit.id: (commit, paths) for commit, paths in history.commits(query.only, control.check)}
    words = query.words.casefold().split()
    found: dict[str, Deleted | Commit] = {}
    if query.deleted:
        for each in history.deleted(snapshot, control.check):
            if each.event.commit.id in commits and _has(each.entry.text, words):
                paths = commits[each.event.commit.id][1]
                found |= {key_of(each): each} if paths is None or each.event.difference.path in paths else {}
    else:
        found = {key: commit for key, (commit, _) in commits.items() if _has(f"{commit.message} {key}", words)}
    keys = list(found)
    page = keys.index(query.wanted) // PAGE if query.wanted in found else min(query.page, max(len(keys) - 1, 0) // PAGE)
    rows = []
    for key in keys[page * PAGE : (page + 1) * PAGE]:
        if isinstance(item := found[key], Deleted):
            detail = f"{item.agent.name} · removed {when(item.event)}"
            rows.append(Row(key, item.event.difference.label, detail, value=item))
        else:
            origins = [ORIGIN_LABELS.get(o, o) for o in history.reasons.origins(item) if o not in (UNREVIEWED, "log")]
            detail = " · ".join((day_in_words(item.date), item.author, *origins[:1]))
            rows.append(Row(key, item.subject or key[:7], detail, value=commits[key]))
    agents = distinct_names(index.known.agents)
    authors = {index.commits[each].author for each in index.touched} - {""}
    people = sorted(authors | history.later_reviews().reviewers, key=str.casefold)
    note = shallow_note(history.stops_at())
    return HistoryRows(tuple(rows), page, page * PAGE, len(keys), agents, {name: name for name in people}, note)


def read_commit(history: History, commit: Commit, paths: frozenset[str] | None, unreviewed: bool) -> Account:
    touched = [t.path for t in history.commit_index().touched.get(commit.id, ()) if paths is None or t.path in paths]
    more = ""
    if len(touched) > _MOST_FILES:
        paths = frozenset(touched[:_MOST_FILES])
        more = f"These are the first {_MOST_FILES} of {len(touched):,} files. Choose an agent to see its own."
    events = history.events(commit, paths, unreviewed=unreviewed)
    summary = counted(len(touched), "file") if more else summary_of([event.difference for event in events])
    summary += " without review" if unreviewed and not more else ""
    detail = f"{commit.author}, {day_and_time(commit.date)} · {summary} · commit {commit.id[:7]}"
    told = [each._replace(under_its_commit=True) for each in _told(history, events)]
    return Account(commit.subject, detail, told, more, commit)


def read_deleted(history: History, deleted: Deleted) -> Account:
    timeline = history.of_deleted(deleted.event)
    told = [each._replace(undoable=at == 0) for at, each in enumerate(_told(history, timeline.events))]
    detail = f"{deleted.agent.name} lost this on {when(deleted.event)}. Below is its whole life, latest first."
    return Account(deleted.event.difference.label, detail, told, timeline.note)


def read_comparison(history: History, one: Commit, other: Commit | None, only: Filter, control: Control) -> Account:
    """From the earlier to the later. Without `other`, that is the latest commit."""
    index = history.commit_index()
    order = [each for each in index.commits if each in (one.id, other.id if other else index.head)]
    if not order:
        return Account("Compare", "That point is no longer in this history.", ())
    old, new = index.commits[order[-1]], index.commits[order[0]]
    only = Filter(only.agent, only.path)
    differences = history.between(old.id, new.id, only)
    causes = history.explain(differences, replace(only, until=new.date.date()), control.check)
    told = [Told(d, cause, _owner(index.known, d.path)) for d, cause in zip(differences, causes, strict=True)]
    title = f"From {day_in_words(old.date)} to {day_in_words(new.date) if other else 'now'}"
    detail = f"{summary_of(differences)} · after commit {old.id[:7]}, up to {new.id[:7]}"
    return Account(title, detail, told, "" if told else "The knowledge is the same at both points.")


def _told(history: History, events: Iterable[Event]) -> list[Told]:
    known = history.commit_index().known
    return [Told(event.difference, event, _owner(known, event.difference.path), True) for event in events]


def _owner(known: Snapshot, path: str) -> str:
    agent = known.owner(path)
    return agent.name if agent else ""


def _has(text: str, words: list[str]) -> bool:
    return not words or all(word in text.casefold() for word in words)
