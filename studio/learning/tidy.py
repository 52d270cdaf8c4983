"""Asks a model to merge, correct and prune one agent's knowledge, given the findings and today's code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from studio.assets import resource_text
from studio.checks.citations import FileIndex
from studio.checks.finding import Finding
from studio.checks.run import check
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.change import Change
from studio.knowledge.design_records import decision_records_among, principles_among
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import Agent
from studio.knowledge.lesson import mentioned_paths, read_lesson
from studio.learning.budget import Material
from studio.learning.drafting import Brief, DraftedProposal, draft
from studio.learning.merges import with_merges_tied
from studio.learning.places import open_documents
from studio.learning.quoting import headline
from studio.llm import Model
from studio.review import Inbox
from studio.review.commit_message import describe
from studio.text.encoding import decode
from studio.text.ranking import most_relevant
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Note, Proposal

# Every change must name one of these, and age is not among them.
GROUNDS = {
    "duplicate": "(A duplicate.)",
    "untrue": "(No longer true.)",
    "contradiction": "(A contradiction.)",
    "in the definition": "(The definition says so already.)",
}
_MOST_UPDATES, _MOST_FINDINGS, _MOST_FILES, _MOST_RECORDS = 12, 30, 30, 6
_FILES_OF_THE_FIRST_FINDINGS = 4
_FILES_PER_CITATION = 3  # One cited folder must not crowd out the files that other entries name.
_AGE = re.compile(r"\b(?:old(?:er|est)?|aged?|ago|(?:out)?dated|stale|ancient)\b", re.I)
_EVIDENCE = re.compile(
    r"[`\"“/_]|\.\w|\b(?:duplicat|same|repeat|restat|merg|contradict|conflict|renam|remov|delet|replac|supersed|chang|"
    r"now\b|no longer|gone|code|entry \d|definition|principle|decision)",
    re.I,
)


@dataclass(frozen=True)
class Tidied:
    proposal: Proposal | None  # None when there was nothing to tidy.
    skipped: tuple[Note, ...]


def tidy(workspace: Workspace, agent_name: str, model: Model, control: Control) -> Tidied:
    """Files the proposal, if there is one."""
    inbox, snapshot = Inbox(workspace), workspace.snapshot()
    agent = snapshot.agent(agent_name)
    entries = [entry for document in open_documents(snapshot, agent) for entry in document.entries]
    findings = check(workspace, snapshot, agents=[agent], control=control).findings
    drafted = _with_grounds(draft(workspace, snapshot, _brief(snapshot, agent, entries, findings), model, control))
    if not drafted.changes:
        return Tidied(None, drafted.skipped)
    duplicates = [change for change in drafted.changes if change.reasoning.endswith(GROUNDS["duplicate"])]
    drafted = replace(drafted, changes=with_merges_tied(drafted.changes, duplicates, entries))
    evidence = tuple(Note(label="Finding", text=f"In “{each.title}”: {each.message}") for each in findings[:3])
    control.check()
    proposal = inbox.file(drafted.proposal(f"Tidy {agent.name}", "tidy", trigger="tidy", evidence=evidence))
    return Tidied(proposal, drafted.skipped)


def _brief(snapshot: Snapshot, agent: Agent, entries: Sequence[Entry], findings: Sequence[Finding]) -> Brief:
    shown = findings[:_MOST_FINDINGS]
    flagged = [entry for each in shown if each.locator and (entry := snapshot.document(each.path).find(each.locator))]
    knowledge = " ".join(entry.text for entry in entries)
    related = list(dict.fromkeys(_related_paths(snapshot, [*flagged, *entries], shown)))
    urgent = set(_related_paths(snapshot, flagged, shown)).intersection(related[:_FILES_OF_THE_FIRST_FINDINGS])
    code = [
        Material(f"Related code, as it is today: {path}", _text(snapshot, path), essential=path in urgent)
        for path in related[:_MOST_FILES]
    ]
    principles = _records(snapshot, "Principle", principles_among(snapshot.paths), knowledge)
    decisions = _records(snapshot, "Decision record", decision_records_among(snapshot.paths), knowledge)
    # In turns, so that when the budget runs out no one kind has had it all.
    turns = zip_longest(code, principles[:_MOST_RECORDS], decisions[:_MOST_RECORDS])
    held_back = {
        "findings": len(findings) - _MOST_FINDINGS,
        "related files": len(related) - _MOST_FILES,
        "principles": len(principles) - _MOST_RECORDS,
        "decision records": len(decisions) - _MOST_RECORDS,
    }
    report = "\n".join(map(_described, shown)) or "They found nothing."
    return Brief(
        agent,
        resource_text("instructions/tidy.md"),
        [Material("What the checks found", report, essential=True), *filter(None, chain(*turns))],
        subject=" ".join([*(entry.text for entry in flagged), report]),
        left_out=[
            Note(label=f"{more} more {what}", text="less relevant") for what, more in held_back.items() if more > 0
        ],
        sources=GROUNDS,
        may_add=False,
        most_updates=_MOST_UPDATES,
    )


def _records(snapshot: Snapshot, kind: str, paths: Sequence[str], knowledge: str) -> list[Material]:
    """Those that bear most on the agent's knowledge come first."""
    texts = [_text(snapshot, path) for path in paths]
    ranked = most_relevant(knowledge, [f"{path} {text}" for path, text in zip(paths, texts, strict=True)])
    return [Material(f"{kind}, which only people change: {paths[at]}", texts[at]) for at in ranked]


