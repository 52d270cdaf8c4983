"""Takes a model through all of one agent's lessons, to merge, correct and prune them in one proposal."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from studio.assets import resource_text
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.change import Change
from studio.knowledge.entry import Entry, digest_of
from studio.knowledge.layouts.base import Agent
from studio.learning.batches import Estimate, JobAccount, estimate_for, tokens_of, work_through
from studio.learning.budget import Material, TokenBudget
from studio.learning.drafting import Brief, DraftedProposal, definition_materials, draft
from studio.learning.grounds import BUDGET_GROUNDS, GROUNDS, with_grounds
from studio.learning.merges import with_merges_tied
from studio.learning.places import open_documents
from studio.learning.prior_proposals import describe
from studio.learning.quoting import evidence, headline
from studio.learning.tidy_evidence import TidyEvidence
from studio.llm import Model
from studio.llm.metering import MeteredModel
from studio.review import Inbox
from studio.settings import Settings
from studio.text.ranking import most_relevant
from studio.workspace import Snapshot, Workspace
from studio.workspace.examinations import keep_tidied, tidied_so_far
from studio.workspace.records import Note, Proposal

_MOST_UPDATES, _MOST_EARLIER = 16, 8
_CODE_SHARE = 0.24  # Of the token budget.
_INSTRUCTIONS = 1_500  # Tokens, about.


@dataclass(frozen=True)
class Tidied:
    account: JobAccount
    proposal: Proposal | None  # None when there was nothing to tidy.
    skipped: tuple[Note, ...]
    in_words: str  # What it would do to the agent's size, or else the model's notes.


class Tidying:
    """With `to_budget`, each batch is asked for its share of what the agent is over its budget."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, agent: Agent, *, to_budget: bool = False) -> None:
        self._workspace, self._snapshot, self._agent, self._to_budget = workspace, snapshot, agent, to_budget
        problems: list[str] = []
        self._entries = [entry for document in open_documents(snapshot, agent, problems) for entry in document.entries]
        if not self._entries:
            causes = problems or ["It has no entries that a model may change."]
            raise StudioError(f"Nothing can be proposed for {agent.name}. {causes[0]}")
        self._done = tidied_so_far(workspace, agent.id)
        self._waiting = [entry for entry in self._entries if _key(entry) not in self._done]
        if not self._waiting:
            self._done, self._waiting = set(), list(self._entries)
        self._budget = TokenBudget(Settings.load().token_budget)
        self._whole = DraftedProposal()

    def estimate(self) -> Estimate:
        budget = self._budget.tokens
        definition = min(sum(each.tokens for each in definition_materials(self._snapshot, self._agent)), budget // 10)
        records = budget // 8 if TidyEvidence.has_records(self._snapshot) else 0
        others = tokens_of(self._entries)

        def besides(batch: list[Entry]) -> int:
            return _INSTRUCTIONS + definition + records + min(tokens_of(batch), others - tokens_of(batch))

        return estimate_for(self._waiting, budget, besides)

    def run(self, model: Model, control: Control, cap: int = 0) -> Tidied:
        """Files the proposal, if there is one."""
        metered = MeteredModel(model, cap)
        known = TidyEvidence(self._workspace, self._snapshot, self._agent, self._entries, control)
        account = work_through(
            known.alike_together(self._waiting),
            len(self._entries),
            lambda batch: self._examine(batch, known, metered, control),
            metered,
            self._budget,
            control,
        )
        whole, size, proposal = self._whole, self._size_in_words(), None
        if whole.changes:
            whole = replace(whole, left_out=account.missed + whole.left_out, usage=account.usage)
            told = evidence(("Examined", account.in_words), ("Size", size))
            proposal = whole.proposal(f"Tidy {self._agent.name}", "tidy", trigger="tidy", evidence=told)
            proposal = Inbox(self._workspace).file(proposal, self._snapshot)
        keep_tidied(self._workspace, self._agent.id, self._done if account.stopped else ())
        said = size if whole.changes else whole.note and f"The model's note: {headline(whole.note, 600)}"
        return Tidied(account, proposal, whole.skipped + account.missed, said)

    def _examine(self, batch: list[Entry], known: TidyEvidence, model: Model, control: Control) -> set[Entry]:
        earlier, tokens = self._whole.changes, self._budget.tokens
        changed = {change.target for change in earlier}
        subject = " ".join(entry.text for entry in batch)
        made = [f"- {describe(change, 400)}" for change in earlier]
        nearest = "\n".join(made[at] for at in most_relevant(subject, made)[:_MOST_EARLIER])
        materials = [
            known.findings(batch),
            *known.code(batch, min(int(tokens * _CODE_SHARE), tokens // 2 - tokens_of(batch))),
            Material("The budget", self._share_of_the_budget(batch) if self._to_budget else "", essential=True),
            Material("The batch to examine", "\n".join(f"- {headline(each.title)}" for each in batch), essential=True),
            Material("Changes from earlier batches, whose entries are no longer shown", nearest),
            *known.records(subject),
        ]
        brief = Brief(
            self._agent,
            resource_text("instructions/tidy.md"),
            materials,
            subject,
            sources=BUDGET_GROUNDS if self._to_budget else GROUNDS,
            may_add=False,
            most_updates=_MOST_UPDATES,
            may_restructure=True,
            code=known.readable,
            batch=batch,
            neighbours=[entry for entry in known.neighbours(batch) if entry.locator not in changed],
            earlier=earlier,
            budget=self._budget,
        )
        drafted = with_grounds(draft(self._workspace, self._snapshot, brief, model, control))
        duplicates = [change for change in drafted.changes if change.reasoning.endswith(GROUNDS["duplicate"])]
        self._whole += replace(drafted, changes=with_merges_tied(drafted.changes, duplicates, self._entries))
        changed = {change.target for change in drafted.changes}
        examined = {*drafted.shown.intersection(batch), *(each for each in self._entries if each.locator in changed)}
        self._done.update(map(_key, examined))
        return examined

    def _loaded(self, changes: Sequence[Change]) -> tuple[Snapshot, int]:
        after = self._snapshot.with_files(self._snapshot.apply(changes))
        return after, after.always_loaded(after.agent(self._agent.address)).tokens

    def _size_in_words(self) -> str:
        with suppress(StudioError):  # One of its files cannot be read.
            before, after = (self._loaded(changes)[1] for changes in ((), self._whole.changes))
            limit = self._snapshot.config.prompt_tokens
            return f"Always loaded: {before:,} tokens now and {after:,} if all is approved, of a budget of {limit:,}."
        return ""

    def _share_of_the_budget(self, batch: list[Entry]) -> str:
        """What is still over is spread over the lessons that are still to come, by their size."""
        (after, size), config = self._loaded(self._whole.changes), self._snapshot.config
        loaded = {
            self._snapshot.proposal_path(part.path) for part in after.always_loaded(self._agent).parts if part.path
        }
        to_come = [entry for entry in self._waiting if entry.path in loaded and _key(entry) not in self._done]
        here = [entry for entry in batch if entry in to_come]
        lines = []
        if size > config.prompt_tokens and here:
            share = min((size - config.prompt_tokens) * tokens_of(here) // max(tokens_of(to_come), 1), tokens_of(here))
            lines.append(
                f"The agent always loads {size:,} tokens, and its budget is {config.prompt_tokens:,}. This batch has "
                f"{tokens_of(here):,} of them, and its share is to save about {share:,}."
            )
        for path in dict.fromkeys(entry.path for entry in here):
            if (document := after.target(path)).split != "json" and document.line_count > config.lines:
                lines.append(f"{path} has {document.line_count} lines, and its budget is {config.lines}.")
        advice = resource_text("instructions/tidy-to-budget.md")
        return "\n".join([*lines, advice]) if lines else "This batch need not save anything."


def _key(entry: Entry) -> str:
    return digest_of(repr((entry.path, entry.group, entry.text)))
