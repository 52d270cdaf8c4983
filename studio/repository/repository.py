"""What git knows about the folder that a workspace is in."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from studio.errors import StudioError
from studio.repository.disk import Disk
from studio.repository.git import Git, GitError
from studio.repository.objects import Objects
from studio.repository.private_history import private_history_of

if TYPE_CHECKING:
    from filelock import BaseFileLock

_LOCK_PATIENCE = 120
_PROJECT = "studio.project"
_SUBMODULE = "160000"
_MOST_PATHSPECS = 100  # Windows caps a command line at 32,000 characters.
_FLAGS = {"h": ("--assume-unchanged",), "S": ("--skip-worktree",), "s": ("--assume-unchanged", "--skip-worktree")}
_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick or revert",
}


class NotARepository(StudioError):
    pass


def not_a_repository(folder: Path) -> NotARepository:
    return NotARepository(
        f"{folder} is not a git repository. Run “git init” there first, or “knowledge-studio track” to keep its "
        "history outside it."
    )


class IdentityNeeded(StudioError):
    pass


class Busy(StudioError):
    pass


class Blob(NamedTuple):
    mode: str
    id: str  # Empty for a work-tree file that differs from the index.


class Index(dict[str, Blob]):
    """The staged files. `flagged` has, by path, the options of update-index that told git not to watch it."""

    def __init__(self) -> None:
        self.flagged: dict[str, tuple[str, ...]] = {}


class Repository:
    def __init__(self, folder: Path) -> None:
        history = private_history_of(folder)
        self.is_private = history is not None  # A plain folder, whose history the studio keeps.
        self.git = Git(folder, git_dir=history)
        query = ("--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix")
        try:
            top, git_dir, common_dir, self.prefix = os.fsdecode(self.git.run("rev-parse", *query)).split("\n")[:4]
        except GitError as error:
            if "not a git repository" in error.details:
                raise not_a_repository(folder) from None
            raise
        self.top, self.git_dir, self.common_dir = Path(top).resolve(), Path(git_dir), Path(common_dir)
        self.private = self.common_dir / "studio"
        self._records_root = self.git_dir / "records" if self.is_private else None
        self.objects = Objects(self.git)
        self.config: dict[str, str] = {}
        self.read_config()

    def read_config(self) -> None:
        listed = self.git.attempt("config", "-z", "--list", live=True).stdout
        pairs = (record.partition("\n") for record in listed.decode(errors="replace").split("\0")[:-1])
        self.config = {key: value if separator else "true" for key, separator, value in pairs}
        # Even a status runs the clean filter of a file that looks modified.
        filters = {key.rpartition(".")[0] for key in self.config if key.startswith("filter.")}
        settings = [f"{name}.{key}" for name in sorted(filters) for key in ("clean=", "process=", "required=false")]
        self.git.switch_off(settings)

    def disk(self, root: Path, known: Mapping[str, Blob | None], *, whole: bool = False) -> Disk:
        """The files under `root`. Where the file system has no links or executable bit, `known` gives the modes."""
        symlinks, executables = self.flag("core.symlinks", True), self.flag("core.filemode", True)

        def modes(path: str) -> str | None:
            return blob.mode if (blob := known.get(path)) else None

        aside = self._records_root if root == self.top else None
        return Disk(root, symlinks=symlinks, executables=executables, known_mode=modes, whole=whole, records_root=aside)

    def flag(self, key: str, default: bool) -> bool:
        return self.config[key].lower() in ("true", "yes", "on", "1") if key in self.config else default

    def commit_id(self, revision: str = "HEAD") -> str | None:
        found = self.objects.read(f"{revision}^{{commit}}", 0)
        return found[0] if found else None

    def branch(self) -> str | None:
        """The full name of the checked-out branch, which may have no commit yet. None when detached."""
        head = (self.git_dir / "HEAD").read_bytes().decode(errors="surrogateescape").strip()
        if head.endswith("/.invalid"):  # The reftable format keeps only a placeholder in this file.
            return self.git.attempt("symbolic-ref", "-q", "HEAD").stdout.decode().strip() or None
        return head.removeprefix("ref: ") if head.startswith("ref: ") else None

    def branch_of_worktree(self, git_dir: Path) -> str:
        """Its short name, or nothing."""
        asked = self.git.attempt(f"--git-dir={git_dir}", "branch", "--show-current")
        return asked.stdout.decode(errors="replace").strip()

    def tree(self, revision: str, *folders: str) -> dict[str, Blob]:
        rows = (record.partition("\t") for record in self.git.records("ls-tree", "-r", "-z", revision, "--", *folders))
        return {path: Blob(head[:6], head[12:]) for head, _, path in rows if head[:6] != _SUBMODULE}

    def index(self, paths: Iterable[str] = ()) -> Index:
        """The staged files: all of them, or at least those among `paths`, each of which must have one version."""
        wanted = set(paths)
        pathspecs = wanted if len(wanted) <= _MOST_PATHSPECS else ()
        listed, files = self.git.records("ls-files", "-z", "-s", "-v", "--", *pathspecs), Index()
        for head, _, path in (record.partition("\t") for record in listed):
            if path in wanted and not head.endswith(" 0"):
                raise StudioError(f"Git has an unresolved conflict in {path}. Resolve it and run “git add” first.")
            if head[2:8] != _SUBMODULE:
                files[path] = Blob(head[2:8], head[9:-2])
            if head[0] in _FLAGS:
                files.flagged[path] = _FLAGS[head[0]]
        return files

    def refresh_index(self) -> None:
        """Notes the times of files that were just written. Without them, every status reads those files again."""
        self.git.attempt("update-index", "-q", "--refresh", live=True, start_new_session=True)

    def not_downloaded(self, commit: str) -> set[str]:
        """The ids of its objects that a partial clone lacks."""
        listed = self.git.text("rev-list", "--objects", "--no-object-names", "--missing=print", f"{commit}^{{tree}}")
        return {line[1:] for line in listed.split() if line.startswith("?")}

    def differing_paths(self, old: str | None, new: str) -> list[str]:
        """Between two trees or commits, in the whole repository and from its top. None is the empty tree."""
        compare = ("diff-tree", "--no-renames", "--ignore-submodules=none") if old else ("ls-tree",)
        return self.git.records(*compare, "-r", "-z", "--name-only", *filter(None, (old, new)), cwd=self.top)

    def submodules(self, revision: str) -> set[str]:
        rows = (record.partition("\t") for record in self.git.records("ls-tree", "-r", "-d", "-z", revision))
        return {path for head, _, path in rows if head[:6] == _SUBMODULE}

    def status(self) -> dict[str, str]:
        """Git's two status letters for each path that differs between HEAD, the index and the work tree."""
        options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
        records = self.git.records("status", *options, "--", ".")
        found = {record[3 + len(self.prefix) :]: record[:2] for record in records if not record.endswith("/")}
        if aside := self._records_root:  # Git takes the records that are kept out of the folder for deleted.
            found |= {path: f"{letters[0]} " for path, letters in found.items() if (aside / path).exists()}
            return {path: letters for path, letters in found.items() if letters.strip()}
        return found

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those that git ignores. A tracked file is never ignored."""
        listed = "".join(f"./{path}\0" for path in paths).encode(errors="surrogateescape")
        # check-ignore refuses literal pathspecs; the leading ./ keeps a name from being read as magic.
        found = self.git.attempt("--no-literal-pathspecs", "check-ignore", "-z", "--stdin", stdin=listed).stdout
        return {path[2:] for path in found.decode(errors="surrogateescape").split("\0")[:-1]}

    def ignored_folders(self) -> list[str]:
        listed = self.git.records("ls-files", "-z", "--others", "-i", "--exclude-standard", "--directory")
        return [path for path in listed if path.endswith("/")]

    def would_store_as(self, path: str, data: bytes, stored: bytes) -> bool:
        """Whether git's rules for line ends turn `data` at this path into `stored`."""
        converted = self.git.attempt("hash-object", "--stdin", f"--path={path}", stdin=data).stdout
        return converted == self.git.run("hash-object", "--stdin", "--no-filters", stdin=stored)

    def converted(self, paths: Iterable[str]) -> dict[str, str]:
        """Those that git stores in another form, as LFS and git-crypt do, each with the attribute that says so."""
        paths = sorted(paths)
        if not self._may_have_attributes(paths):
            return {}
        listed = "".join(f"{path}\0" for path in paths).encode(errors="surrogateescape")
        found = self.git.records("check-attr", "-z", "--stdin", "working-tree-encoding", "filter", stdin=listed)
        rows = zip(found[::3], found[1::3], found[2::3], strict=True)
        return {path: f"{name}={value}" for path, name, value in rows if value not in ("unspecified", "unset")}

    def _may_have_attributes(self, paths: Iterable[str]) -> bool:
        """Most repositories have none, and looking is much cheaper than asking git."""
        folders = {folder for path in paths for folder in PurePosixPath(self.prefix + path).parents}
        files = [self.common_dir / "info/attributes", *(self.top / folder / ".gitattributes" for folder in folders)]
        configured = any(key.startswith(("filter.", "core.attributesfile")) for key in self.config)
        return bool(folders) and (configured or any(map(os.path.exists, files)))

    def recent_subjects(self, count: int) -> list[tuple[str, bool]]:
        """The first line of each of the latest commits, and whether it has a Reviewed-by trailer."""
        layout = "--format=%s%n%(trailers:key=Reviewed-by)"
        listed = self.git.attempt("log", "-z", "--no-merges", f"-{count}", layout).stdout.decode(errors="replace")
        parts = (record.partition("\n") for record in listed.split("\0")[:-1])
        return [(subject, bool(trailers.strip())) for subject, _, trailers in parts]

    def operation_under_way(self) -> str | None:
        return next((name for marker, name in _UNDER_WAY.items() if (self.git_dir / marker).exists()), None)

    def identity(self) -> tuple[str, str]:
        """The user's name and email. Git's guess from the host name is not accepted."""
        name, email = (
            os.environ.get(f"GIT_AUTHOR_{key.upper()}")
            or self.config.get(f"author.{key}")
            or self.config.get(f"user.{key}")
            for key in ("name", "email")
        )
        if name and (email := email or os.environ.get("EMAIL")):
            return name, email
        raise IdentityNeeded(
            "Your name and email are needed to record who approved this. Set them once with "
            "“git config --global user.name NAME” and “git config --global user.email ADDRESS”."
        )

    def set_identity(self, name: str, email: str) -> None:
        if not name.strip() or "@" not in email:
            raise StudioError("Enter your name and an email address.")
        wanted = " ".join(name.split()), " ".join(email.split())
        for key, value in zip(("user.name", "user.email"), wanted, strict=True):
            # A repository's own value would hide the one for the whole computer.
            is_own = not self.git.attempt("config", "--local", "--get", key).returncode
            self.git.run("config", "--local" if is_own else "--global", "--replace-all", "--", key, value)
        self.read_config()
        if (in_force := self.identity()) != wanted:
            raise StudioError(
                f"Git still uses {in_force[0]} <{in_force[1]}>, which a GIT_AUTHOR variable or another of its "
                "settings gives. “git config --list --show-origin” shows where those are."
            )

    @property
    def project(self) -> Path | None:
        """For a private history: the project whose personal memory this folder is."""
        name = self.config.get(_PROJECT) if self.is_private else None
        return Path(name) if name else None

    def set_project(self, folder: Path) -> None:
        self.git.run("config", "--", _PROJECT, str(folder))
        self.read_config()

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        self.private.mkdir(exist_ok=True)
        return FileLock(self.private / "lock")

    @contextmanager
    def lock(self, patience: float = _LOCK_PATIENCE) -> Iterator[None]:
        """One writer at a time in all worktrees, across threads and processes. A thread may take it again."""
        try:
            self._lock.acquire(timeout=patience)
        except TimeoutError:
            raise Busy("Another Knowledge Studio is still writing to this workspace. Try again shortly.") from None
        try:
            yield
        finally:
            self._lock.release()
