"""Applies changes to files. Each result is read back, and refused unless only the intended entries changed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from studio.errors import StudioError
from studio.knowledge.change import Change, Conflict, TargetGone
from studio.knowledge.document import LINK, MAX_DOCUMENT_BYTES, File, Files, Source
from studio.knowledge.entry import Split
from studio.knowledge.entry_diff import diff
from studio.knowledge.splicing import splice
from studio.text.encoding import ENCODINGS, decode, usual_line_end, with_lf


def apply(changes: Sequence[Change], source: Source) -> Files:
    """The files that the changes alter, with None for a deleted one. Raises the first `Conflict`."""
    files, conflicts = _Application(source).apply(changes)
    if conflicts:
        raise conflicts[0]
    return files


def attempt(changes: Sequence[Change], source: Source) -> tuple[Files, list[Conflict]]:
    """Applies the changes that fit, and says why the others do not."""
    found: list[Conflict] = []
    while True:
        files, conflicts = _Application(source).apply(changes)
        if not conflicts:
            return files, found
        found += conflicts
        failed = {id(conflict.change) for conflict in conflicts}
        changes = [change for change in changes if id(change) not in failed]


class _Application:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.files: Files = {}
        self.conflicts: dict[int, Conflict] = {}

    def apply(self, changes: Sequence[Change]) -> tuple[Files, list[Conflict]]:
        self._on_files([change for change in changes if change.action in ("create", "replace")])
        by_document: dict[tuple[str, Split | None], list[Change]] = defaultdict(list)
        for change in changes:
            for path in () if change.on_file else change.paths:
                by_document[path, change.split if path == change.path else None].append(change)
        for (path, split), steps in _merged(by_document, changes).items():
            self._on_spans(path, split, steps)
        self._on_files([change for change in changes if change.action in ("rename", "delete")])
        altered = {path: file for path, file in self.files.items() if file != self.source.file(path)}
        return altered, list(self.conflicts.values())

    def _current(self, path: str) -> File | None:
        return self.files[path] if path in self.files else self.source.file(path)

    def _fail(self, change: Change, error: StudioError) -> None:
        current = (error.entry or error.current) if isinstance(error, Conflict) else None
        kind = TargetGone if isinstance(error, TargetGone) else Conflict
        self.conflicts.setdefault(id(change), kind(change, error.message, current))

    def _on_spans(self, path: str, split: Split | None, changes: list[Change]) -> None:
        scaffolds = [File(c.scaffold.encode()) for c in changes if c.scaffold is not None and c.destination == path]
        try:
            file = self._current(path) or next(iter(scaffolds), None)
            if file is None:
                raise TargetGone(changes[0], f"{path} is no longer there.")
            if file.mode == LINK:
                raise StudioError(f"{path} is a link.")
            document = self.source.parse(path, file.data, split).readable()
        except StudioError as error:
            for change in changes:
                self._fail(change, error)
            return
        result, failures = splice(document, changes)
        self.files[path] = File(result.data, file.mode)
        for change, failure in failures:
            self._fail(change, failure)

    def _on_files(self, changes: list[Change]) -> None:
        for change in changes:
            try:
                self.files |= self._on_file(change, self._current(change.path))
            except StudioError as error:
                self._fail(change, error)

    def _on_file(self, change: Change, current: File | None) -> Files:
        path = change.path
        if current is None:
            if change.action in ("replace", "rename"):
                raise TargetGone(change, f"{path} is no longer there.")
            return {path: _within_limit(path, change.file_after()) if change.action == "create" else None}
        if change.action == "rename":
            if self._current(change.destination):
                raise StudioError(f"{change.destination} exists already.")
            return {path: None, change.destination: _within_limit(path, current)}
        text = decode(current.data)[0]
        if change.action == "create":
            if with_lf(text) != with_lf(change.after or ""):
                raise Conflict(change, f"{path} exists already, with other text.", text)
            return {}
        if with_lf(text) != with_lf(change.before or ""):
            return {path: self._merge(change, current, text)}
        if change.action == "delete":
            return {path: None}
        if text != change.before:  # This copy has other line ends, as a work tree has under autocrlf.
            change = replace(change, after=with_lf(change.after or "").replace("\n", usual_line_end(text)))
        return {path: _within_limit(path, change.file_after(current.mode))}

    def _merge(self, change: Change, current: File, text: str) -> File:
        """A replacement for a file that has moved on still lands if the two touched different entries."""
        if change.action == "replace" and current.mode != LINK:
            base = self.source.parse(change.path, ENCODINGS[change.encoding].encode(change.before or ""))
            steps = diff(base, self.source.parse(change.path, change.file_after().data))
            now = self.source.parse(change.path, current.data, steps[0].split if steps else None)
            if not now.problem and not any(step.on_file for step in steps):
                result, failures = splice(now, steps)
                if not failures:
                    return File(result.data, current.mode)
        raise Conflict(change, f"{change.path} was changed since the change was written.", text)


def _within_limit(path: str, file: File) -> File:
    if len(file.data) > MAX_DOCUMENT_BYTES:
        raise StudioError(f"{path} would be larger than the limit of 8 MB.")
    return file


def _merged(
    by_document: dict[tuple[str, Split | None], list[Change]], changes: Sequence[Change]
) -> dict[tuple[str, Split | None], list[Change]]:
    """Lets an entry that arrives from another file take its turn among that file's own changes."""
    order = {id(change): at for at, change in enumerate(changes)}
    for path, split in list(by_document):
        if split and (arrivals := by_document.pop((path, None), None)):
            by_document[path, split] = sorted(by_document[path, split] + arrivals, key=lambda c: order[id(c)])
    return by_document
