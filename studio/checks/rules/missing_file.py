"""Related files and link targets that are gone, with the new path where git shows a rename."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from urllib.parse import unquote

from studio.checks.citations import fixed_start
from studio.checks.finding import Evidence, Finding
from studio.checks.rule import Rule
from studio.checks.scope import CheckedDocument, Scope
from studio.errors import StudioError
from studio.history.renames import moved_folder, moved_to
from studio.knowledge.change import edit_entry
from studio.knowledge.entry import Entry
from studio.knowledge.lesson import Lesson, blank_code, expand_braces, mentioned_paths, nested_related, without_related
from studio.repository.log import Commit
from studio.wording import day_and_year, listed

_LINK = re.compile(r"(?<!\w)!?\[[^\[\]\n]*+\]\(\s*(?:<([^<>\n]+)>|([^()\s]+))(?:\s+\"[^\"\n]*\")?\s*\)")
_NOT_A_FILE = re.compile(r"^(?:[a-z][a-z0-9+.-]+:|//|www\.|~|[a-z]:[/\\])|[<>$]|\{\{|\.\.\.|path/to/|[NX]{3}", re.I)


@dataclass(frozen=True)
class _Gone:
    written: str  # As the entry spells it.
    path: str  # Differs for one choice of a brace group, or a link with escapes.
    commit: Commit | None = None
    now: str = ""

    @property
    def sentence(self) -> str:
        if self.now:
            return f"{self.path} is now {self.now}."
        if self.commit:
            return f"{self.path} was deleted on {day_and_year(self.commit.date)}."
        return f"{self.path} does not exist."


class MissingFile(Rule):
    name = "missing-file"
    label = "Missing files"
    why = "The lesson sends the agent to a file that is not there."
    order = 10

    def in_document(self, scope: Scope, subject: CheckedDocument) -> Iterator[Finding]:
        for entry, lesson in subject.lessons:
            absent = [pair for pair in _cited(lesson) if not scope.files.find(pair[1], entry.path)]
            gone = [fate for written, path in absent if (fate := _fate(scope, entry, written, path))]
            if gone:
                yield self._finding(scope, subject, entry, gone)

    def _finding(self, scope: Scope, subject: CheckedDocument, entry: Entry, gone: list[_Gone]) -> Finding:
        paths = [each.path for each in gone]
        message = " ".join(each.sentence for each in gone) if len(gone) <= 2 else f"{listed(paths)} are gone."
        guesses = [
            replace(each, now=like) for each in gone if not each.now and (like := scope.files.most_like(each.path))
        ]
        texts = {"Use the new path": _repointed(entry.text, gone)}
        if texts["Use the new path"] == entry.text:
            texts["Use the similar file"] = _repointed(entry.text, guesses)
            texts["Drop the reference"] = reduce(without_related, paths, entry.text)
        fixes = [
            scope.fix(label, edit_entry(subject.document, entry, text, reasoning=message))[0]
            for label, text in texts.items()
            if text != entry.text
        ]
        commits = {each.commit.line: "Moved in" if each.now else "Deleted in" for each in gone if each.commit}
        evidence = [Evidence(label, line) for line, label in commits.items()]
        return self.finding(
            "warning",
            subject.agent,
            entry,
            message,
            basis=repr(paths),
            weight=0.8 if any(each.commit and not each.now for each in gone) else 0.6,
            evidence=[*evidence, *(Evidence("A similar file", each.now) for each in guesses)],
            fixes=tuple(fixes),
        )


def _repointed(text: str, gone: list[_Gone]) -> str:
    for each in gone:
        if each.now and (spelling := _respelled(each)):
            text = re.sub(rf"(?<![\w/.-]){re.escape(each.written)}(?![\w/-])", spelling.replace("\\", "/"), text)
    return text


def _cited(lesson: Lesson) -> list[tuple[str, str]]:
    lines = [lesson.related, *nested_related(lesson.body)]
    cited = [(written, path) for line in lines for written in mentioned_paths(line) for path in expand_braces(written)]
    for link in _LINK.finditer(blank_code(lesson.body)) if "](" in lesson.body else ():
        written = re.split(r"[#?]|:\d", link[1] or link[2])[0]
        # "/login" is a route on a site, and "[x](url)" an example.
        if "." in posixpath.basename(written) or ("/" in written and not written.startswith("/")):
            cited.append((written, unquote(written)))
    return list(dict.fromkeys(cited))


def _fate(scope: Scope, entry: Entry, written: str, path: str) -> _Gone | None:
    """None where absence from the workspace's files proves nothing."""
    folder = posixpath.dirname(entry.path)
    beside = posixpath.normpath(posixpath.join(folder, path))
    if beside.startswith("..") or _NOT_A_FILE.search(path):
        return None
    from_top = posixpath.normpath(path).lstrip("/")
    former = scope.former_files.matching(from_top) or scope.former_files.matching(beside)
    if _is_untracked(scope, [from_top, beside], is_folder=path.endswith("/")):
        return None
    if not scope.past or not (former or (former := scope.former_files.find(path, entry.path))):
        looks_like_code = "/" not in path and not re.search(r"\.\w{1,4}$", path)
        outside = path.startswith("/") and not scope.files.matching(from_top.partition("/")[0])
        return None if looks_like_code or outside else _Gone(written, path)
    last = min((scope.past.touches[each][0] for each in former), key=lambda touch: touch.commit.age)
    if last.new:  # Deleted or moved, but not yet committed.
        same = [other for other in scope.snapshot.status if scope.snapshot.listing.get(other, ("", ""))[1] == last.new]
        commit, moved = None, same[0] if len(same) == 1 else ""
    else:
        arrival = moved_to(scope.past, last.path)
        commit, moved = last.commit, arrival.path if arrival else ""
    if moved and last.path == beside != from_top:
        now = posixpath.relpath(moved, folder)
    else:
        old_folder, new_folder = moved_folder(last.path, moved)
        now = moved if len(former) == 1 and last.path.endswith(from_top) else path.replace(old_folder, new_folder, 1)
    return _Gone(written, path, commit, now if moved and scope.files.find(now, entry.path) else "")


def _is_untracked(scope: Scope, paths: list[str], *, is_folder: bool) -> bool:
    """Ignored, in a submodule, or in the part of the repository that is outside the workspace."""
    workspace = scope.workspace
    if workspace is None:
        return False
    inside = [path for path in paths if not path.startswith("..")]
    for path in inside:
        try:
            if fixed_start(path) == path and scope.disk.location(path).exists():
                return True
        except (StudioError, OSError):
            return True
    if not workspace.is_repository or not inside:
        return False
    repository = workspace.repository
    if repository.prefix and repository.objects.read(f"HEAD:{inside[0]}", 0):
        return True
    return scope.is_ignored(inside[0] + "/" * is_folder)


def _respelled(gone: _Gone) -> str:
    if gone.written == gone.path:
        return gone.now
    if unquote(gone.written) == gone.path:
        return gone.now.replace(" ", "%20")
    old_folder, new_folder = moved_folder(gone.path, gone.now)
    return new_folder + gone.written.removeprefix(old_folder) if gone.written.startswith(old_folder) else ""


RULE = MissingFile()
