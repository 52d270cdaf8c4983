"""The same lesson twice, or one that restates the agent's definition."""

import re
from collections.abc import Iterator

from studio.checks.finding import Finding, brief
from studio.checks.rule import Rule
from studio.checks.scope import Scope
from studio.checks.similar_lessons import Twins, closest
from studio.checks.tense import is_diary

# Agents do not read each other's knowledge, so between them only a plain copy is worth a word.
_COPIED, _SUBSTANTIAL = 0.9, 12
_POINTER = re.compile(r"(?:See (?:also:? )?)?\[[^\]]+\.md\]")


class Duplicate(Rule):
    name = "duplicate"
    label = "Duplicates"
    why = "Two copies cost tokens in every prompt, and drift apart when only one is corrected."
    order = 21
    compares_lessons = True

    def in_workspace(self, scope: Scope) -> Iterator[Finding]:
        # Two tools' copies of one file are meant to agree.
        meant = {frozenset((copies.first, copies.second)) for copies in scope.copies}
        apart = (t for t in scope.twins if frozenset((t.earlier.entry.path, t.later.entry.path)) not in meant)
        alike = (t for t in apart if not t.likeness.clash and (t.same_agent or _is_copy(t)))
        for twins in closest(alike):
            earlier, later = twins.earlier, twins.later
            may_be_meant = is_diary(earlier.entry) or is_diary(later.entry) or is_in_a_manual(scope, twins)
            yield self.finding(
                "warning" if twins.same_agent and not (may_be_meant or _leans_on_its_heading(twins)) else "hint",
                later.agent,
                later.entry,
                describe(twins),
                basis=earlier.entry.locator.digest,
                weight=0.4 + 0.4 * twins.likeness.score if twins.same_agent else 0.1,
                evidence=[
                    later.as_evidence("This one"),
                    earlier.as_evidence("The definition" if earlier.in_definition else "The other"),
                ],
                fixes=scope.removals(twins, describe(twins)),
                related=[earlier.entry],
            )


def is_in_a_manual(scope: Scope, twins: Twins) -> bool:
    """A skill's reference files set like cases side by side, such as a good example and a bad one."""
    info = scope.snapshot.info(twins.later.entry.path)
    return info is not None and info.role == "reference" and not twins.likeness.identical


def _leans_on_its_heading(twins: Twins) -> bool:
    """A phrase such as "Status: done", or a pointer to another note, says something else under each heading."""
    known, entry, other = twins.later, twins.later.entry, twins.earlier.entry
    if twins.earlier.in_definition or (entry.path, entry.group) == (other.path, other.group):
        return False
    if entry.kind not in ("bullet", "paragraph") or not entry.group:
        return False
    text = entry.text.strip("-*+ \r\n")
    is_phrase = len(known.gist.body_words) < _SUBSTANTIAL and not text.endswith(tuple(".!?。！？"))
    return is_phrase or bool(_POINTER.match(text))


def _is_copy(twins: Twins) -> bool:
    """Lone files such as AGENTS.md and lessons.md may well have one reader, so there a short copy counts too."""
    lone_files = all(not known.agent.owns_root for known in (twins.earlier, twins.later))
    return twins.likeness.score >= _COPIED and (lone_files or len(twins.later.gist.body_words) >= _SUBSTANTIAL)


def describe(twins: Twins) -> str:
    other = twins.earlier
    if other.in_definition:
        return f"Restates the definition: “{brief(other.gist.body)}”"
    where = "an existing entry" if twins.same_agent else f"an entry of {other.agent.name}"
    return f"{'The same as' if twins.likeness.identical else 'Close to'} {where}: “{brief(other.entry.title)}”"


RULE = Duplicate()
