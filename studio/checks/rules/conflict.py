"""Near twins that differ by a negation or a number, and two tools' copies of a file that have drifted apart."""

from collections import Counter
from collections.abc import Iterator

from studio.checks.finding import Evidence, Finding, brief
from studio.checks.rule import Rule
from studio.checks.rules.duplicate import is_in_a_manual
from studio.checks.scope import Scope
from studio.checks.similar_lessons import Twins, closest
from studio.checks.tool_copies import Copies
from studio.knowledge.entry import digest_of
from studio.wording import counted

# Lessons that differ only by a number, this many times over, are rows of a table and no disagreement.
_SERIES = 3
_LINES_SHOWN = 8


class ConflictRule(Rule):
    name = "conflict"
    label = "Conflicts"
    why = "Two lessons say nearly the same with opposite sense, and the agent may follow either."
    order = 20
    compares_lessons = True

    def in_workspace(self, scope: Scope) -> Iterator[Finding]:
        for twins in closest(disagreeing(scope.twins)):
            earlier, later, clash = twins.earlier, twins.later, twins.likeness.clash
            assert clash
            # A definition is compared from the lesson's side.
            theirs, ours = (clash.second, clash.first) if earlier.in_definition else (clash.first, clash.second)
            yield self.finding(
                "warning" if (twins.same_agent or twins.in_copies) and not is_in_a_manual(scope, twins) else "hint",
                later.agent,
                later.entry,
                describe(twins),
                basis=earlier.entry.locator.digest,
                weight=0.95,
                evidence=[
                    Evidence("This one", ours, later.entry.path, later.entry.locator),
                    Evidence("The other", theirs, earlier.entry.path, earlier.entry.locator),
                ],
                fixes=scope.removals(twins, describe(twins)),
                related=[earlier.entry],
            )
        drifted = {
            copies.second: copies for copies in reversed(scope.copies) if copies.only_first or copies.only_second
        }
        yield from (self._drifted(scope, copies) for copies in drifted.values())

    def _drifted(self, scope: Scope, copies: Copies) -> Finding:
        (agent, info), (_, other) = (scope.snapshot.catalogue.documents[path] for path in (copies.second, copies.first))
        sides = [side for side in ((info.path, copies.only_second), (other.path, copies.only_first)) if side[1]]
        counts = ", and ".join(f"{counted(len(lines), 'line')} only in {path}" for path, lines in sides)
        return self.finding(
            "warning",
            agent,
            info,
            f"This and {other.path} are copies that have drifted apart, with {counts}.",
            basis=digest_of(repr([sorted(lines.values()) for _, lines in sides])),
            weight=0.7,
            line=min(copies.only_second, default=1),
            evidence=[
                Evidence(f"Only in {path}", "\n".join(map(brief, list(lines.values())[:_LINES_SHOWN])), path)
                for path, lines in sides
            ],
            related=[other],
        )


def disagreeing(all_twins: list[Twins]) -> list[Twins]:
    clashing = [twins for twins in all_twins if twins.likeness.clash]
    by_number = [twins for twins in clashing if twins.likeness.clash and twins.likeness.clash.cause == "a number"]
    rivals = Counter(id(known.entry) for twins in by_number for known in (twins.earlier, twins.later))
    series = {id(t) for t in by_number if min(rivals[id(t.earlier.entry)], rivals[id(t.later.entry)]) >= _SERIES}
    return [twins for twins in clashing if id(twins) not in series]


def describe(twins: Twins) -> str:
    other, clash = twins.earlier, twins.likeness.clash
    assert clash
    if other.in_definition:
        return f"Differs by {clash.cause} from the definition: “{brief(clash.second)}”"
    where = "an existing entry" if twins.same_agent else f"an entry of {other.agent.name}"
    return f"Differs by {clash.cause} from {where}: “{brief(clash.first)}”"


RULE = ConflictRule()
