"""Where pending proposals, verdicts and private rejections are kept."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from studio.errors import StudioError
from studio.history.renames import followed, moves_of, place_of
from studio.knowledge.change import Change
from studio.storage import write_atomically
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import (
    ID_PATTERN,
    MAX_CHANGES,
    MAX_PROPOSAL_BYTES,
    MY_EDITS,
    OUTSIDE,
    SHARED_INBOX,
    Decision,
    Numbers,
    Proposal,
    Verdict,
    Verdicts,
    decisions,
    fingerprint,
    log_record_digest,
)
from studio.workspace.stored import Stored

Kept = TypeVar("Kept", bound=Stored)


def shared_path(proposal_id: str) -> str:
    """Its comments are files in a folder of the same name, without the ending."""
    return f"{SHARED_INBOX}/{proposal_id}.json"


def shared_proposals(head: Snapshot, problems: list[str]) -> dict[str, Proposal]:
    """The team's inbox, less what a committed decision has settled. Nothing that a file claims gives it rights."""
    paths = [p for p in head.listing if p.startswith(SHARED_INBOX + "/") and p.count("/") == 2 and p.endswith(".json")]
    settled = {
        (part.proposal.id, each.change.id)
        for decision in (decisions(head).values() if paths else ())
        for part in decision.proposals
        for each in part.changes
    }
    found = {}
    for path in paths:
        try:
            proposal = Proposal.load(path, head.read(path) or b"")
            ids = [change.id for change in proposal.changes]
            if path != shared_path(proposal.id) or proposal.kind.reuses_id or len(set(ids) - {""}) < len(ids):
                raise StudioError(f"{path} cannot be read: its ids are not usable.")
        except StudioError as error:
            problems.append(error.message)
            continue
        if changes := tuple(change for change in proposal.changes if (proposal.id, change.id) not in settled):
            # A reviewer never sees the bare file that a change would start from, so ours is used.
            changes = tuple(
                c if c.scaffold is None else replace(c, scaffold=head.scaffold(c.destination)) for c in changes
            )
            found[proposal.id] = proposal.model_copy(update={"rights": "shared", "scope": (), "changes": changes})
    return found


