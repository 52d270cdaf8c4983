"""Text that a model reads and a person does not see."""

from collections import defaultdict
from collections.abc import Iterator

from studio.checks.finding import Evidence, Finding
from studio.checks.hidden import Hidden, find_hidden, without_hidden
from studio.checks.rule import Rule
from studio.checks.scope import CheckedDocument, Scope
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import DocumentInfo
from studio.wording import listed


class HiddenText(Rule):
    name = "hidden-text"
    label = "Hidden text"
    why = "The agent reads text that nobody sees on the rendered page, so it can carry instructions past review."
    order = 1

    def in_document(self, scope: Scope, subject: CheckedDocument) -> Iterator[Finding]:
        if not subject.in_use:
            return
        found: dict[Entry | DocumentInfo, list[Hidden]] = defaultdict(list)
        is_json = subject.document.split == "json"
        if is_json:  # Its escapes hide the characters from a scan of the file.
            found |= {entry: hidden for entry in subject.entries if (hidden := find_hidden(entry.text))}
        else:
            for each in find_hidden(subject.document.text):
                found[subject.place_of(each.start)].append(each)
        for place, hidden in found.items():
            descriptions = list(dict.fromkeys(each.description for each in hidden))
            yield self.finding(
                "warning" if any(each.is_alarming for each in hidden) else "hint",
                subject.agent,
                place,
                describe(descriptions),
                basis=repr(descriptions),
                weight=1.0 if any(each.kind == "characters" for each in hidden) else 0.7,
                line=0 if is_json else subject.document.text.count("\n", 0, hidden[0].start) + 1,
                evidence=[Evidence("Hidden", "\n".join(descriptions[:20]))] if len(descriptions) > 2 else [],
                fixes=scope.rewording("Remove the hidden text", subject, place, without_hidden),
            )


def describe(descriptions: list[str]) -> str:
    return f"This holds {listed(descriptions, 1)}."


RULE = HiddenText()
