"""Makes this computer's copy of a team's workspace. The folder appears whole, or not at all."""

import os
import re
import shutil
import stat
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from studio.errors import StudioError
from studio.jobs import Control
from studio.repository.setting_up import leave_a_missing_branch
from studio.storage import PARTIAL_SUFFIX
from studio.sync.network import Connection, failure
from studio.sync.sign_in import SignIn, SignInAnswer
from studio.user_files import with_home

_WITH_PASSWORD = re.compile(r"(https?://)([^/:]*):([^/]*)@([^/@]+)(/.*)?", re.I)
_PAGE_OF_A_REPOSITORY = re.compile(r"(https?://[^/]+/[^/]+/.+?)(?:/-)?/(?:tree|blob)/.+", re.I)


def clean_address(typed: str, sign_in: SignIn) -> str:
    """What people paste, as git needs it. A password in it goes to `sign_in`, or git would keep it in a file."""
    address = typed.strip().removeprefix("git clone ").strip()
    if not address or address.startswith("-") or not address.isprintable():
        raise StudioError("Enter the workspace's address, such as https://example.com/team/knowledge.git.")
    if found := _WITH_PASSWORD.fullmatch(address):
        sign_in.remember(found[1] + found[4], SignInAnswer(unquote(found[3]), unquote(found[2])))
        address = found[1] + found[4] + (found[5] or "")
    page = _PAGE_OF_A_REPOSITORY.fullmatch(address)
    return page[1] if page else os.path.expanduser(address)


def folder_name(address: str) -> str:
    with suppress(StudioError):
        path = clean_address(address, SignIn()).rstrip("/\\").removesuffix(".git").rstrip("/\\")
        return re.sub(r'[<>"|?*]', "", unquote(re.split(r"[/\\:]", path)[-1])).replace("/", "-").strip(". ")
    return ""


def clone(address: str, folder: Path, sign_in: SignIn, control: Control) -> Path:
    address, folder = clean_address(address, sign_in), with_home(folder).absolute()
    partial = folder.parent / f".{folder.name}{PARTIAL_SUFFIX}"
    missing = [parent for parent in folder.parents if not parent.exists()]
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise StudioError(f"{folder} exists already. Choose another folder, or open that one.")
        _remove(partial)  # Left by a copy that was killed.
        folder.parent.mkdir(parents=True, exist_ok=True)
        control.progress("Connecting")
        said = Connection(folder.parent, sign_in, control).clone(address, partial)
        if not said.ok:
            raise failure("Downloading", said)
        leave_a_missing_branch(partial)
        control.check()
        if folder.exists():
            folder.rmdir()
        partial.rename(folder)
    except OSError as error:
        raise StudioError(f"{folder} could not be made: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            _remove(partial)
            for parent in missing:
                parent.rmdir()
    return folder


def _remove(folder: Path) -> None:
    if folder.exists():
        for file in folder.rglob("*") if os.name == "nt" else ():
            file.chmod(stat.S_IWRITE)  # Git's objects are read-only, and Windows does not delete those.
        shutil.rmtree(folder)
