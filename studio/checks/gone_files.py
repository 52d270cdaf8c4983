"""What became of a file that an entry mentions and the workspace does not have."""

import posixpath
from dataclasses import dataclass

from studio.checks.citations import fixed_start, is_glob
from studio.checks.scope import Scope
from studio.checks.tense import claims_today, is_diary
from studio.errors import StudioError
from studio.history.file_history import FileHistory
from studio.history.renames import moved_folder, moved_to
from studio.knowledge.entry import Entry
from studio.knowledge.mentions import NOT_A_FILE, Mention
from studio.knowledge.paths import folder_of, name_of
from studio.repository.log import Commit, Touch


@dataclass(frozen=True)
class Gone:
    mention: Mention
    commit: Commit | None = None
    now: str = ""  # Where git shows that it went, spelled as the mention would be.
    like: str = ""  # Failing that, a guess.


def fate_of(scope: Scope, entry: Entry, mention: Mention) -> Gone | None:
    """None where its absence proves nothing. In prose, only a file that left after the entry named it counts."""
    path = mention.target.removesuffix(".md") + ".md" if mention.kind == "note" else mention.target
    from_top, beside = _readings(path, entry.path)
    if beside.startswith("..") or NOT_A_FILE.search(path) or not (mention.declared or _is_claim(scope, entry, mention)):
        return None
    if mention.kind != "import" and is_diary(entry):
        return None
    past, former = (scope.past, scope.former_files.find(path, entry.path)) if scope.past else (None, [])
    if not former and not mention.declared:
        past, former = _on_its_branch(scope, entry, mention)
        if not former:
            return None
    if is_untracked(scope, [from_top, beside], is_folder=path.endswith("/")):
        return None
    if mention.kind == "import" and (there := scope.files.find(path, entry.path)):
        return Gone(mention, now=_spelled(mention, entry, there[0]))
    if not (past and former):
        looks_like_code = mention.kind == "file" and len(posixpath.splitext(path)[1]) not in range(2, 6)
        outside = path.startswith("/") and not scope.files.matching(from_top.partition("/")[0])
        return None if looks_like_code or outside else Gone(mention, like=_guess(scope, entry, mention, path))
    last = min((past.touches[each][0] for each in former), key=lambda touch: touch.commit.age)
    if not mention.declared:
        is_late = not last.new and not past.named_before(entry.path, mention.written, last)
        if is_late or is_untracked(scope, [last.path], is_folder=False):
            return None
    now = _new_place(scope, past, entry, mention, last, is_one_file=len(former) == 1)
    return Gone(
        mention, None if last.new else last.commit, now, "" if now else _guess(scope, entry, mention, last.path)
    )


def _readings(path: str, document: str) -> tuple[str, str]:
    return posixpath.normpath(path).lstrip("/"), posixpath.normpath(posixpath.join(folder_of(document), path))


def _is_claim(scope: Scope, entry: Entry, mention: Mention) -> bool:
    """Routes, kinds of file such as *.js, and modules named without their ending are no files."""
    path = mention.target
    if not scope.past or (is_glob(path) and (mention.kind == "file" or path.startswith("*"))):
        return False
    if "." not in name_of(path) and (path.startswith("/") or scope.files.find(f"{path}.*", entry.path)):
        return False
    return claims_today(entry, mention.start)


def _on_its_branch(scope: Scope, entry: Entry, mention: Mention) -> tuple[FileHistory | None, list[str]]:
    """A file may have come and gone on the branch that brought the entry."""
    named = scope.past.written(entry.path, mention.written) if scope.past and "." in mention.target else None
    branch = scope.past.branch_of(named) if scope.past and named else None
    touched = branch.touches.items() if branch else ()
    return branch, [
        path for path, touches in touched if f"/{path}".endswith(f"/{mention.target}") and not touches[0].new
    ]


def _new_place(scope: Scope, past: FileHistory, entry: Entry, mention: Mention, last: Touch, is_one_file: bool) -> str:
    if last.new:  # Deleted or moved, but not yet committed.
        same = [other for other in scope.snapshot.status if scope.snapshot.listing.get(other, ("", ""))[1] == last.new]
        moved = same[0] if len(same) == 1 else ""
    else:
        moved = arrival.path if (arrival := moved_to(past, last.path)) else ""
    if moved not in scope.snapshot.listing:
        return ""
    if mention.kind == "note" or (is_one_file and name_of(last.path) == name_of(mention.target)):
        return _spelled(mention, entry, moved, last.path)
    old_folder, new_folder = moved_folder(last.path, moved)
    now = mention.target.replace(old_folder, new_folder, 1)
    return now if scope.files.find(now, entry.path) else ""


def _guess(scope: Scope, entry: Entry, mention: Mention, old: str) -> str:
    """The only file of that name, or one beside it with nearly that name."""
    if is_glob(mention.target) or ("." not in name_of(mention.target.rstrip("/")) and old != mention.target):
        return ""
    namesakes = scope.files.find(name_of(old), entry.path) if "." in name_of(old) else []
    like = namesakes[0] if len(namesakes) == 1 and namesakes[0] != entry.path else scope.files.most_like(old)
    return _spelled(mention, entry, like, old) if like else ""


def _spelled(mention: Mention, entry: Entry, new: str, old: str = "") -> str:
    """A path in the manner of the mention: a note's name, a bare name, from the document, or from the top."""
    from_top, beside = _readings(mention.target, entry.path)
    if mention.kind == "note":
        root = old.removesuffix(mention.target.removesuffix(".md") + ".md")
        return (new.removeprefix(root) if new.startswith(root) else name_of(new)).removesuffix(".md")
    if mention.kind == "import" or mention.target.startswith(("./", "../")) or old == beside != from_top:
        return posixpath.relpath(new, folder_of(entry.path) or ".")
    return name_of(new) if mention.kind == "file" and not mention.declared else new


def is_untracked(scope: Scope, paths: list[str], *, is_folder: bool) -> bool:
    """Ignored, in a submodule, or in the part of the repository that is outside the workspace."""
    workspace = scope.workspace
    if workspace is None:
        return False
    inside = [path for path in paths if not path.startswith("..")]
    for path in inside:
        try:
            is_unlisted = fixed_start(path) == path and path not in scope.snapshot.listing
            if is_unlisted and scope.disk.location(path).exists():
                return True
        except (StudioError, OSError):
            return True
    if not workspace.is_repository or not inside:
        return False
    repository = workspace.repository
    if repository.prefix and repository.objects.read(f"HEAD:{inside[0]}", 0):
        return True
    return scope.is_ignored(inside[0] + "/" * is_folder)
