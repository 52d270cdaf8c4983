"""Files that an entry mentions and that are gone, with the new path where git shows a rename."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce
from urllib.parse import unquote

from studio.checks.cited import resolve
from studio.checks.finding import Evidence, Finding, Fix
from studio.checks.gone_files import Gone, fate_of
from studio.checks.rule import Rule
from studio.checks.scope import CheckedDocument, Scope
from studio.history.renames import moved_folder
from studio.knowledge.change import edit_entry
from studio.knowledge.entry import Entry
from studio.knowledge.lesson import expand_braces, read_lesson, without_related
from studio.knowledge.mentions import Mention
from studio.knowledge.paths import folder_of
from studio.knowledge.tools import TOOLS
from studio.knowledge.tools.markup import patterns_in
from studio.knowledge.tools.tool_files import beside
from studio.text.front_matter import front_matter
from studio.wording import day_and_year, listed

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_SCOPING_KEYS = ("paths", "globs", "applyTo", "fileMatchPattern")


class MissingFile(Rule):
    name = "missing-file"
    label = "Missing files"
    why = "The lesson sends the agent to a file that is not there."
    order = 10

    def in_document(self, scope: Scope, subject: CheckedDocument) -> Iterator[Finding]:
        patterns = _scoping_patterns(subject)
        yield from self._dead_patterns(scope, subject, patterns)
        scoping = {pattern.target for pattern in patterns}
        for entry, mentions in subject.mentions:
            files = (m for m in mentions if m.kind != "name" and m.target not in scoping)
            absent = [_as_read(scope, subject, m) for m in files if not resolve(scope.files, m, entry.path)]
            absent = [m for m in absent if not resolve(scope.files, m, entry.path)]
            gone = [fate for mention in absent if (fate := fate_of(scope, entry, mention))]
            # A pending change is checked without history. Path by path, what it leaves as it was is not new.
            for group in [gone] if gone and scope.past else [[each] for each in gone]:
                yield self._finding(scope, subject, entry, group)

    def _dead_patterns(self, scope: Scope, subject: CheckedDocument, patterns: list[Mention]) -> Iterator[Finding]:
        """A pattern may be meant for files to come, so only one whose files have left counts."""
        info, text = subject.info, subject.document.text
        alive = {pattern.written for pattern in patterns if scope.files.find(pattern.target, info.path)}
        whole = Entry(info.path, "", "file", info.label, text)
        fates = (fate_of(scope, whole, pattern) for pattern in patterns if pattern.written not in alive)
        for gone in {each.mention.written: each for each in fates if each and (each.commit or each.now)}.values():
            then = f"Its files are now at {gone.now}." if gone.now else "Its files were deleted."
            yield self.finding(
                "warning",
                subject.agent,
                info,
                f"The pattern {gone.mention.written} matches no file, so it never loads this rule. {then}",
                basis=gone.mention.written,
                weight=0.7 if alive else 0.9,
                line=text.count("\n", 0, gone.mention.start) + 1,
                evidence=[Evidence("Moved in" if gone.now else "Deleted in", gone.commit.line)] if gone.commit else [],
                fixes=scope.rewording(
                    "Use the new path", subject, info, partial(_repointed, places=[(gone, gone.now)])
                ),
            )

    def _finding(self, scope: Scope, subject: CheckedDocument, entry: Entry, gone: list[Gone]) -> Finding:
        distinct = {each.mention.target: each for each in gone}
        paths = list(distinct)
        message = " ".join(map(_sentence, distinct.values())) if len(paths) <= 2 else f"{listed(paths)} are gone."
        commits = {each.commit.line: "Moved in" if each.now else "Deleted in" for each in gone if each.commit}
        evidence = [Evidence(label, line) for line, label in commits.items()]
        moves = [_sentence(each) for each in distinct.values() if each.now and len(paths) > 2]
        evidence += [Evidence("Moved", "\n".join(moves))] if moves else []
        # A picture that was never there misleads no agent.
        is_slight = all(not each.commit and each.mention.target.lower().endswith(_PICTURES) for each in gone)
        return self.finding(
            "hint" if is_slight else "warning",
            subject.agent,
            entry,
            message,
            basis=repr(paths),
            weight=0.8 if any(each.commit and not each.now for each in gone) else 0.6,
            line=subject.line_of(entry, gone[0].mention.start),
            evidence=[*evidence, *(Evidence("A similar file", each.like) for each in distinct.values() if each.like)],
            fixes=_fixes(scope, subject, entry, gone, message),
        )


def _scoping_patterns(subject: CheckedDocument) -> list[Mention]:
    """The globs in a rule's front matter that say for which files it loads."""
    header = front_matter(subject.document.text) if subject.in_use else ""
    written = [each for key in _SCOPING_KEYS if key in header for each in patterns_in(header, key)]
    return [
        Mention("path", target, each, place.start(), declared=True)
        for each in written
        if not each.startswith("!") and (place := re.search(rf"(?<![\w/*.]){re.escape(each)}(?![\w/*.])", header))
        for target in expand_braces(each)
    ]


