"""Has a model hold each of an agent's lessons against the code."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from studio.assets import resource_text
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.change import Change
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import Agent
from studio.learning.batches import Estimate, JobAccount, estimate_for, tokens_of, work_through
from studio.learning.budget import Material, Packed, TokenBudget, pack
from studio.learning.drafting import DraftedProposal
from studio.learning.excerpts import Excerpts
from studio.learning.judging import (
    LessonVerdict,
    LessonVerdicts,
    believed,
    correction_of,
    standing_judgements,
    with_correction,
)
from studio.learning.look_ups import LOOK_UP_SHARE, Inquiry, look_up_instructions
from studio.learning.places import open_documents
from studio.learning.prior_proposals import earlier_changes
from studio.learning.quoting import evidence, headline
from studio.learning.readable_code import ReadableCode
from studio.learning.usable_updates import refuse_unfit
from studio.llm import Message, Model, estimate_tokens
from studio.llm.metering import MeteredModel
from studio.review import Inbox
from studio.settings import Settings
from studio.workspace import Snapshot, Workspace
from studio.workspace.examinations import TRUTH_LABELS, Judgement, Truth, keep_judgements
from studio.workspace.records import Note, Proposal
from studio.workspace.usage import lesson_id

_EARLIER_SHARE = 0.06  # Of a request, for pending and rejected changes.


@dataclass(frozen=True)
class Verified:
    account: JobAccount
    judgements: Mapping[Entry, Judgement]  # All that stand, from this run and earlier ones.
    proposal: Proposal | None  # None when there was nothing to correct.
    skipped: tuple[Note, ...]

    @property
    def counts(self) -> Counter[Truth]:
        return Counter(judgement.verdict for judgement in self.judgements.values())

    @property
    def in_words(self) -> str:
        counts = (
            f"{self.counts[truth]:,} {label.lower()}" for truth, label in TRUTH_LABELS.items() if self.counts[truth]
        )
        return f"Model-judged: {', '.join(counts)}." if self.judgements else ""


class Verification:
    """With `again`, it also judges the lessons whose verdicts still stand."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, agent: Agent, *, again: bool = False) -> None:
        self._workspace, self._snapshot, self._agent = workspace, snapshot, agent
        documents = open_documents(snapshot, agent)
        self._entries = [entry for document in documents for entry in document.entries]
        if not self._entries:
            raise StudioError(f"{agent.name} has no lessons to check.")
        self._judged = {} if again else standing_judgements(workspace, snapshot, self._entries)
        self._waiting = [entry for entry in self._entries if entry not in self._judged]
        self._budget = TokenBudget(Settings.load().token_budget)
        self._instructions = f"{resource_text('instructions/verify.md')}\n{look_up_instructions()}"
        self._code = ReadableCode(workspace, snapshot)
        self._excerpts = Excerpts(self._code)
        self._changes: list[Change] = []
        self._asked = DraftedProposal()  # What was sent and looked up, and the notes.
        self._skipped: list[Note] = []

    def estimate(self) -> Estimate:
        return estimate_for(self._waiting, self._budget.tokens, lambda _: estimate_tokens(self._instructions))

    def run(self, model: Model, control: Control, cap: int = 0) -> Verified:
        """Keeps the verdicts batch by batch, and files the corrections as one proposal."""
        metered = MeteredModel(model, cap)

        def examine(batch: list[Entry]) -> list[Entry]:
            return self._budget.fit(lambda tokens: self._examine(batch, tokens, metered, control))

        account = work_through(self._waiting, len(self._entries), examine, metered, self._budget, control)
        judged = {entry: self._judged[entry] for entry in self._entries if entry in self._judged}
        verified = Verified(account, judged, None, (*self._skipped, *account.missed))
        if not self._changes:
            return verified
        drafted = self._asked + DraftedProposal(
            "", tuple(self._changes), tuple(self._skipped), (), account.missed, model.name, account.usage
        )
        told = evidence(("Checked", f"{account.in_words} {verified.in_words}"))
        proposal = drafted.proposal(f"Correct {self._agent.name}", "verify", trigger="self_correction", evidence=told)
        return Verified(account, judged, Inbox(self._workspace).file(proposal, self._snapshot), verified.skipped)

    def _examine(self, batch: list[Entry], tokens: int, model: Model, control: Control) -> list[Entry]:
        room = int(tokens * (1 - LOOK_UP_SHARE)) - estimate_tokens(self._instructions)
        while len(batch) > 1 and tokens_of(batch) > room // 2:
            batch = batch[:-1]
        listed = "\n\n".join(f"[{number}] {_in_its_place(entry)}" for number, entry in enumerate(batch, 1))
        lessons = Material(f"Lessons of {self._agent.name}, to judge", listed)
        if lessons.tokens > room:
            return []
        room -= lessons.tokens
        earlier = earlier_changes(self._workspace, self._snapshot, self._agent, listed)
        before = pack(earlier, int(room * _EARLIER_SHARE))
        code = pack(self._excerpts.materials(batch, room - before.tokens), room - before.tokens)
        message = Packed([*before.materials, *code.materials, lessons]).text
        size = estimate_tokens(self._instructions + message)
        self._budget.needs_only(size)
        inquiry = Inquiry(model, self._code, tokens - size, control)
        reply = inquiry.ask(self._instructions, [Message("user", message)], LessonVerdicts).value
        said = {entry: [each for each in reply.verdicts if each.lesson == at] for at, entry in enumerate(batch, 1)}
        judged = {entry: self._judge(entry, verdicts, model.name) for entry, verdicts in said.items() if verdicts}
        keep_judgements(self._workspace, self._agent.id, {lesson_id(entry): each for entry, each in judged.items()})
        self._judged |= judged
        sent = (Note(label=f"{len(batch)} of its lessons", text=f"about {lessons.tokens:,} tokens"), *code.sent)
        self._asked += DraftedProposal(sent=sent, note=reply.note.strip(), looked_up=tuple(inquiry.looked_up))
        for entry, judgement in judged.items():
            self._propose(entry, judgement)
        return list(judged)

    def _judge(self, entry: Entry, said: list[LessonVerdict], model: str) -> Judgement:
        """A lesson with several wrong passages has a verdict for each, and each needs its own citation."""
        cited = self._excerpts.cited_by(entry)
        rests_on = [*(passage.path for passage in cited.passages), *cited.absent]
        judged = [(each, believed(each, self._code, model, rests_on)) for each in said]
        if not (stale := [pair for pair in judged if pair[1].verdict == "stale"]):
            return min((each for _, each in judged), key=lambda each: each.verdict != "unsure")
        whole = {
            "reason": " ".join(dict.fromkeys(each.reason for _, each in stale)),
            "evidence": {path: digest for _, each in stale for path, digest in each.evidence.items()},
        }
        judgement = stale[0][1].model_copy(update=whole)
        return with_correction(judgement, [each for each, _ in stale], self._snapshot, entry, self._skipped)

    def _propose(self, entry: Entry, judgement: Judgement) -> None:
        try:
            if change := correction_of(self._snapshot, entry, judgement):
                refuse_unfit(self._snapshot, self._changes, [change])
                self._changes.append(change)
        except StudioError as error:
            self._skipped.append(Note(label=headline(entry.title), text=error.message))


def _in_its_place(entry: Entry) -> str:
    """A list item often makes sense only under its heading."""
    return f"(in {' › '.join(filter(None, (entry.path, entry.group)))})\n{entry.text}"
