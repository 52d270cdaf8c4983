"""The same lesson in other words. Some such lessons contradict each other, so no fix removes one unread."""

from collections import defaultdict
from collections.abc import Iterator

from studio.checks.finding import Finding, brief
from studio.checks.rule import Rule
from studio.checks.scope import Scope
from studio.checks.similar_groups import grouped
from studio.checks.similar_lessons import Known
from studio.wording import listed


class Similar(Rule):
    name = "similar"
    label = "Similar lessons"
    why = "These may be one lesson in other words. Merged, it costs fewer tokens and cannot disagree with itself."
    order = 22
    compares_lessons = True

    def in_workspace(self, scope: Scope) -> Iterator[Finding]:
        by_agent: dict[str, list[Known]] = defaultdict(list)
        for known in scope.known:
            if not known.in_definition:
                by_agent[known.agent.id].append(known)
        reported = {id(twins.later) for twins in scope.twins if twins.same_agent and not twins.earlier.in_definition}
        for *others, last in (group for lessons in by_agent.values() for group in grouped(lessons)):
            if all(id(known) in reported for known in (*others[1:], last)):
                continue  # As duplicates or conflicts.
            titles = listed([f"“{brief(known.entry.title, 60)}”" for known in others], 2)
            yield self.finding(
                "hint",
                last.agent,
                last.entry,
                f"Says much the same as {titles}.",
                basis=" ".join(sorted(known.entry.locator.digest for known in others)),
                weight=0.5 + 0.05 * len(others),
                evidence=[last.as_evidence("This one"), *(known.as_evidence("Similar") for known in others)],
                related=[known.entry for known in others],
            )


RULE = Similar()
