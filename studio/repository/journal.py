"""What a write is about to do, so that the next start can finish it or take it back."""

import base64
import json
import os
import shutil
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.document import File
from studio.repository.disk import Disk
from studio.repository.kept import keep, kept_folder
from studio.repository.refs import await_ref
from studio.repository.repository import Busy, Repository
from studio.storage import FORMAT, PARTIAL_SUFFIX, write_atomically

# Our index.lock holds this text. Git's own holds an index, so the two cannot be confused.
LOCK_TEXT = b"Knowledge Studio is writing. It removes this file itself, after a crash too.\n"
_INDEX_PAUSES = (
    0.02,
    0.05,
    0.1,
    0.2,
    0.4,
)  # On Windows, a reader or a virus scanner blocks a replacement for a moment.
Packed = list[str] | None


def pack(file: File | None) -> Packed:
    return [base64.b64encode(file.data).decode(), file.mode] if file else None


def unpack(packed: Packed) -> File | None:
    return File(base64.b64decode(packed[0]), packed[1]) if packed else None


@dataclass
class Journal:
    """Work-tree paths are relative to the top of the work tree."""

    work: dict[str, list[Packed]] = field(default_factory=dict)  # Old and new.
    records: dict[str, Packed] = field(default_factory=dict)  # From the git directory that all worktrees share.
    private: dict[str, Packed] = field(default_factory=dict)  # As earlier releases named them: from studio/.
    index_rows: str = ""
    index_flags: dict[str, str] = field(default_factory=dict)  # By option, the paths whose flag a new row clears.
    ref: str = ""
    commit: str = ""  # Once the ref holds this, the write has happened.
    index_ready: bool = False  # With no commit, the write has happened once the prepared index is installed.
    format: int = FORMAT


