"""The code that a model may be shown. Every excerpt, look-up and citation goes through here."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache

from studio.errors import StudioError
from studio.learning.task_diff import is_code, source_text
from studio.repository.disk import check_path
from studio.repository.log import Commit, read_log
from studio.repository.searching import files_with
from studio.workspace import Snapshot, Workspace

_LONGEST_LINE = 240
_LINES_ASTRAY = 2  # Models miscount a little.
_SHORTEST_QUOTE = 6  # Characters besides spaces. A brace or a keyword stands near any line.
_MOST_COMMITS = 10
# One answer for all, so that a model cannot even learn which ignored files exist.
_CLOSED = "There is no such file among those that you may read."


class ReadableCode:
    """Nothing ignored, linked, encrypted or outside, no agent's knowledge, and no recognised secret."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self.workspace, self.snapshot = workspace, snapshot
        self.lines = lru_cache(maxsize=256)(self._lines)

    def allows(self, path: str) -> bool:
        return path in self.snapshot.listing and not self.snapshot.is_link(path) and is_code(path, self.snapshot)

    @cached_property
    def paths(self) -> list[str]:
        return list(filter(self.allows, self.snapshot.paths))

    def under(self, folder: str) -> list[str]:
        """A file stands for itself, and an empty name for the whole workspace."""
        return [path for path in self.paths if not folder or f"{path}/".startswith(f"{folder}/")]

    def names_in(self, folder: str) -> list[str]:
        """A folder's name ends in a slash."""
        start = len(folder) + bool(folder)
        return list(dict.fromkeys("".join(path[start:].partition("/")[:2]) for path in self.under(folder)))

    def _lines(self, path: str) -> list[str]:
        if not self.allows(path):
            raise StudioError(_CLOSED)
        if self.workspace.is_repository and self.workspace.repository.converted([path]):
            raise StudioError("Git stores that file in another form, so it is not shown.")
        if (text := source_text(path, self.snapshot.file(path), keep_lines=True)) is None:
            raise StudioError("That file is generated, too large or not text.")
        return text.removesuffix("\n").split("\n")

    def lines_if_any(self, path: str) -> list[str]:
        try:
            return self.lines(path)
        except StudioError:
            return []

    def numbered(self, path: str, numbers: Iterable[int]) -> str:
        """With a mark where lines are skipped."""
        lines, shown, last = self.lines(path), [], 0
        for number in numbers:
            line = lines[number - 1].rstrip()
            shown += ["…"] if last and number > last + 1 else []
            shown.append(f"{number}| {line[:_LONGEST_LINE]}{'…' * (len(line) > _LONGEST_LINE)}")
            last = number
        return "\n".join(shown)

    def search(self, text: str, folder: str) -> Iterator[tuple[str, list[int]]]:
        """Code before tests and prose. Git only narrows the files, or a search could spell out a secret."""
        paths = self.under(folder)
        if self.workspace.is_repository:
            paths = list(files_with(self.workspace.repository, text).intersection(paths))
        for path in sorted(paths, key=lambda path: (path.endswith(".md"), "test" in path.lower(), path)):
            if found := [at for at, line in enumerate(self.lines_if_any(path), 1) if text.lower() in line.lower()]:
                yield path, found

    def log(self, path: str) -> list[Commit]:
        """Of one file, which may be gone. A folder's log would tell of the knowledge in it."""
        commits: Iterable[Commit] = ()
        may_be_gone = path not in self.snapshot.listing and is_code(path, self.snapshot)
        if self.snapshot.revision and (self.allows(path) or may_be_gone):
            with suppress(StudioError):
                repository = self.workspace.repository
                if not repository.ignored([check_path(path)]):
                    commits = read_log(repository, f"-n{_MOST_COMMITS}", self.snapshot.revision, path=path).values()
        if not (own := [commit for commit in commits if path in commit.touches]):
            raise StudioError("No file that you may read has a history under that path.")
        return own

    def line_of(self, quote: str, path: str, near: int) -> int:
        """Where `quote` starts, if that is at or just beside the line `near`. Otherwise 0. Spacing does not count."""
        wanted, lines = "".join(quote.split()), self.lines_if_any(path)
        if len(wanted) < _SHORTEST_QUOTE:
            return 0
        for number in sorted(range(near - _LINES_ASTRAY, near + _LINES_ASTRAY + 1), key=lambda at: abs(at - near)):
            if 1 <= number <= len(lines):
                first, *rest = ("".join(line.split()) for line in lines[number - 1 : number + quote.count("\n") + 4])
                if 0 <= "".join([first, *rest]).find(wanted) < len(first):
                    return number
        return 0


def as_listed(path: str) -> str:
    """A path as a model wrote it, in the spelling of the snapshot's list."""
    path = path.strip(" `").replace("\\", "/").removeprefix("./")
    return "" if path == "." else path.removesuffix("/") or path
