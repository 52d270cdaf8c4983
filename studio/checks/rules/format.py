"""Documents that do not parse, bad front matter, invalid skills, and lessons that break their file's habits."""

import re
from collections.abc import Iterator
from dataclasses import replace

from studio.checks.finding import Evidence, Finding, Fix, Severity, brief
from studio.checks.rule import Rule
from studio.checks.scope import CheckedDocument, Scope
from studio.checks.skills import skill_faults
from studio.knowledge.change import edit_entry
from studio.knowledge.config import CONFIG_PATH, covers
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import DocumentInfo
from studio.knowledge.layouts.specialist import SIGNPOST
from studio.knowledge.lesson import Lesson, blank_code, read_lesson, rewrite_lesson
from studio.knowledge.log_format import is_full_log
from studio.knowledge.paths import folder_of, join, name_of
from studio.knowledge.tools import TOOLS
from studio.text.front_matter import Fault, read_front_matter
from studio.wording import day_and_year
from studio.workspace import Snapshot
from studio.workspace.marks import MARKS, unreadable_marks

MOST_SENTENCES = 4
_UNCLEAR_DATE = "The date “{}” cannot be read with certainty. Write it as YYYY-MM-DD."
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!\.\.)[.!?](?=[\"')*]*(?:\s|$))|[。！？]")
_LIST_NUMBER = re.compile(r"^\s*\d+\. ", re.M)


class Format(Rule):
    name = "format"
    label = "Format"
    why = "Tools skip a file that they cannot read, and a lesson without a date or files cannot be checked later."
    order = 35

    def in_document(self, scope: Scope, subject: CheckedDocument) -> Iterator[Finding]:
        document, agent, info = subject.document, subject.agent, subject.info
        if info.access == "log" and is_full_log(document.data):
            return  # The budget rule speaks of it.
        if problem := document.problem:
            message = f"This file cannot be read: {problem.cause} (line {problem.line})."
            yield self.finding("error", agent, info, message, line=problem.line, weight=0.9)
            return
        if not subject.in_use:
            return
        if document.encoding.guessed:
            message = f"This file is not UTF-8. It is read as {document.encoding.name}, which is a guess."
            yield self.finding("hint", agent, info, message, weight=0.5)
        if document.split != "json":
            yield from self._front_matter(scope, subject)
            yield from self._lessons(scope, subject)

    def in_workspace(self, scope: Scope) -> Iterator[Finding]:
        if problem := scope.snapshot.config.problem:
            yield self.finding("error", None, DocumentInfo(CONFIG_PATH, "Configuration"), problem, weight=0.9)
        for problem in _unopened(scope.snapshot):
            yield self.finding("warning", None, DocumentInfo(CONFIG_PATH, "Configuration"), problem, weight=0.8)
        for problem in unreadable_marks(scope.snapshot):
            yield self.finding("warning", None, DocumentInfo(MARKS, "Marks"), problem)

    def _front_matter(self, scope: Scope, subject: CheckedDocument) -> Iterator[Finding]:
        path = subject.info.path
        header = read_front_matter(subject.document.text)
        is_skill = name_of(path).lower() == "skill.md"
        invalid = skill_faults(header, name_of(folder_of(path))) if is_skill else []
        is_yaml_wanted = header.is_yaml or not subject.agent.tool or TOOLS[subject.agent.tool].reads_yaml
        faults = [*header.faults, *invalid] if is_yaml_wanted else []
        is_taken = faults and _is_taken(scope.snapshot, path)
        for fault in faults:
            is_refused = is_skill and not is_taken and (fault in invalid or not header.is_yaml)
            severity: Severity = "error" if is_refused else "warning"
            line = subject.document.text.split("\n")[fault.line - 1].rstrip("\r")
            yield self.finding(
                severity,
                subject.agent,
                subject.info,
                fault.message,
                basis=fault.message + line,
                line=fault.line,
                weight=0.7,
                evidence=[Evidence(f"Line {fault.line}", brief(line, 200))] if fault.line > 1 else [],
                fixes=_mend(scope, subject, fault, line),
            )

    def _lessons(self, scope: Scope, subject: CheckedDocument) -> Iterator[Finding]:
        if subject.info.access == "people" or subject.document.split not in ("h2", "h3", "sections"):
            return
        everyone = [entry for entry in subject.document.entries if entry.kind == "section"]
        lessons = [(entry, lesson) for entry, lesson in subject.lessons if entry.kind == "section"]
        if len(subject.entries) == len(subject.document.entries):
            all_lessons = [lesson for _, lesson in lessons]
        else:
            all_lessons = [read_lesson(entry.text) for entry in everyone]
        dated = 3 * sum(bool(lesson.added) for lesson in all_lessons) >= len(everyone)
        cites = 3 * sum(bool(lesson.related) for lesson in all_lessons) >= len(everyone)
        for entry, lesson in lessons:
            if entry.title == SIGNPOST:
                continue
            if (lesson.added or dated) and not lesson.added_on:
                yield self._date(scope, subject, entry, lesson)
            if lesson.updated and not lesson.updated_on:
                message = _UNCLEAR_DATE.format(brief(lesson.updated, 40))
                yield self.finding("hint", subject.agent, entry, message, weight=0.3)
            if cites and not lesson.related:
                message = "Unlike other entries here, it names no related files."
                yield self.finding("hint", subject.agent, entry, message, weight=0.25)
            if (dated or cites or subject.info.split == "h2") and (count := _sentences(lesson.body)) > MOST_SENTENCES:
                message = f"It has {count} sentences; a lesson should need no more than {MOST_SENTENCES}."
                yield self.finding("hint", subject.agent, entry, message, weight=0.3 * (1 - MOST_SENTENCES / count))

    def _date(self, scope: Scope, subject: CheckedDocument, entry: Entry, lesson: Lesson) -> Finding:
        message = "Unlike other entries here, it has no Added date."
        if lesson.added:
            message = _UNCLEAR_DATE.format(brief(lesson.added, 40))
        found = self.finding("warning" if lesson.added else "hint", subject.agent, entry, message, weight=0.3)
        first = scope.past.written(entry.path, entry.text.partition("\n")[0]) if scope.past else None
        if not first:
            return found
        text = rewrite_lesson(entry.text, replace(lesson, added=first.date.date().isoformat()))
        change = edit_entry(
            subject.document, entry, text, reasoning=f"The history shows it was added on {day_and_year(first.date)}."
        )
        evidence = (Evidence("First committed in", first.line),)
        return replace(found, evidence=evidence, fixes=scope.fix(f"Date it {day_and_year(first.date)}", change))


def _is_taken(snapshot: Snapshot, skill: str) -> bool:
    """Whether a tool loads the skill as it is. Only the others are held to the specification."""
    plugin = join(folder_of(folder_of(folder_of(skill))), ".claude-plugin")
    in_plugin = any(f"{plugin}/{name}.json" in snapshot.listing for name in ("plugin", "marketplace"))
    return in_plugin or any(each.when != "never" for each in snapshot.contexts.loadings(skill))


def _unopened(snapshot: Snapshot) -> Iterator[str]:
    """Why each `include` that brings in nothing does not."""
    for pattern in snapshot.config.include:
        if any(covers((pattern,), path) for path in snapshot.catalogue.documents):
            continue
        found = [path for path in snapshot.paths if covers((pattern,), path)]
        if not found:
            cause = "there is no such file, or git ignores it"
        elif all(covers(snapshot.config.exclude, path) for path in found):
            cause = "“exclude” leaves it out"
        elif all(map(snapshot.is_link, found)):
            cause = "it is a link, which is not followed"
        else:
            cause = "only Markdown, a tool's rules and .txt files that are asked for by name can be included"
        yield f"“include” names {pattern}, which opens nothing: {cause}."


def _mend(scope: Scope, subject: CheckedDocument, fault: Fault, line: str) -> tuple[Fix, ...]:
    if not fault.mended:
        return ()
    return scope.rewording("Mend the line", subject, subject.info, lambda text: text.replace(line, fault.mended, 1))


def _sentences(body: str) -> int:
    if body.isascii() and sum(map(body.rstrip(".!?").count, ".!?")) < MOST_SENTENCES:
        return 0
    prose = _LIST_NUMBER.sub("", blank_code(body))
    return sum(bool(part.strip("\"')* \n")) for part in _SENTENCE_END.split(prose))


RULE = Format()
