"""The history of a plain folder, kept in the studio's data folder so that nothing is added to the folder itself."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from studio.repository.git import Git
from studio.user_files import data_folder

# The user's own git settings are meant for projects. Here they would run hooks, convert files or hide them.
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.excludesFile": os.devnull,
    "core.fsmonitor": "false",
    "core.autocrlf": "false",
    "commit.gpgsign": "false",
}
_ATTRIBUTES = "* -text -filter -ident -working-tree-encoding\n"
_STUDIO = {f"GIT_{role}_NAME": "Knowledge Studio" for role in ("AUTHOR", "COMMITTER")}
_STUDIO |= {f"GIT_{role}_EMAIL": "" for role in ("AUTHOR", "COMMITTER")}


def history_folder(folder: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(os.path.normcase(folder))).hexdigest()[:16]
    return data_folder() / "histories" / f"{folder.name[:40]}-{digest}"


def private_history_of(folder: Path) -> Path | None:
    """A folder that has since become a repository uses its own."""
    history = history_folder(folder)
    return history.resolve() if history.is_dir() and not os.path.lexists(folder / ".git") else None


def start_private_history(folder: Path, paths: Iterable[str], ignored: Iterable[str]) -> None:
    """It starts from `paths` as they are now, and appears whole or not at all."""
    history = history_folder(folder)
    history.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=history.parent, prefix="."))  # Only its owner can read it.
    try:
        git = Git(folder, git_dir=scratch)
        git.run("init", "--quiet", "--initial-branch=main", "--template=")
        for key, value in _SETTINGS.items():
            git.run("config", key, value)
        (scratch / "info").mkdir()
        (scratch / "info/attributes").write_text(_ATTRIBUTES, "utf-8", newline="\n")
        (scratch / "info/exclude").write_text("".join(f"{name}/\n" for name in sorted(ignored)), "utf-8", newline="\n")
        git.run("update-index", "--add", "-z", "--stdin", stdin=os.fsencode("".join(f"{path}\0" for path in paths)))
        commit = git.text("commit-tree", git.text("write-tree"), "-m", "Start from the folder as it was", env=_STUDIO)
        git.run("update-ref", "HEAD", commit, env=_STUDIO)
        scratch.rename(history)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