def _as_read(scope: Scope, subject: CheckedDocument, mention: Mention) -> Mention:
    """Where no tool follows it, @path is a path like any other."""
    if mention.kind != "import":
        return mention
    path, text = subject.info.path, subject.document.text
    tools = (TOOLS[each.tool] for each in scope.snapshot.contexts.loadings(path) if each.when in ("always", "matching"))
    is_followed = any(beside(path, mention.target) in tool.imports(path, text) for tool in tools)
    return mention if is_followed else replace(mention, kind="path", declared=False)


def _sentence(gone: Gone) -> str:
    mention = gone.mention
    what = {"import": f"The import @{mention.target}", "note": f"The note {mention.target}"}.get(mention.kind)
    what = what or mention.target
    if mention.kind == "import" and gone.now and not gone.commit:
        return f"{what} loads nothing, since it is read from this file's folder. From there, it is {gone.now}."
    if gone.now:
        return f"{what} is now {gone.now}."
    return f"{what} was deleted on {day_and_year(gone.commit.date)}." if gone.commit else f"{what} does not exist."


def _fixes(scope: Scope, subject: CheckedDocument, entry: Entry, gone: list[Gone], why: str) -> tuple[Fix, ...]:
    # A brace group is rewritten as a whole, which would lead away from those of its files that stayed.
    absent = {each.mention.target for each in gone}
    movable = [each for each in gone if absent.issuperset(_files_of(each.mention))]
    texts = {"Use the new path": _repointed(entry.text, [(each, each.now) for each in movable])}
    if texts["Use the new path"] == entry.text:
        texts["Use the similar file"] = _repointed(entry.text, [(each, each.like) for each in movable])
        dropped = reduce(without_related, (each.mention.target for each in gone), entry.text)
        # An entry that is left without related files draws a finding of its own.
        folders = [(each, _surviving_folder(scope, each.mention.target)) for each in gone[:1]]
        if dropped != entry.text and not read_lesson(dropped).related and folders[0][1]:
            rest = (each.mention.target for each in gone[1:])
            texts["Point to its folder"] = reduce(without_related, rest, _repointed(entry.text, folders))
        else:
            texts["Drop the reference"] = dropped
    return tuple(
        scope.fix(label, edit_entry(subject.document, entry, text, reasoning=why))[0]
        for label, text in texts.items()
        if text != entry.text
    )


def _files_of(mention: Mention) -> list[str]:
    return list(expand_braces(unquote(mention.written))) if "{" in mention.written else [mention.target]


def _surviving_folder(scope: Scope, path: str) -> str:
    while (path := folder_of(path.rstrip("/"))) and not scope.files.matching(path):
        pass
    return path and f"{path}/"


def _repointed(text: str, places: list[tuple[Gone, str]]) -> str:
    """Only where each was mentioned, so that a sentence about the old name keeps it."""
    spellings = {
        gone.mention.start: (gone.mention, new) for gone, now in places if now and (new := _respelled(gone, now))
    }
    for start, (mention, spelling) in sorted(spellings.items(), reverse=True):
        rest = text[mention.end :]
        text = text[:start] + spelling + (re.sub(r"^:[^`\s]*", "", rest) if spelling.endswith("/") else rest)
    return text


def _respelled(gone: Gone, now: str) -> str:
    written, path = gone.mention.written, gone.mention.target
    if written == path or gone.mention.kind == "note":
        return now
    if unquote(written) == path:
        return now.replace(" ", "%20")
    old_folder, new_folder = moved_folder(path, now)
    return new_folder + written.removeprefix(old_folder) if written.startswith(old_folder) else ""


RULE = MissingFile()