class JournalKeeper:
    """The files under the git directory that a write uses, and the two ways that it can end."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.scratch = repository.git_dir / "studio" / "writing"
        self.journal_file = self.scratch / "journal.json"
        self.next_index = self.scratch / "index.next"
        self.index_lock = repository.git_dir / "index.lock"
        self.index_is_behind = False  # Its lock then stays, since a commit from it would take the change back.
        self._held: list[tuple[Path, str, File | None]] = []
        self.disk = repository.disk(repository.top, {}, whole=True)

    def lock_index(self) -> None:
        self.scratch.mkdir(parents=True, exist_ok=True)
        token = self.scratch / "token"
        token.unlink(missing_ok=True)
        token.write_bytes(LOCK_TEXT)
        try:
            try:
                os.link(token, self.index_lock)  # Appears with its text at once, so a crash cannot leave it unowned.
            except OSError:
                with self.index_lock.open("xb") as lock:
                    lock.write(LOCK_TEXT)
        except FileExistsError:
            raise Busy(
                "Another git program is using this repository: its index.lock exists. Let it finish, or delete "
                f"{self.index_lock} if none is running, then try again."
            ) from None

    def owns_index_lock(self) -> bool:
        try:
            return self.index_lock.read_bytes() == LOCK_TEXT
        except FileNotFoundError:
            return False

    def unlock_index(self) -> None:
        if self.owns_index_lock():
            self.index_lock.unlink()

    def save(self, journal: Journal) -> None:
        write_atomically(self.journal_file, json.dumps(asdict(journal)).encode())

    def prepare_index(self, journal: Journal) -> None:
        self.next_index.with_name("index.next.lock").unlink(missing_ok=True)
        self.next_index.unlink(missing_ok=True)
        with suppress(FileNotFoundError):  # Its time is kept: git compares it with the files' to spot late edits.
            shutil.copy2(self.repository.git_dir / "index", self.next_index)
        self.update_index(self.next_index, journal.index_rows)
        for option, paths in journal.index_flags.items():
            self.update_index(self.next_index, paths, (option, "--stdin"))

    def update_index(self, index: Path, rows: str, how: tuple[str, ...] = ("--index-info",)) -> None:
        options = {"env": {"GIT_INDEX_FILE": str(index)}, "cwd": self.repository.top}
        self.repository.git.run("update-index", "-z", *how, stdin=os.fsencode(rows), **options)

    def install_index(self) -> None:
        for pause in _INDEX_PAUSES:
            with suppress(OSError):
                self.next_index.replace(self.repository.git_dir / "index")
                return
            time.sleep(pause)
        self.next_index.replace(self.repository.git_dir / "index")

    def overwrite(self, path: str, seen: File | None, new: File | None) -> bool:
        """False if the file is no longer as it was `seen`, even at the last moment. It then stays the writer's."""
        if _data(self.disk.file(path)) != _data(seen):
            return False
        if new == seen:
            return True
        hold = self.scratch / f"held-{os.urandom(6).hex()}"
        self.disk.write(path, new, hold)
        if hold.exists() and hold.read_bytes() != _data(seen):
            hold.replace(self.disk.location(path))
            return False
        self._held.append((hold, path, seen))
        return True

    def keep_late_writes(self) -> list[str]:
        """A program that had a file open goes on writing to the one that was replaced. Returns a note for each."""
        notes = []
        while self._held:
            hold, path, seen = self._held.pop()
            if hold.exists() and (late := hold.read_bytes()) != _data(seen):
                keep(self.repository, path, File(late), seen)
                notes.append(
                    f"Another program wrote to {path} as it was being replaced. That text is under "
                    f"“Rejected and discarded”, and in {kept_folder(self.repository)}."
                )
        return notes

    def write_records(self, journal: Journal) -> None:
        for folder, files in ((self.repository.common_dir, journal.records), (self.scratch.parent, journal.private)):
            for path, packed in files.items():
                Disk(folder.resolve()).write(path, unpack(packed))

    def take_back(self, journal: Journal, *, with_rewrites: bool = False) -> None:
        """Removes what the write put in the work tree, and a formatter's version of it. Other edits stay."""
        from studio.knowledge.formatter_edits import same_json, taken_back  # A start needs this only after a crash.

        for path, (packed_old, packed_new) in journal.work.items():
            old, ours = unpack(packed_old), unpack(packed_new)
            while _data(now := self.disk.file(path)) != _data(old):
                back = now if ours or now else old
                if ours and now:
                    back = taken_back(path, old, ours, now, with_rewrites=with_rewrites)
                if _data(now) != _data(ours) and not same_json(now, ours):
                    if old and old != back:  # A hook that was cut short may have put uncommitted text aside.
                        keep(self.repository, path, old, back)
                    if now and back != now:
                        keep(self.repository, path, now, back)
                if self.overwrite(path, now, back):
                    break
            with suppress(StudioError, NotADirectoryError):
                for partial in self.disk.location(path).parent.glob(f".*{PARTIAL_SUFFIX}"):
                    partial.unlink()
        self.keep_late_writes()
        self.journal_file.unlink(missing_ok=True)

    def clear(self) -> None:
        self.journal_file.unlink(missing_ok=True)
        self.unlock_index()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def recover(self) -> None:
        """Ends a write that was interrupted. The studio's lock must be held."""
        if not self.journal_file.exists():
            self.clear()
            return
        journal = self._load()
        if not self.happened(journal):
            self.take_back(journal)
            self.clear()
            return
        if journal.commit and self.repository.commit_id() == journal.commit:
            if not self.owns_index_lock():
                self.lock_index()
            self.prepare_index(journal)
            self.install_index()
        self.write_records(journal)
        self.clear()

    def happened(self, journal: Journal) -> bool:
        if journal.commit:
            await_ref(self.repository, journal.ref)
            return (
                self.repository.git.attempt("merge-base", "--is-ancestor", journal.commit, journal.ref).returncode == 0
            )
        return journal.index_ready and not self.next_index.exists()

    def _load(self) -> Journal:
        try:
            fields = json.loads(self.journal_file.read_bytes())
            if fields["format"] == FORMAT:
                return Journal(**fields)
        except (ValueError, TypeError, KeyError) as error:
            raise StudioError(f"An interrupted write left {self.journal_file}, which cannot be read.") from error
        raise StudioError("A newer Knowledge Studio was interrupted while writing here. Open the workspace with it.")


def recover_if_needed(repository: Repository) -> None:
    keeper = JournalKeeper(repository)
    if keeper.scratch.exists():
        # If the lock is held, that writer is alive. If the disk still refuses, the next write says so.
        with suppress(Busy, OSError), repository.lock(patience=0):
            keeper.recover()


def _data(file: File | None) -> bytes | None:
    return file.data if file else None
