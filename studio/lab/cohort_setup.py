"""From a tier to what its workers start with, and the user's acceptance of what it runs."""

import hashlib
import posixpath
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import iterations_of
from studio.lab.drafted_changes import read_packages
from studio.lab.package import DraftState
from studio.lab.patched_docs import with_patches
from studio.lab.records import Tier
from studio.lab.request_parts import bullets, joined, section
from studio.lab.sandbox import DOCS, SERVICE_LOG, WORK, SandboxFile
from studio.lab.sandbox_programs import Backend, find_backends
from studio.lab.settings import LabSettings
from studio.lab.store import LabStore
from studio.lab.tier_files import checked_tier, expert_of, sandbox_files
from studio.lab.worker import Setup
from studio.learning.budget import Material, pack
from studio.llm import estimate_tokens
from studio.settings import Settings, consent, set_consent
from studio.text.encoding import decode
from studio.text.ranking import most_relevant
from studio.user_files import config_folder
from studio.workspace import Snapshot, Workspace

_MOST_LISTED = 60
_KNOWLEDGE_SHARE, _DOCS_SHARE = 0.5, 0.25  # Of the token budget. The rest is for what happens in the run.


@dataclass(frozen=True)
class CohortPlan:
    setup: Setup
    folder: Path
    confirmed: bool
    variant: Setup | None = None  # Every second worker gets this one.
    rerun_of: str = ""
    patched: tuple[str, ...] = ()
    draft_docs: bool = False

    def setup_of(self, place: int) -> Setup:
        return self.variant if self.variant and place % 2 else self.setup

    def split_with(self, assignment: str, name: str = "") -> "CohortPlan":
        own, assignment = self.setup.tier.assignment.strip(), assignment.strip()
        if self.rerun_of:
            raise StudioError("Try one change at a time: a variant of the assignment, or doc patches.")
        if assignment.split() in ([], own.split()):
            raise StudioError("Write the variant. It must differ from the assignment.")
        old, new = section("Assignment", own), section("Assignment", assignment)
        variant = replace(
            self.setup,
            tier=self.setup.tier.model_copy(update={"assignment": assignment}),
            newcomer_brief=new + self.setup.newcomer_brief.removeprefix(old),
            expert_brief=new + self.setup.expert_brief.removeprefix(old),
            variant=name.strip() or "Variant",
        )
        return replace(self, variant=variant)

    def backends(self, *, network: bool) -> list[Backend]:
        limits = self.setup.limits
        return find_backends(
            limits.sandbox,
            network=network,
            private=(self.folder, Path.home(), config_folder()),
            image=limits.docker_image,
            contexts=limits.docker_contexts,
        )


def prepare(workspace: Workspace, tier_name: str, patches_of: str = "", pages: Collection[str] = ()) -> CohortPlan:
    """Reads and checks everything, and runs nothing. `patches_of` names a cohort, and `pages` some of its patches."""
    snapshot = workspace.snapshot()
    ledger = LabStore(workspace).ledger(snapshot)
    tier = checked_tier(snapshot, ledger.tier(tier_name).tier)
    expert = expert_of(snapshot, tier.expert)
    current = iterations_of(snapshot, expert.root).current
    if current is None:
        raise StudioError(f"{expert.name} has no current iteration. Make one current on the Iterations screen.")
    files, budget = sandbox_files(snapshot, tier), Settings.load().token_budget
    tried: list[DraftState] = []
    earlier = ledger.cohort(patches_of).id if patches_of else ""
    if earlier:
        files, tried = with_patches(files, tier, read_packages(workspace, ledger, snapshot)[earlier], pages)
    brief = _brief(tier, files)
    setup = Setup(
        tier=tier.model_copy(update={"expert": expert.root}),
        iteration=current.number,
        files=files,
        newcomer_brief=brief,
        expert_brief=joined(
            brief,
            section("Pass criteria", bullets(tier.criteria)),
            section("Check command", tier.check),
            section("The docs", pack(doc_materials(tier.assignment, files), int(budget * _DOCS_SHARE)).text),
        ),
        expert_knowledge=_knowledge(snapshot, expert, int(budget * _KNOWLEDGE_SHARE)),
        limits=LabSettings.load(),
        token_budget=budget,
    )
    return CohortPlan(
        setup,
        workspace.folder,
        is_confirmed(workspace, tier),
        rerun_of=earlier,
        patched=tuple(dict.fromkeys(state.draft.path for state in tried)),
        draft_docs=any(state.standing == "pending" for state in tried),
    )


def is_confirmed(workspace: Workspace, tier: Tier) -> bool:
    return bool(consent(workspace.folder, _topic(tier)))


def confirm_commands(workspace: Workspace, tier: Tier) -> None:
    """Kept in the user's settings, where no workspace can put it."""
    set_consent(workspace.folder, _topic(tier), True)


def doc_materials(subject: str, files: tuple[SandboxFile, ...]) -> list[Material]:
    """The pages that are text, those that bear most on `subject` first."""
    pages = [
        Material(file.path.removeprefix("docs/"), text)
        for file in files
        if file.path.startswith("docs/") and "\0" not in (text := decode(file.data)[0])
    ]
    return [pages[at] for at in most_relevant(subject, [page.text for page in pages])]


def _topic(tier: Tier) -> str:
    return f"lab:{tier.id}:{hashlib.sha256(tier.disclosure.encode()).hexdigest()[:32]}"


def _brief(tier: Tier, files: tuple[SandboxFile, ...]) -> str:
    def names(place: str) -> str:
        found = [file.path.removeprefix(place) for file in files if file.path.startswith(place)]
        return ", ".join(found[:_MOST_LISTED]) + (" and more" if len(found) > _MOST_LISTED else "")

    facts = [
        f"The docs are at {tier.docs}" if tier.docs_are_online else f"The docs are in {DOCS}: {names('docs/')}",
        f"The work folder is {WORK}" + (f", and holds {names('work/')}" if tier.starter else ""),
        f"On the PATH: {names('bin/')}" if tier.programs else "",
        f"The product's service is running. Its log is {SERVICE_LOG}" if tier.service else "",
    ]
    return joined(section("Assignment", tier.assignment), section("The sandbox", bullets(list(filter(None, facts)))))


def _knowledge(snapshot: Snapshot, expert: Agent, budget: int) -> str:
    """Whole or not at all: a cohort measures an iteration, and one that was cut short is another expert."""
    instructions = next((path for path in snapshot.paths if path.lower() == "claude.md"), "")
    if snapshot.is_link(instructions) and (link := snapshot.file(instructions)):
        instructions = posixpath.normpath(decode(link.data)[0].strip())
    text = joined(snapshot.prompt(expert).text, section("CLAUDE.md", decode(snapshot.read(instructions) or b"")[0]))
    if (size := estimate_tokens(text)) > budget:
        raise StudioError(
            f"The expert's knowledge and CLAUDE.md take about {size:,} tokens, over half of the token budget. "
            f"Raise the budget in Settings to at least {int(size / _KNOWLEDGE_SHARE) + 1:,}."
        )
    return text
