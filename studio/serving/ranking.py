"""Ranks the indexed lessons for a task and the files in hand, and says which of them really fit."""

import math
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from studio.knowledge.entry import Entry, digest_of
from studio.knowledge.lesson import expand_braces, mentioned_paths, read_lesson
from studio.text.search_words import search_words

MOST_RANKED = 200
_READ_OF_A_TASK = 4_000  # Characters, from each end. What is pasted between them seldom says what is wanted.
_MOST_LOOKED_UP, _MOST_WORDS, _MOST_FILES = 120, 32, 50
_MOST_POSTINGS = 12_000  # Past this, the commonest words are dropped. They take most of the time and decide little.
_WEIGHTS = "2.0, 1.0, 2.0"  # Title, body and files.
_ENOUGH_SHARE, _ENOUGH_WEIGHT = 0.5, 2.0
_EVERYDAY_TEXT = """
able add added adding ahead already always another anything back bad best better bit change changes clear come commit
continue day days done else even every everything explain fail failed fails find fine first fix get gets give go going
good got great help instead keep know last let lets like little long look looking looks lot made make many maybe mean
need needs never new next nice one plan put really right run say see seems short show simple simply something still stop
take tell test tests thing things think three time times today try two undo use used uses using want way well work works
write wrong
"""
_EVERYDAY = frozenset(_EVERYDAY_TEXT.split())  # They help to rank, and are no sign that a lesson is wanted.


@dataclass(frozen=True)
class Recalled:
    """A committed lesson as an agent is given it. Its fields are public, in JSON and in the API."""

    id: str
    agent: str
    layout: str
    path: str
    field: str
    title: str
    line: int
    text: str
    warnings: tuple[str, ...] = ()

    @property
    def for_an_agent(self) -> str:
        head = f"[Lesson {self.id}, from {self.path}:{self.line}]"
        return "\n".join([head, *(f"Caution: {warning}" for warning in self.warnings), self.text.strip()])


_COLUMNS = "id, agent, layout, path, field, lessons.title, line, text"


def columns_of(entry: Entry, label: str) -> tuple[str, str, str]:
    """What the index holds of a lesson. `label` names its document."""
    from studio.text.words import PATH  # Its patterns are slow to compile, and most calls index nothing.

    cited = {*read_lesson(entry.text).paths, *(PATH.findall(entry.text) if "/" in entry.text else ())}
    files = {_file_word(re.split(r"[:#]|/?[^/]*\*", path)[0]) for each in cited for path in expand_braces(each)}
    body = search_words(f"{label} {entry.group} {entry.text}")
    return " ".join(search_words(entry.title)), " ".join(body), " ".join(sorted(files))


def ranked(
    database: sqlite3.Connection, task: str, files: Sequence[str], agent_id: str | None, *, fitting: bool
) -> Iterator[Recalled]:
    """Best first. With `fitting`, only those that share enough with the task to be worth an agent's attention."""
    if len(task) > 2 * _READ_OF_A_TASK:
        task = f"{task[:_READ_OF_A_TASK]} {task[-_READ_OF_A_TASK:]}"
    files = [*files, *mentioned_paths(task)][:_MOST_FILES]
    names = " ".join(path.rpartition("/")[2].partition(".")[0] for path in files)
    words = list(dict.fromkeys(search_words(f"{names} {task}")))
    if len(words) > _MOST_LOOKED_UP:
        words = words[: _MOST_LOOKED_UP // 2] + words[-_MOST_LOOKED_UP // 2 :]
    places = list(dict.fromkeys(word for path in files for word in _places_of(path)))
    count = "SELECT count(*) FROM words WHERE words MATCH ?"
    spread = {word: database.execute(count, (f'"{word}"',)).fetchone()[0] for word in (*words, *places)}
    if not (query := " OR ".join(f'"{word}"' for word in _rarest(spread))):
        return
    # The plus sign keeps SQLite from running the search anew for each of an agent's lessons.
    own = "AND +rowid IN (SELECT number FROM lessons WHERE agent_id = :agent)" if agent_id else ""
    best = f"SELECT rowid FROM words WHERE words MATCH :query {own} ORDER BY bm25(words, {_WEIGHTS}), rowid LIMIT :most"
    numbers = [row[0] for row in database.execute(best, {"query": query, "agent": agent_id, "most": MOST_RANKED})]
    if fitting:
        cited = {_file_word(path) for path in files}
        numbers = _fitting(database, numbers, {word: spread[word] for word in words if word not in _EVERYDAY}, cited)
    for number in numbers:
        yield from _lessons(database, "number = ?", number)


def lessons_of(database: sqlite3.Connection, agent_id: str) -> Iterator[Recalled]:
    return _lessons(database, "agent_id = ?", agent_id)


def lessons_with_id(database: sqlite3.Connection, lesson: str) -> list[Recalled]:
    """Several, if the same words stand in several places."""
    return list(_lessons(database, "id = ?", lesson))


def _lessons(database: sqlite3.Connection, condition: str, value: object) -> Iterator[Recalled]:
    rows = database.execute(f"SELECT {_COLUMNS} FROM lessons WHERE {condition} ORDER BY number", (value,)).fetchall()
    return (Recalled(*row) for row in rows)


def _rarest(spread: dict[str, int]) -> list[str]:
    chosen: list[str] = []
    postings = 0
    for word in sorted(filter(spread.__getitem__, spread), key=spread.__getitem__)[:_MOST_WORDS]:
        postings += spread[word]
        if chosen and postings > _MOST_POSTINGS:
            break
        chosen.append(word)
    return chosen


def _fitting(database: sqlite3.Connection, numbers: list[int], spread: dict[str, int], cited: set[str]) -> list[int]:
    """Those that cite a file of the task's, or have a good share of its telling words, or many of a long task's.

    A word weighs more the rarer it is, and 1 at most. One that no lesson has counts against them all.
    """
    total = database.execute("SELECT count(*) FROM lessons").fetchone()[0]
    among = f"SELECT rowid FROM words WHERE words MATCH ? AND +rowid IN ({', '.join(map(str, numbers))})"

    def holders(query: str) -> set[int]:
        return {row[0] for row in database.execute(among, (query,))}

    weights = {
        word: math.log(1 + total / max(1, found)) / math.log(1 + max(1, total)) for word, found in spread.items()
    }
    shared: Counter[int] = Counter()
    weighed = dict.fromkeys(numbers, 0.0)
    in_title: set[int] = set()
    for word in filter(spread.__getitem__, spread):
        in_title |= holders(f'title: "{word}"')
        for number in holders(f'"{word}"'):
            shared[number] += 1
            weighed[number] += weights[word]
    citing = {number for word in cited for number in holders(f'"{word}"')}
    whole = sum(weights.values())
    enough = min(_ENOUGH_SHARE * whole, _ENOUGH_WEIGHT + whole / 20)

    def fits(number: int) -> bool:
        if shared[number] < 2:
            return number in in_title and weighed[number] >= enough
        return weighed[number] >= (0.7 * enough if number in in_title else enough)

    return [number for number in numbers if number in citing or fits(number)]


def _places_of(path: str) -> list[str]:
    """A lesson may cite a file by the end of its path, or cite a folder above it."""
    parts = path.strip("/").split("/")[-12:]
    spans = [*(parts[at:] for at in range(len(parts))), *(parts[:at] for at in range(2, len(parts)))]
    return [_file_word("/".join(span)) for span in spans]


def _file_word(path: str) -> str:
    """A path as one word, with a digit at its end so that it is not stemmed."""
    return digest_of(path.removeprefix("./").strip("/").casefold()) + "0"
