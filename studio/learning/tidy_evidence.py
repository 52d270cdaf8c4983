"""What Tidy shows a model with one batch of lessons: their findings, code, nearest neighbours and design records."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from studio.checks.finding import Finding
from studio.checks.run import check
from studio.checks.similar_groups import near_twins, similar_groups
from studio.jobs import Control
from studio.knowledge.design_records import decision_records_among, principles_among
from studio.knowledge.entry import Entry, Locator
from studio.knowledge.layouts.base import Agent
from studio.learning.budget import Material
from studio.learning.excerpts import Excerpts
from studio.learning.judging import standing_judgements
from studio.learning.quoting import headline
from studio.learning.readable_code import ReadableCode
from studio.learning.task_diff import source_text
from studio.text.ranking import most_relevant
from studio.workspace import Snapshot, Workspace
from studio.workspace.examinations import TRUTH_LABELS

_MOST_RECORDS = 6


class TidyEvidence:
    """`entries` are under their proposal paths, and the checks know them by the paths of their files."""

    def __init__(
        self, workspace: Workspace, snapshot: Snapshot, agent: Agent, entries: Sequence[Entry], control: Control
    ) -> None:
        self._snapshot, self._agent, self._entries = snapshot, agent, entries
        self.readable = ReadableCode(workspace, snapshot)
        self._excerpts = Excerpts(self.readable)
        self._by_locator = {self._on_disk(entry).locator: entry for entry in entries}
        self._judged = standing_judgements(workspace, snapshot, entries)
        self._findings: dict[Entry | None, list[Finding]] = defaultdict(list)
        for finding in check(workspace, snapshot, agents=[agent], control=control).findings:
            if finding.rule != "format":  # A count of sentences only invites rewording for style.
                self._findings[self._known(finding.locator)].append(finding)

    @staticmethod
    def has_records(snapshot: Snapshot) -> bool:
        return bool(principles_among(snapshot.paths) or decision_records_among(snapshot.paths))

    def alike_together(self, entries: Sequence[Entry]) -> list[Entry]:
        """In the order of the files, except that lessons which may be one follow the first of them."""
        groups = [
            [self._known(each.locator) for each in group] for group in similar_groups(self._snapshot, self._agent)
        ]
        group_of, wanted = {entry: group for group in groups for entry in group}, set(entries)
        ordered = (each for entry in entries for each in group_of.get(entry, [entry]))
        return list(dict.fromkeys(entry for entry in ordered if entry and entry in wanted))

    def neighbours(self, batch: Sequence[Entry]) -> list[Entry]:
        """Each lesson's nearest first. The other half of a contradiction is nearly always among them."""
        related = (each.locator for entry in batch for finding in self._findings[entry] for each in finding.related)
        twins = ([twin.locator for twin, _ in near_twins(self._snapshot, self._on_disk(entry))] for entry in batch)
        found = [self._known(locator) for locator in (*related, *chain(*zip_longest(*twins)))]
        # A short lesson has too few words to have twins, and can still contradict another.
        others = [entry for entry in self._entries if entry not in batch]
        texts = [entry.text for entry in others]
        found += [others[at] for entry in batch for at in most_relevant(entry.text, texts)[:1]]
        return list(dict.fromkeys(entry for entry in found if entry and entry not in batch))

    def findings(self, batch: Sequence[Entry]) -> Material:
        lines = [_described(finding) for entry in batch for finding in self._findings[entry]]
        for entry in batch:
            if judgement := self._judged.get(entry):
                verdict = TRUTH_LABELS[judgement.verdict].lower()
                lines.append(
                    f"- A model judged “{headline(entry.title)}”: {verdict}. {headline(judgement.reason, 200)}"
                )
        return Material("What the checks found", "\n".join(lines) or "They found nothing.", essential=True)

    def code(self, batch: Sequence[Entry], room: int) -> list[Material]:
        # A fix for a renamed file holds its new path, which the entry itself does not.
        mended = [
            replace(entry, text=change.after)
            for entry in batch
            for finding in self._findings[entry]
            if finding.rule == "missing-file"
            for fix in finding.fixes[:1]
            for change in fix.changes
            if change.after
        ]
        return self._excerpts.materials([*batch, *mended], room)

    def records(self, subject: str) -> list[Material]:
        """Those that bear most on the subject, each kind in turn."""
        kinds = {"Principle": principles_among, "Decision record": decision_records_among}
        ranked = [self._records(kind, among(self._snapshot.paths), subject) for kind, among in kinds.items()]
        return list(filter(None, chain(*zip_longest(*ranked))))

    def _records(self, kind: str, paths: Sequence[str], subject: str) -> list[Material]:
        texts = [source_text(path, self._snapshot.file(path)) or "" for path in paths]
        ranked = most_relevant(subject, [f"{path} {text}" for path, text in zip(paths, texts, strict=True)])
        return [Material(f"{kind}, which only people change: {paths[at]}", texts[at]) for at in ranked[:_MOST_RECORDS]]

    def _on_disk(self, entry: Entry) -> Entry:
        return replace(entry, path=self._snapshot.locate(entry.path))

    def _known(self, locator: Locator | None) -> Entry | None:
        return self._by_locator.get(locator) if locator else None


def _described(finding: Finding) -> str:
    evidence = "".join(f"\n  {each.label}: {headline(each.text, 240)}" for each in finding.evidence[:2] if each.text)
    return f"- {finding.rule}, in “{finding.title}”: {finding.message}{evidence}"
