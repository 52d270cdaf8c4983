"""Which "still true" marks answer a finding."""

from collections import defaultdict
from dataclasses import replace

from studio.checks.finding import Finding
from studio.knowledge.entry import digest_of
from studio.text.encoding import with_lf
from studio.workspace import Snapshot
from studio.workspace.marks import Mark, all_marks, marks_in


class Silencing:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._by_key: dict[str, list[Mark]] = defaultdict(list)
        marks = [mark for mark in all_marks(snapshot) if mark.kind == "still_true"]
        for mark in marks:
            for key in (mark.evidence, *mark.more_evidence):
                self._by_key[key].append(mark)
        self._marked = {(mark.rule, snapshot.locate(mark.path)) for mark in marks}

    def marks(self, finding: Finding) -> list[Mark]:
        if (finding.rule, finding.path) not in self._marked:
            return self._by_key.get(finding.key, [])
        return self._by_key.get(finding.key) or self._from_another_split(finding)

    def _from_another_split(self, finding: Finding) -> list[Mark]:
        """The marked text is unchanged, but was one entry when it was marked, in a file that was its own agent."""
        document, locator = self._snapshot.document(finding.path), finding.locator
        entry = document.find(locator) if locator else None
        agents = (finding.agent, finding.path)
        if not locator or not entry:
            return self._by_key.get(replace(finding, agent=finding.path).key, [])
        return [
            mark
            for mark in marks_in(self._snapshot, finding.path).get(entry, [])
            if (entry.text in mark.text or mark.text in entry.text) and mark.text in with_lf(document.text)
            for as_marked in [replace(finding, locator=replace(locator, digest=digest_of(mark.text)))]
            if any(replace(as_marked, agent=agent).key == mark.evidence for agent in agents)
        ]
