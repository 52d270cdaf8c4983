"""Code names that an entry quotes, which were in its related files when it was written and no longer are."""

import re
from collections.abc import Iterator

from studio.checks.finding import Evidence, Finding
from studio.checks.rule import Rule
from studio.checks.scope import CheckedDocument, Scope
from studio.history.file_history import FileHistory
from studio.history.renames import moved_to
from studio.knowledge.lesson import Lesson, code_spans
from studio.repository.log import Touch
from studio.text.encoding import decode
from studio.wording import listed

_NAME = re.compile(r"[^\W\d]\w{2,}")
_DISTINCTIVE = re.compile(r"_|[a-z][A-Z]|^[A-Z]{4}")
_PATH = re.compile(r"(?<!\S)[^\s/]*+/[^\s:]*")


class VanishedName(Rule):
    name = "vanished-name"
    label = "Vanished names"
    why = "The lesson names code that has since left its related files, so it may describe how things used to be."
    order = 11

    def in_document(self, scope: Scope, subject: CheckedDocument) -> Iterator[Finding]:
        for entry, lesson in subject.lessons if scope.past else ():
            names = _quoted_names(lesson) if lesson.related else []
            written = scope.written(entry) if names else None
            if not (written and scope.past):
                continue
            files = scope.related_files(entry, lesson)
            changed = [touches for path in files if (touches := scope.past.since(path, written))]
            edited = [path for path in files if path in scope.snapshot.status and path in scope.past.touches]
            if not changed and not edited:
                continue
            blobs = [touches[-1].old for touches in changed] + [scope.past.touches[path][0].new for path in edited]
            then = "\n".join(map(scope.past.text, blobs))
            # A related file that was moved took its names with it, and that is the other rule's finding.
            if any(not scope.files.find(path, entry.path) for path in lesson.paths):
                files += [moved.path for path in lesson.paths if (moved := moved_to(scope.past, path))]
            now = "\n".join(decode(scope.snapshot.read(path) or b"")[0] for path in files)
            gone = [name for name in names if _holds(then, name) and not _holds(now, name)]
            if gone:
                removals = {name: _removal(scope.past, changed, name) for name in gone[:5]}
                where = listed(sorted({touch.path for touch in removals.values() if touch} or set(edited or files)))
                yield self.finding(
                    "warning",
                    subject.agent,
                    entry,
                    f"{listed(gone)} {'is' if len(gone) == 1 else 'are'} no longer in {where}.",
                    basis=repr(gone),
                    weight=0.9,
                    evidence=[Evidence(f"{name} was taken out in", t.commit.line) for name, t in removals.items() if t],
                )


def _quoted_names(lesson: Lesson) -> list[str]:
    """A plain word such as `error` counts only when it is the whole quotation or is called."""
    names = []
    text = f"{lesson.title}\n{lesson.related if '(' in lesson.related else ''}\n{lesson.body}"
    for span in code_spans(text) if "`" in text else ():
        code = _PATH.sub(" ", span)
        names += [
            name for name in _NAME.findall(code) if _DISTINCTIVE.search(name) or name == span or f"{name}(" in code
        ]
    return list(dict.fromkeys(names))


def _holds(text: str, name: str) -> bool:
    return name in text and re.search(rf"(?<!\w){name}(?!\w)", text) is not None


def _removal(past: FileHistory, changed: list[list[Touch]], name: str) -> Touch | None:
    touches = sorted((touch for touches in changed for touch in touches), key=lambda touch: touch.commit.age)
    return next((t for t in touches if _holds(past.text(t.old), name) and not _holds(past.text(t.new), name)), None)


RULE = VanishedName()
