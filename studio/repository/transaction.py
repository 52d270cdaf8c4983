"""Lands files in a commit, the index and the work tree together, or not at all.

`git commit` on a temporary index is not used: it can revert a concurrent commit, conclude a merge in progress, and
commit whatever a formatting hook leaves behind.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from studio.errors import StudioError
from studio.knowledge.document import File
from studio.knowledge.sources import Files
from studio.repository.disk import READ_LIMIT
from studio.repository.git import GitError
from studio.repository.journal import Bookkeeper, Journal, pack
from studio.repository.refs import move_ref
from studio.repository.repository import Repository

_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")


@dataclass
class Plan:
    """With an empty `commit`, only the index, the work tree and the private files change."""

    commit: Files = field(default_factory=dict)
    index: Files = field(default_factory=dict)
    work: dict[str, tuple[File | None, File | None]] = field(default_factory=dict)  # As it was read, and new.
    private: dict[Path, bytes | None] = field(default_factory=dict)
    message: str = ""
    flagged: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # As `Index` has them.


class BranchMoved(StudioError):
    def __init__(self) -> None:
        super().__init__("The branch moved while this was being committed. Nothing was changed; try again.")


class HookRewrote(StudioError):
    """`files` holds the hook's version of each file that it altered."""

    def __init__(self, files: Files, output: str) -> None:
        names = ", ".join(sorted(files)[:5]) or "files outside this workspace"
        super().__init__(f"A commit hook changed {names}, so nothing was committed.", output)
        self.files = files


@contextmanager
def transaction(repository: Repository) -> Iterator["Transaction"]:
    """Holds both locks while the caller reads what is there, plans, and calls `land`."""
    books = Bookkeeper(repository)
    try:
        with repository.lock():
            books.recover()
            repository.read_config()
            if operation := repository.operation_under_way():
                raise StudioError(f"A {operation} is under way in this repository. Finish or abort it, then try again.")
            try:
                books.lock_index()
                yield Transaction(repository, books)
            finally:
                books.unlock_index()
                if not books.journal_file.exists():
                    books.clear()
    except OSError as error:
        raise StudioError(f"The change could not be written: {error.strerror}.", str(error)) from error


def run_post_commit(repository: Repository, commit: str | None) -> None:
    """Call it with the locks released: the hook may well run git, or the studio."""
    if commit and _has_hook(repository, "post-commit"):
        repository.git.attempt("hook", "run", "--ignore-missing", "post-commit", live=True, cwd=repository.top)


def _has_hook(repository: Repository, name: str) -> bool:
    folder = os.path.expanduser(repository.config.get("core.hookspath", "")) or repository.common_dir / "hooks"
    return any(key.startswith("hook.") for key in repository.config) or os.access(
        repository.top / folder / name, os.X_OK
    )


class Transaction:
    def __init__(self, repository: Repository, books: Bookkeeper) -> None:
        self.repository = repository
        self.branch = repository.branch()
        self.head = repository.commit_id()
        self.blob_ids: dict[bytes, str] = {}
        self._books = books
        self._git = repository.git
        self._index = books.scratch / "index.commit"
        self._on_index: dict[str, Any] = {"env": {"GIT_INDEX_FILE": str(self._index)}, "cwd": repository.top}

    def land(self, plan: Plan) -> str | None:
        books, prefix = self._books, self.repository.prefix
        self._refuse_what_cannot_be_kept(plan)
        self._store_blobs([file.data for file in (*plan.commit.values(), *plan.index.values()) if file])
        common = self.repository.common_dir
        journal = Journal(
            work={prefix + path: [pack(old), pack(new)] for path, (old, new) in plan.work.items()},
            records={p.relative_to(common).as_posix(): pack(File(d) if d else None) for p, d in plan.private.items()},
            index_rows=self._rows(plan.index),
            index_flags=self._flags(plan),
            ref=self.branch or "HEAD",
        )
        books.prepare_index(journal)
        hooks = [name for name in _HOOKS if plan.commit and _has_hook(self.repository, name)]
        tree = self._build_tree(plan, own_index=bool(hooks)) if plan.commit else ""
        if tree and not hooks:
            journal.commit = self._commit_object(tree, plan.message)
        journal.index_ready = not tree
        self._carry_out(journal, plan, tree, hooks)
        return journal.commit or None

    def fast_forward(
        self, commit: str, work: dict[str, tuple[File | None, File | None]], index_rows: str, reflog: str
    ) -> None:
        """Moves to a commit that exists already. `work` has been through git's filters, and no hook is run."""
        packed = {self.repository.prefix + path: [pack(old), pack(new)] for path, (old, new) in work.items()}
        journal = Journal(packed, index_rows=index_rows, ref=self.branch or "HEAD", commit=commit)
        self._books.prepare_index(journal)
        self._carry_out(journal, Plan(work=work, message=reflog), "", [])

    def _carry_out(self, journal: Journal, plan: Plan, tree: str, hooks: list[str]) -> None:
        books = self._books
        books.save(journal)
        in_hooks = False
        try:
            self._write_work_tree(plan)
            if hooks:
                in_hooks = True
                message = self._run_hooks(hooks, plan, tree)
                in_hooks = False
                journal.commit = self._commit_object(tree, message)
                books.save(journal)
            if journal.commit:
                self._move_branch(journal.commit, plan.message)
            else:
                books.install_index()
        except BaseException:
            if not books.happened(journal):
                with suppress(OSError):  # On a full disk the journal stays, and the next start takes it back.
                    books.take_back(journal, whatever_is_there=in_hooks)
            raise
        with suppress(OSError):  # It has happened. If tidying up fails, the journal stays and the next start finishes.
            if journal.commit:
                books.install_index()
            books.finish(journal)

    def _refuse_what_cannot_be_kept(self, plan: Plan) -> None:
        for path, (old, _) in plan.work.items():
            self._books.disk.location(self.repository.prefix + path)
            if old and len(old.data) >= READ_LIMIT:
                raise StudioError(f"{path} is larger than the limit of 8 MB.")
        # Blobs are stored and written as they are, so a file that git would encrypt or re-encode must not pass here.
        for path, attribute in self.repository.converted({*plan.index, *plan.work}).items():
            raise StudioError(f"Git converts {path} when storing it ({attribute}). Commit or restore it with git.")

    def _store_blobs(self, contents: list[bytes]) -> None:
        distinct = list(dict.fromkeys(contents))
        for number, data in enumerate(distinct):
            (self._books.scratch / f"blob-{number}").write_bytes(data)
        if distinct:
            names = os.fsencode("".join(f"{self._books.scratch}/blob-{number}\n" for number in range(len(distinct))))
            ids = self._git.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names).split()
            self.blob_ids |= dict(zip(distinct, ids, strict=True))

    def _rows(self, files: Files) -> str:
        nothing = "0" * (64 if self.repository.config.get("extensions.objectformat") == "sha256" else 40)
        return "".join(
            f"{f'{file.mode} {self.blob_ids[file.data]}' if file else f'0 {nothing}'}\t{self.repository.prefix}{path}\0"
            for path, file in sorted(files.items(), key=lambda item: item[1] is not None)
        )

    def _flags(self, plan: Plan) -> dict[str, str]:
        flags: dict[str, str] = {}
        for path, options in plan.flagged.items():
            for option in options if plan.index.get(path) else ():
                flags[option] = f"{flags.get(option, '')}{self.repository.prefix}{path}\0"
        return flags

    def _build_tree(self, plan: Plan, *, own_index: bool) -> str:
        """When nothing else is staged, the next index already is the commit, and a second need not be built."""
        if not own_index and plan.index == plan.commit and self._nothing_is_staged():
            on_next_index = {"GIT_INDEX_FILE": str(self._books.next_index)}
            return self._git.text("write-tree", env=on_next_index, cwd=self.repository.top)
        self._git.run("read-tree", self.head or "--empty", **self._on_index)
        self._books.update_index(self._index, self._rows(plan.commit))
        return self._git.text("write-tree", **self._on_index)

    def _nothing_is_staged(self) -> bool:
        compare = ("diff-index", "--cached", "--quiet", "--ignore-submodules=none", str(self.head), "--")
        return self.head is not None and not self._git.attempt(*compare, cwd=self.repository.top).returncode

    def _write_work_tree(self, plan: Plan) -> None:
        for path, (old, new) in sorted(plan.work.items(), key=lambda item: item[1][1] is not None):
            now = self._books.disk.file(self.repository.prefix + path)
            if (now and now.data) != (old and old.data):
                raise StudioError(f"{path} was changed at this very moment. Nothing was committed; try again.")
            if new != old:
                self._books.disk.write(self.repository.prefix + path, new)

    def _run_hooks(self, hooks: list[str], plan: Plan, tree: str) -> str:
        message_file = self._books.scratch / "COMMIT_EDITMSG"
        message_file.write_bytes(plan.message.encode())
        arguments = {"prepare-commit-msg": [str(message_file), "message"], "commit-msg": [str(message_file)]}
        environment = {"GIT_INDEX_FILE": str(self._index), "GIT_EDITOR": ":"}
        self._git.attempt("update-index", "-q", "--refresh", **self._on_index)  # Hooks compare it with the files.
        for hook in hooks:
            command = ("hook", "run", "--ignore-missing", hook, "--", *arguments.get(hook, []))
            done = self._git.attempt(*command, live=True, env=environment, cwd=self.repository.top)
            output = (done.stdout + done.stderr).decode(errors="replace").strip()
            self._refuse_rewrites(plan, tree, output)
            if done.returncode:
                last_words = f": {output.splitlines()[-1][:200]}" if output else ""
                raise StudioError(f"The {hook} hook refused the commit{last_words}", output)
        message = message_file.read_bytes().decode(errors="replace")
        if not message.strip():
            raise StudioError("A commit hook emptied the message, so nothing was committed.")
        return message

    def _refuse_rewrites(self, plan: Plan, tree: str, output: str) -> None:
        altered: Files = {}
        for path, (_, ours) in plan.work.items():
            theirs = self._books.disk.file(self.repository.prefix + path)
            if (theirs and theirs.data) != (ours and ours.data):
                altered[path] = theirs
        after = self._git.text("write-tree", **self._on_index)
        if after != tree:
            before, now = self.repository.tree(tree), self.repository.tree(after)
            for path in {path for path, _ in before.items() ^ now.items()}:
                found = self.repository.objects.read(now[path].id, READ_LIMIT) if path in now else None
                altered[path] = File(found[1], now[path].mode) if found else None
        if altered or after != tree:
            raise HookRewrote(altered, output)

    def _commit_object(self, tree: str, message: str) -> str:
        options = [*(["-p", self.head] if self.head else []), *(["-S"] * self.repository.flag("commit.gpgsign", False))]
        return self._git.text("commit-tree", tree, *options, stdin=message.encode())

    def _move_branch(self, commit: str, message: str) -> None:
        if self.repository.branch() != self.branch or self.repository.operation_under_way():
            raise BranchMoved
        reflog = "knowledge-studio: " + message.partition("\n")[0]
        try:
            move_ref(self.repository, self.branch or "HEAD", self.head, commit, reflog)
        except GitError as error:
            raise BranchMoved() if self.repository.commit_id() != self.head else error from None