def _described(finding: Finding) -> str:
    evidence = "".join(f"\n  {each.label}: {headline(each.text, 240)}" for each in finding.evidence[:2] if each.text)
    return f"- {finding.rule}, in “{finding.title}”: {finding.message}{evidence}"


def _related_paths(snapshot: Snapshot, entries: Sequence[Entry], findings: Sequence[Finding]) -> Iterator[str]:
    """Only files that the snapshot lists, so nothing ignored or outside, and never an agent's knowledge."""
    index = FileIndex(snapshot.listing)
    # A fix for a renamed file holds its new path, which the entry itself does not.
    mended = {each.locator: change.after for each in findings for fix in each.fixes for change in fix.changes}
    for entry in entries:
        for text in filter(None, (entry.text, mended.get(entry.locator))):
            for cited in read_lesson(text).paths or mentioned_paths(text):
                found = index.find(cited, entry.path)[:_FILES_PER_CITATION]
                yield from (path for path in found if not snapshot.info(path) and not path.startswith(".studio/"))


def _text(snapshot: Snapshot, path: str) -> str:
    """Nothing for a link, a binary file or one that cannot be read."""
    try:
        text = decode(snapshot.read(path) or b"")[0]
    except StudioError:
        return ""
    return "" if "\0" in text else text


def _with_grounds(drafted: DraftedProposal) -> DraftedProposal:
    faults = [(change, _fault(change)) for change in drafted.changes]
    skipped = [Note(label=headline(describe(change)), text=fault) for change, fault in faults if fault]
    kept = tuple(change for change, fault in faults if not fault)
    return replace(drafted, changes=kept, skipped=(*drafted.skipped, *skipped))


def _fault(change: Change) -> str:
    """A server need not hold a model to the schema, and a model can name any grounds and then plead age."""
    grounds = next((text for text in GROUNDS.values() if change.reasoning.endswith(text)), "")
    reason = change.reasoning.removesuffix(grounds).strip()
    if not reason:
        return "The model gave no reason for it."
    if _AGE.search(reason) and not _EVIDENCE.search(reason):
        return f"Age alone is no reason: “{headline(reason)}”"
    return "" if grounds else "The model did not say whether it is a duplicate, untrue or a contradiction."
