"""The grounds on which Tidy may change a lesson. Every change must name one, and age is not among them."""

import re
from dataclasses import replace

from studio.knowledge.change import Change
from studio.knowledge.memory_index import NOTE_TIE
from studio.learning.drafting import DraftedProposal
from studio.learning.quoting import headline
from studio.review.commit_message import describe
from studio.workspace.records import Note

GROUNDS = {
    "duplicate": "(A duplicate.)",
    "untrue": "(No longer true.)",
    "contradiction": "(A contradiction.)",
    "in the definition": "(The definition says so already.)",
    "general advice": "(General advice.)",
    "restates the code": "(It only restates the code.)",
    "too long": "(Too long.)",
    "misplaced": "(In the wrong place.)",
}
BUDGET_GROUNDS = GROUNDS | {"budget": "(To meet the budget.)"}
_AGE = re.compile(r"\b(?:old(?:er|est)?|aged?|ago|(?:out)?dated|stale|ancient)\b", re.I)
_EVIDENCE = re.compile(
    r"[`\"“/_]|\.\w|\b(?:duplicat|same|repeat|restat|merg|contradict|conflict|renam|remov|delet|replac|supersed|chang|"
    r"now\b|no longer|gone|code|entry \d|definition|principle|decision)",
    re.I,
)


def with_grounds(drafted: DraftedProposal) -> DraftedProposal:
    """Without the changes that have none, and those that are tied to them."""
    faults = {change: fault for change in drafted.changes if (fault := _fault(change))}
    skipped = [Note(label=headline(describe(change)), text=fault) for change, fault in faults.items()]
    broken = {change.tie for change in faults if change.tie}
    kept = tuple(change for change in drafted.changes if change not in faults and change.tie not in broken)
    return replace(drafted, changes=kept, skipped=(*drafted.skipped, *skipped))


def _fault(change: Change) -> str:
    """A server need not hold a model to the schema, and a model can name any grounds and then plead age."""
    if change.tie.startswith(NOTE_TIE):  # The studio wrote a new note's line in its index.
        return ""
    grounds = next((text for text in BUDGET_GROUNDS.values() if text in change.reasoning), "")
    reason = (change.reasoning.partition(grounds)[0] if grounds else change.reasoning).strip()
    if not reason:
        return "The model gave no reason for it."
    if _AGE.search(reason) and not _EVIDENCE.search(reason):
        return f"Age alone is no reason: “{headline(reason)}”"
    return "" if grounds else "The model did not say whether it is a duplicate, untrue or a contradiction."
