"""Text that the agent is never given."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from studio.checks.finding import Evidence, Finding, Fix, Severity, brief
from studio.checks.rule import Rule
from studio.checks.scope import CheckedDocument, Scope
from studio.knowledge.change import file_change, move_entry
from studio.knowledge.document import File
from studio.knowledge.entry import Entry, digest_of
from studio.knowledge.loading import Loading
from studio.knowledge.paths import folder_of, in_words, name_of
from studio.text.front_matter import front_matter

_HOLDS_LESSONS = re.compile("lesson|learn", re.I)


class NeverLoaded(Rule):
    name = "never-loaded"
    label = "What is loaded"
    why = "A lesson that the agent is not given teaches it nothing."
    order = 31

    def in_document(self, scope: Scope, subject: CheckedDocument) -> Iterator[Finding]:
        if not subject.in_use and not subject.info.twin_of:
            return
        silent = _silent_failures(scope, subject)
        yield from (self._silent(scope, subject, loading) for loading in silent)
        said = {loading.misses(len(subject.document.text)) for loading in silent}
        by_reason: dict[str, list[Entry]] = defaultdict(list)
        for entry in subject.entries:
            # Outside a twin, a lone field is a label or a version rather than a lesson.
            is_label = entry.kind == "field" and not subject.info.twin_of and len(entry.text) < 40
            if not is_label and (reason := scope.snapshot.never_loaded(entry)) and reason not in said:
                by_reason[reason].append(entry)
        for reason, entries in by_reason.items():
            loaded = [entry for entry in subject.document.entries if not scope.snapshot.never_loaded(entry)]
            cut_off = bool(loaded) and subject.document.split != "json"
            is_assumed = scope.snapshot.is_assumed(entries[0])
            is_observed = not is_assumed and subject.agent.id in scope.snapshot.real_prompts
            count = f" That {'would leave' if is_assumed else 'leaves'} out {len(entries):,} entries."
            yield self.finding(
                "warning" if cut_off or subject.info.twin_of or is_observed else "hint",
                subject.agent,
                entries[0],
                reason if len(entries) == 1 else reason + count,
                basis=digest_of("\0".join(entry.text for entry in entries)),
                weight=0.85 if cut_off or _HOLDS_LESSONS.search(entries[0].group) else 0.2,
                evidence=[Evidence("Left out", "\n".join(brief(e.title) for e in entries[:5]))] if entries[1:] else [],
                fixes=_move(scope, subject, entries, loaded, reason),
            )

    def _silent(self, scope: Scope, subject: CheckedDocument, loading: Loading) -> Finding:
        agent, document = subject.agent, subject.document
        if loading.when == "never" or not loading.cut:
            severity: Severity = "warning" if loading.alarm == "warning" else "hint"
            fixes = _import(scope, document.path, loading.hidden_by)
            return self.finding(severity, agent, subject.info, loading.why, weight=0.8, fixes=fixes)
        lost = [entry for entry in document.entries if entry.end > loading.cut.offset]
        return self.finding(
            "warning",
            agent,
            lost[0] if lost else subject.info,
            loading.cut.why + (f" That leaves out {len(lost):,} entries." if lost[1:] else ""),
            basis=digest_of("\0".join(entry.text for entry in lost)),
            weight=0.85,
            line=document.text.count("\n", 0, loading.cut.offset + 1) + 1,
            evidence=[Evidence("Left out", "\n".join(brief(entry.title) for entry in lost[:5]))] if lost[1:] else [],
        )


def _silent_failures(scope: Scope, subject: CheckedDocument) -> list[Loading]:
    """What some tool skips or cuts short without a word, even if another reads it all."""
    snapshot, path = scope.snapshot, subject.info.path
    by_tools = snapshot.contexts.loadings(path) if subject.info.role != "reference" else []
    loadings = dict.fromkeys([snapshot.loading(path), *by_tools])
    return [loading for loading in loadings if loading.alarm or loading.cut]


def _import(scope: Scope, path: str, importer: str) -> tuple[Fix, ...]:
    file = scope.snapshot.file(importer)
    if not file or (document := scope.snapshot.document(importer)).problem:
        return ()
    header = front_matter(document.text)
    line = "@" + posixpath.relpath(path, folder_of(importer) or ".").replace(" ", "\\ ")
    imported = File(document.retyped(f"{header}{line}\n\n{document.text[len(header) :]}"), file.mode)
    return scope.fix(f"Import it in {name_of(importer)}", file_change(importer, file, imported))


def _move(
    scope: Scope, subject: CheckedDocument, entries: list[Entry], loaded: list[Entry], why: str
) -> tuple[Fix, ...]:
    lists = [entry.group for entry in loaded if entry.kind == "item"]
    if not lists or not _HOLDS_LESSONS.search(entries[0].group) or any(e.kind != "item" or e.literal for e in entries):
        return ()
    document = subject.document
    moves = [move_entry(document, entry, document, group=lists[-1], reasoning=why) for entry in entries]
    return scope.fix(f"Move to “{in_words(lists[-1])}”", *moves)


RULE = NeverLoaded()
