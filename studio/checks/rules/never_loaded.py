"""Text that the agent is never given."""

import re
from collections import defaultdict
from collections.abc import Iterator

from studio.checks.finding import Evidence, Finding, Fix, brief
from studio.checks.rule import Rule
from studio.checks.scope import CheckedDocument, Scope
from studio.knowledge.change import move_entry
from studio.knowledge.entry import Entry, digest_of
from studio.knowledge.paths import in_words

_HOLDS_LESSONS = re.compile("lesson|learn", re.I)


class NeverLoaded(Rule):
    name = "never-loaded"
    label = "What is loaded"
    why = "A lesson that the agent is not given teaches it nothing."
    order = 31

    def in_document(self, scope: Scope, subject: CheckedDocument) -> Iterator[Finding]:
        if not subject.in_use and not subject.info.twin_of:
            return
        by_reason: dict[str, list[Entry]] = defaultdict(list)
        for entry in subject.entries:
            # Outside a twin, a lone field is a label or a version rather than a lesson.
            is_label = entry.kind == "field" and not subject.info.twin_of and len(entry.text) < 40
            if not is_label and (reason := scope.snapshot.never_loaded(entry)):
                by_reason[reason].append(entry)
        for reason, entries in by_reason.items():
            loaded = [entry for entry in subject.document.entries if not scope.snapshot.never_loaded(entry)]
            cut_off = bool(loaded) and subject.document.split != "json"
            yield self.finding(
                "warning" if cut_off or subject.info.twin_of else "hint",
                subject.agent,
                entries[0],
                reason if len(entries) == 1 else f"{reason} That leaves out {len(entries):,} entries.",
                basis=digest_of("\0".join(entry.text for entry in entries)),
                weight=0.85 if cut_off or _HOLDS_LESSONS.search(entries[0].group) else 0.2,
                evidence=[Evidence("Left out", "\n".join(brief(e.title) for e in entries[:5]))] if entries[1:] else [],
                fixes=_move(scope, subject, entries, loaded, reason),
            )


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
