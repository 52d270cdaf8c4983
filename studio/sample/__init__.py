"""Builds the sample workspace: a real repository, made from the history recorded in resources/sample/."""

import shutil
import stat
import tomllib
from collections.abc import Iterator
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from studio.assets import resource_text
from studio.errors import StudioError
from studio.knowledge.change import Change, file_change
from studio.knowledge.document import File
from studio.repository.setting_up import import_repository
from studio.review import Inbox
from studio.review.intake import change_from_update
from studio.sample.dates import RECORDED_ON, redated, redated_story
from studio.sample.reviews import FICTION, record_review
from studio.sample.story import MAIN, Table, replay
from studio.user_files import with_home
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal
from studio.workspace.stored import now


def write_sample(folder: Path, today: date = RECORDED_ON) -> Path:
    """Fill a new or empty folder with the sample, whose history ends just before `today`. Returns its absolute path."""
    folder = with_home(folder).resolve()
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise StudioError(f"{folder} already holds something. Choose a new or empty folder for the sample.")
        created = [path for path in (folder, *folder.parents) if not path.exists()]
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _build(folder, today - RECORDED_ON)
        except BaseException:
            _clear(folder, created)
            raise
    except OSError as error:
        raise StudioError(f"Could not write the sample to {folder}: {error.strerror or error}.") from error
    return folder


def _build(folder: Path, later_by: timedelta) -> None:
    import_repository(folder, b"".join(_import_stream(later_by)))
    with closing(Workspace(folder)) as workspace:
        _file_proposals(workspace, later_by)


def _file_proposals(workspace: Workspace, later_by: timedelta) -> None:
    inbox, snapshot = Inbox(workspace), workspace.snapshot()
    for fields in tomllib.loads(redated(resource_text("sample/proposals.toml"), later_by))["proposal"]:
        changes = tuple(_change(snapshot, update) for update in fields.pop("update"))
        created = now() - timedelta(minutes=fields.pop("minutes_old"))
        inbox.file(Proposal(**fields, created=created, model=FICTION, changes=changes), snapshot)


def _change(snapshot: Snapshot, update: Table) -> Change:
    if "action" in update:
        return change_from_update(snapshot, update)
    old = snapshot.read(update["file"]) or b""
    new = old.replace(update["old"].encode(), update["new"].encode())
    return file_change(update["file"], File(old), File(new), reasoning=update["reasoning"])


def _import_stream(later_by: timedelta) -> Iterator[bytes]:
    begun = {MAIN}
    for commit in redated_story(replay(), later_by):
        previous, tree = commit.steps[0].before, commit.steps[-1].after
        message, records = record_review(commit)
        who = f"{commit.identity} {int(commit.date.timestamp())} +0000"
        yield f"commit refs/heads/{commit.branch}\ncommitter {who}\n".encode() + _data(message.encode())
        if commit.branch not in begun:
            begun.add(commit.branch)
            yield f"from refs/heads/{MAIN}\n".encode()
        for path in sorted(previous.keys() - tree.keys()):
            yield f"D {path}\n".encode()
        for path, file in {**tree, **records}.items():
            if file != previous.get(path):
                yield f"M {file.mode} inline {path}\n".encode() + _data(file.data)


def _data(data: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(data), data)


def _clear(folder: Path, created: list[Path]) -> None:
    """Put things back as they were. The folder itself stays if it was there before: a shell may be standing in it."""
    if folder.is_dir():
        for path in folder.rglob("*"):
            if path.is_file() and not path.is_symlink():
                path.chmod(stat.S_IREAD | stat.S_IWRITE)  # Windows will not delete git's read-only objects.
        for path in folder.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
    for path in created:
        if path.is_dir():
            path.rmdir()
