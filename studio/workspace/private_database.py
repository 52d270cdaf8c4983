"""A SQLite file among the private records, for what many agents read and write at once."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
TROUBLE = (sqlite3.Error, OSError)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def use_database(path: Path | None, schema: str, work: Callable[[sqlite3.Connection], T], patience: float) -> T:
    """A damaged file is set aside and begun again. Without a path, it is in memory. Raises `TROUBLE`."""

    def attempt() -> T:
        with closing(sqlite3.connect(path or ":memory:", timeout=patience, isolation_level=None)) as database:
            if not database.execute("PRAGMA user_version").fetchone()[0]:
                database.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = 1; COMMIT")
            return work(database)

    if path is None:
        return attempt()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        return attempt()
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGED:
            raise
        with suppress(FileNotFoundError):  # Another agent met the damage first.
            path.replace(path.with_suffix(".damaged"))
        return attempt()


@contextmanager
def writing(database: sqlite3.Connection) -> Iterator[None]:
    """One transaction. It takes the lock at once, because SQLite does not wait for a reader that turns writer."""
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield
