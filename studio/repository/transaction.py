"""Lands files in a commit, the index and the work tree together, or not at all.

`git commit` on a temporary index is not used: it can revert a concurrent commit, conclude a merge in progress, and
commit whatever a formatting hook leaves behind.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from studio.errors import StudioError
from studio.knowledge.document import File, Files
from studio.knowledge.formatter_edits import same_json
from studio.repository.disk import READ_LIMIT
from studio.repository.git import GitError
from studio.repository.hooks import (
    BEFORE_COMMIT,
    HookEdits,
    HookRefused,
    HookRewrote,
    has_hook,
    run_before_commit,
)
from studio.repository.journal import Journal, JournalKeeper, Packed, pack
from studio.repository.refs import move_ref
from studio.repository.repository import Blob, Repository
from studio.repository.trees import commit_tree, index_rows, store_blobs, tree_with
from studio.wording import listed


@dataclass
class WritePlan:
    """With an empty `commit`, only the index, the work tree and the private files change."""

    commit: Files = field(default_factory=dict)
    index: Files = field(default_factory=dict)
    work: dict[str, tuple[File | None, File | None]] = field(default_factory=dict)  # As it was read, and new.
    private: dict[Path, bytes | None] = field(default_factory=dict)
    message: str = ""
    flagged: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # As `Index` has them.
    records: set[str] = field(default_factory=set)  # The studio's own JSON, which a formatter may re-space unasked.
    settled: set[str] = field(default_factory=set)  # The person has already decided on a hook's version of these.
    asks_about_hooks: bool = True  # Otherwise what a hook rewrites or generates is just left uncommitted.


class BranchMoved(StudioError):
    def __init__(self) -> None:
        super().__init__("The branch moved while this was being committed. Nothing was changed; try again.")


@contextmanager
def transaction(repository: Repository) -> Iterator["Transaction"]:
    """Holds both locks while the caller reads what is there, plans, and calls `land`."""
    keeper = JournalKeeper(repository)
    try:
        with repository.lock():
            keeper.recover()
            repository.read_config()
            if operation := repository.operation_under_way():
                raise StudioError(f"A {operation} is under way in this repository. Finish or abort it, then try again.")
            try:
                keeper.lock_index()
                yield Transaction(repository, keeper)
            finally:
                if not keeper.journal_file.exists():
                    keeper.clear()
                elif not keeper.index_is_behind:
                    keeper.unlock_index()
    except OSError as error:
        raise StudioError(f"The change could not be written: {error.strerror}.", str(error)) from error


class Transaction:
    def __init__(self, repository: Repository, keeper: JournalKeeper) -> None:
        self.repository = repository
        self.branch = repository.branch()
        self.head = repository.commit_id()
        self.blob_ids: dict[bytes, str] = {}
        self.warnings: list[str] = []
        self._keeper = keeper
        self._git = repository.git
        self._index = keeper.scratch / "index.commit"
        self._on_index: dict[str, Any] = {"env": {"GIT_INDEX_FILE": str(self._index)}, "cwd": repository.top}

    def land(self, plan: WritePlan) -> str | None:
        keeper, prefix = self._keeper, self.repository.prefix
        self._refuse_what_cannot_be_kept(plan)
        self._store_blobs([file.data for file in (*plan.commit.values(), *plan.index.values()) if file])
        journal = Journal(
            work={prefix + path: [pack(old), pack(new)] for path, (old, new) in plan.work.items()},
            records=self._records(plan),
            index_rows=self._rows(plan.index),
            index_flags=self._flags(plan),
            ref=self.branch or "HEAD",
        )
        keeper.prepare_index(journal)
        hooks = [name for name in BEFORE_COMMIT if plan.commit and has_hook(self.repository, name)]
        tree = self._build_tree(plan, own_index=bool(hooks)) if plan.commit else ""
        if tree and not hooks:
            journal.commit = self._commit_object(tree, plan, plan.message, self.head)
        journal.index_ready = not tree
        self._carry_out(journal, plan, tree, hooks)
        return journal.commit or None

    def land_on(self, ref: str, old: str | None, parent: str, plan: WritePlan) -> str:
        """Commits to a branch that no worktree has. With no files to look at, only the message hooks are run."""
        repository, keeper = self.repository, self._keeper
        tree = tree_with(repository, parent, {repository.prefix + path: file for path, file in plan.commit.items()})
        message_file = keeper.scratch / "COMMIT_EDITMSG"
        message_file.write_bytes(plan.message.encode())
        for hook in (name for name in BEFORE_COMMIT if name != "pre-commit" and has_hook(repository, name)):
            self._git.run("read-tree", tree, **self._on_index)
            if (run := run_before_commit(repository, hook, self._index, message_file)).refused:
                raise HookRefused(run)
        commit = self._commit_object(tree, plan, message_file.read_bytes().decode(errors="replace"), parent)
        journal = Journal(records=self._records(plan), ref=ref, commit=commit)
        keeper.save(journal)
        try:
            move_ref(repository, ref, old, commit, "knowledge-studio: " + plan.message.partition("\n")[0])
        except GitError as error:
            keeper.take_back(journal)
            raise BranchMoved() if repository.commit_id(ref) != old else error from None
        with suppress(OSError):  # The journal then stays, and the next start finishes.
            keeper.write_records(journal)
            keeper.clear()
        return commit

    def _records(self, plan: WritePlan) -> dict[str, Packed]:
        common = self.repository.common_dir
        return {
            path.relative_to(common).as_posix(): pack(File(data) if data else None)
            for path, data in plan.private.items()
        }

    def fast_forward(
        self, commit: str, work: dict[str, tuple[File | None, File | None]], rows: str, reflog: str
    ) -> None:
        """Moves to a commit that exists already. `work` has been through git's filters, and no hook is run."""
        packed = {self.repository.prefix + path: [pack(old), pack(new)] for path, (old, new) in work.items()}
        journal = Journal(packed, index_rows=rows, ref=self.branch or "HEAD", commit=commit)
        self._keeper.prepare_index(journal)
        self._carry_out(journal, WritePlan(work=work, message=reflog), "", [])

    def _carry_out(self, journal: Journal, plan: WritePlan, tree: str, hooks: list[str]) -> None:
        keeper = self._keeper
        keeper.save(journal)
        try:
            self._write_work_tree(plan)
            if hooks:
                tree, message = self._run_hooks(hooks, journal, plan, tree)
                journal.commit = self._commit_object(tree, plan, message, self.head)
                keeper.save(journal)
            if journal.commit:
                self._move_branch(journal.commit, plan.message)
            else:
                keeper.install_index()
        except BaseException as error:
            if not keeper.happened(journal):
                with suppress(OSError):  # On a full disk the journal stays, and the next start takes it back.
                    keeper.take_back(journal, with_rewrites=isinstance(error, HookRewrote))
            raise
        self._tidy_up(journal)

    def require_finished(self) -> None:
        """For a write that has no other way to pass on its warnings."""
        if self._keeper.index_is_behind:
            raise StudioError(" ".join(self.warnings))

    def _tidy_up(self, journal: Journal) -> None:
        """The write has happened. Whatever fails now, the journal stays and the next start finishes it."""
        keeper = self._keeper
        try:
            if journal.commit:
                keeper.install_index()
        except OSError as error:
            keeper.index_is_behind = True
            self.warnings.append(
                f"It is committed, but git's index could not be updated: {error.strerror}. Git stays locked, since a "
                "commit now would take the change back. Open the studio again, or run any of its commands, to mend it."
            )
        with suppress(OSError):
            keeper.write_records(journal)
            self.warnings += keeper.keep_late_writes()
            if not keeper.index_is_behind:
                keeper.clear()

    def _refuse_what_cannot_be_kept(self, plan: WritePlan) -> None:
        for path, (old, _) in plan.work.items():
            self._keeper.disk.location(self.repository.prefix + path)
            if old and len(old.data) >= READ_LIMIT:
                raise StudioError(f"{path} is larger than the limit of 8 MB.")
        # Blobs are stored and written as they are, so a file that git would encrypt or re-encode must not pass here.
        for path, attribute in self.repository.converted({*plan.index, *plan.work}).items():
            raise StudioError(f"Git converts {path} when storing it ({attribute}). Commit or restore it with git.")

    def _store_blobs(self, contents: list[bytes]) -> None:
        self.blob_ids |= store_blobs(self.repository, contents, self._keeper.scratch)

    def _rows(self, files: Files) -> str:
        prefix, ids = self.repository.prefix, self.blob_ids
        blobs = {prefix + path: Blob(file.mode, ids[file.data]) if file else None for path, file in files.items()}
        return index_rows(self.repository, blobs)

    def _flags(self, plan: WritePlan) -> dict[str, str]:
        flags: dict[str, str] = {}
        for path, options in plan.flagged.items():
            for option in options if plan.index.get(path) else ():
                flags[option] = f"{flags.get(option, '')}{self.repository.prefix}{path}\0"
        return flags

    def _build_tree(self, plan: WritePlan, *, own_index: bool) -> str:
        """When nothing else is staged, the next index already is the commit, and a second need not be built."""
        if not own_index and plan.index == plan.commit and self._nothing_is_staged():
            on_next_index = {"GIT_INDEX_FILE": str(self._keeper.next_index)}
            return self._git.text("write-tree", env=on_next_index, cwd=self.repository.top)
        self._git.run("read-tree", self.head or "--empty", **self._on_index)
        self._keeper.update_index(self._index, self._rows(plan.commit))
        return self._written_tree()

    def _written_tree(self) -> str:
        return self._git.text("write-tree", **self._on_index)

    def _nothing_is_staged(self) -> bool:
        compare = ("diff-index", "--cached", "--quiet", "--ignore-submodules=none", str(self.head), "--")
        return self.head is not None and not self._git.attempt(*compare, cwd=self.repository.top).returncode

    def _write_work_tree(self, plan: WritePlan) -> None:
        for path, (old, new) in sorted(plan.work.items(), key=lambda item: item[1][1] is not None):
            if not self._keeper.overwrite(self.repository.prefix + path, old, new):
                raise StudioError(f"{path} was changed at this very moment. Nothing was committed; try again.")

    def _run_hooks(self, hooks: list[str], journal: Journal, plan: WritePlan, tree: str) -> tuple[str, str]:
        """Returns the tree and the message to commit."""
        message_file = self._keeper.scratch / "COMMIT_EDITMSG"
        message_file.write_bytes(plan.message.encode())
        written = {path: new for path, (_, new) in plan.work.items()}
        edits = HookEdits(self.repository, self._keeper.disk, self.head, plan.commit, written, self.warnings)
        for hook in hooks:
            for may_repeat in (True, False):  # Some hooks refuse for no other reason than that they formatted a file.
                self._git.attempt("update-index", "-q", "--refresh", **self._on_index)  # Hooks compare it with files.
                run = run_before_commit(self.repository, hook, self._index, message_file)
                theirs = edits.on_disk(run) | edits.staged(run, tree, self._written_tree())
                respaced = {p: theirs.pop(p) for p in plan.records if same_json(theirs.get(p), plan.commit.get(p))}
                reviewed = plan.asks_about_hooks and not plan.commit.keys() <= plan.records
                if reviewed and (changes := edits.to_show(theirs, plan.records | plan.settled)):
                    raise HookRewrote(run, changes)
                if respaced:
                    self._follow_spacing(journal, plan, respaced)
                if respaced or theirs:
                    tree = self._build_tree(plan, own_index=True)
                if not run.refused:
                    break
                if not (respaced and may_repeat):
                    raise HookRefused(run)
        message = message_file.read_bytes().decode(errors="replace")
        if not message.strip():
            raise StudioError("A commit hook emptied the message, so nothing was committed.")
        return tree, message

    def _follow_spacing(self, journal: Journal, plan: WritePlan, respaced: Files) -> None:
        """A formatter that re-spaces the studio's own records would otherwise block every commit for ever."""
        self._store_blobs([file.data for file in respaced.values() if file])
        plan.index |= {path: file for path, file in respaced.items() if plan.index.get(path) == plan.commit[path]}
        plan.commit |= respaced
        journal.index_rows = self._rows(plan.index)
        self._keeper.prepare_index(journal)

    def _commit_object(self, tree: str, plan: WritePlan, message: str, parent: str | None) -> str:
        planned = {self.repository.prefix + path for path in plan.commit}
        if strays := [path for path in self.repository.differing_paths(parent, tree) if path not in planned]:
            raise StudioError(
                f"Git made a commit that would also change {listed(strays)}, so it was dropped. Nothing was changed."
            )
        return commit_tree(self.repository, tree, [parent] if parent else [], message)

    def _move_branch(self, commit: str, message: str) -> None:
        if self.repository.branch() != self.branch or self.repository.operation_under_way():
            raise BranchMoved
        reflog = "knowledge-studio: " + message.partition("\n")[0]
        try:
            move_ref(self.repository, self.branch or "HEAD", self.head, commit, reflog)
        except GitError as error:
            raise BranchMoved() if self.repository.commit_id() != self.head else error from None