class Store:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._folder = workspace.private
        self._own_folders = {OUTSIDE: workspace.local, MY_EDITS: workspace.hand_edits}  # Each work tree has its own.
        self._loaded: dict[Path, tuple[tuple[int, int, int], Stored]] = {}

    def proposal_file(self, proposal_id: str) -> Path:
        return self._file("proposals", proposal_id)

    def rejected_file(self, name: str) -> Path:
        return self._file("rejected", name)

    def review_file(self, review_id: str) -> Path:
        return self._file("reviews", review_id)

    def started_review(self, kind: type[Kept], review_id: str) -> Kept | None:
        return self._load(kind, self.review_file(review_id))

    def started_reviews(self, kind: type[Kept], problems: list[str]) -> list[Kept]:
        return list(self._load_all(kind, "reviews", problems))

    @property
    def numbers_file(self) -> Path:
        return self._file("numbers", OUTSIDE)

    def outside_numbers(self) -> Mapping[str, int]:
        with suppress(StudioError):  # Without them, the edits are counted afresh.
            if kept := self._load(Numbers, self.numbers_file):
                return kept.by_change
        return {}

    def proposal(self, proposal_id: str) -> Proposal | None:
        found = self._load(Proposal, self.proposal_file(proposal_id))
        return found and followed(self._workspace, self._workspace.at(), found)

    def proposals(self, problems: list[str]) -> list[Proposal]:
        head = self._workspace.at()
        return [followed(self._workspace, head, found) for found in self._load_all(Proposal, "proposals", problems)]

    def shared(self, problems: list[str]) -> dict[str, Proposal]:
        head = self._workspace.at()
        return {key: followed(self._workspace, head, found) for key, found in shared_proposals(head, problems).items()}

    def rejected(self, name: str) -> Decision | None:
        return self._load(Decision, self.rejected_file(name))

    def all_rejected(self) -> list[Decision]:
        return list(self._load_all(Decision, "rejected", []))

    def save(self, proposal: Proposal) -> Proposal:
        """A new one is given the branch that it comes from."""
        if not proposal.branch and not self.proposal_file(proposal.id).exists():
            proposal = proposal.model_copy(update={"branch": self._workspace.branch})
        data = proposal.dump()
        if len(proposal.changes) > MAX_CHANGES:
            raise StudioError(f"The proposal has {len(proposal.changes):,} changes, past the limit of {MAX_CHANGES:,}.")
        if len(data) > 4 * MAX_PROPOSAL_BYTES:  # Stored, it also holds each entry's old text.
            raise StudioError("The proposal is larger than the limit of 16 MB.")
        self._load(Proposal, self.proposal_file(proposal.id))  # Raises rather than overwrite one in a newer format.
        self.write({self.proposal_file(proposal.id): data if proposal.changes else None})
        self._workspace.written.add("proposal")
        return proposal

    def write(self, files: Mapping[Path, bytes | None]) -> None:
        try:
            for path, data in files.items():
                if data is None:
                    path.unlink(missing_ok=True)
                else:
                    write_atomically(path, data)
        except OSError as error:
            raise StudioError(f"The inbox could not be saved: {error.strerror}.", str(error)) from error

    def verdicts(self, proposal: Proposal) -> dict[str, Verdict]:
        """Only those given on the text as it is now."""
        kept = self._load(Verdicts, self._file("verdicts", proposal.id))
        given = kept.by_change if kept else {}
        judged = (c for c in proposal.changes if c.id in given)
        standing = {
            c.id: self._standing(given[c.id], c)
            for c in judged
            if log_record_digest(proposal, c) in ("", given[c.id].seen_record)
        }
        return {key: verdict for key, verdict in standing.items() if verdict}

    def _standing(self, verdict: Verdict, change: Change) -> Verdict | None:
        workspace, amended = self._workspace, verdict.amended
        if amended and (moves := moves_of(workspace, workspace.at(), [amended])):
            amended = amended.repathed(moves)
            verdict = verdict.model_copy(update={"amended": amended, "overridden": False})
        if verdict.seen == fingerprint(change):
            return verdict
        if amended and fingerprint(amended) == fingerprint(change):  # Sharing made that wording the proposal's.
            return verdict.model_copy(update={"amended": None})
        former = {
            place_of(workspace, workspace.at(), path): path for path in verdict.seen_in if path not in change.paths
        }
        if former and verdict.seen == fingerprint(change.repathed(former)):
            return verdict.model_copy(update={"overridden": False})  # Other rights may hold in the new place.
        return None

    def all_verdicts(self) -> dict[str, dict[str, Verdict]]:
        """By proposal id, then change id, whether or not the change is still pending."""
        found = {}
        for path in self._files("verdicts"):
            with suppress(StudioError):  # The inbox names one that cannot be read.
                if kept := self._load(Verdicts, path):
                    found[path.stem] = kept.by_change
        return found

    def has_verdicts(self, proposal_id: str) -> bool:
        return self._file("verdicts", proposal_id).exists()

    def set_verdicts(self, proposal_id: str, verdicts: Mapping[str, Verdict | None]) -> None:
        path = self._file("verdicts", proposal_id)
        if not any(verdicts.values()) and not path.exists():
            return
        with self._verdict_lock():
            kept = self._load(Verdicts, path)
            merged = {key: v for key, v in {**(kept.by_change if kept else {}), **verdicts}.items() if v is not None}
            self.write({path: Verdicts(by_change=merged).dump() if merged else None})

    @contextmanager
    def _verdict_lock(self) -> Iterator[None]:
        """Its own lock, so that a slow commit hook does not hold up reviewing."""
        from filelock import FileLock

        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / "verdicts.lock"):
            yield

    def _file(self, kind: str, name: str) -> Path:
        if not re.fullmatch(ID_PATTERN, name):
            raise StudioError(f"There is no pending proposal “{name}”.")
        folder = self._folder if kind == "rejected" else self._own_folders.get(name, self._folder)
        return folder / kind / f"{name}.json"

    def _files(self, kind: str) -> list[Path]:
        """With this work tree's own in place of the main one's. Those two may not exist."""
        folder = self._folder / kind
        files = {file: folder / file for file in (os.listdir(folder) if folder.is_dir() else ())}
        files |= {f"{name}.json": self._file(kind, name) for name in self._own_folders}
        return [path for file, path in sorted(files.items()) if file.endswith(".json")]

    def _load(self, kind: type[Kept], path: Path) -> Kept | None:
        try:
            status = path.stat()
            stamp = (status.st_mtime_ns, status.st_size, status.st_ino)
            known, record = self._loaded.get(path, (None, None))
            if known != stamp or not isinstance(record, kind):
                record = kind.load(str(path), path.read_bytes())
                self._loaded[path] = (stamp, record)
        except FileNotFoundError:
            self._loaded.pop(path, None)
            return None
        return record

    def _load_all(self, kind: type[Kept], name: str, problems: list[str]) -> Iterator[Kept]:
        for path in self._files(name):
            try:
                if record := self._load(kind, path):
                    yield record
            except StudioError as error:
                problems.append(error.message)
