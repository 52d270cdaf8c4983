"""Starting and discarding an expert's draft, bringing it up to date, and making an iteration current."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from studio.actions.health import still_true_mark
from studio.checks.rules.iteration import RULE
from studio.errors import StudioError
from studio.history.iterations import compare_iterations, documents_of, find_iteration, source_of, summary_of
from studio.history.pairing import same_lesson
from studio.knowledge.change import Change, add_entry, edit_entry, file_change
from studio.knowledge.document import LINK, Document, File
from studio.knowledge.entry_matching import match_entries
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import DRAFT, Expert, Iteration, Iterations, iterations_of, start_draft
from studio.knowledge.paths import name_of
from studio.review.conflicts import refuse_converted
from studio.review.inbox import Inbox
from studio.review.writing import Receipt
from studio.wording import counted, listed
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Note, Proposal
from studio.workspace.trials import TrialStore


@dataclass(frozen=True)
class Lacking:
    """What later iterations hold that the draft, or the copy that would become the draft, does not."""

    start: Iteration | None = None
    holders: tuple[Iteration, ...] = ()
    changes: tuple[Change, ...] = ()
    has_draft: bool = False

    def warning(self, starter: str) -> str:
        """`starter` is what would start the draft, such as "Approving this"."""
        if not self.changes or not self.start:
            return ""
        held = f"{self.holders_in_words} hold{'' if self.holders[1:] else 's'} {counted(len(self.changes), 'lesson')}"
        if self.has_draft:
            return f"{held} that the draft lacks."
        return f"{starter} starts a draft from iteration {self.start.number}. {held} that it lacks."

    @property
    def holders_in_words(self) -> str:
        numbers = [str(each.number) for each in self.holders]
        return f"Iterations {listed(numbers, len(numbers))}" if numbers[1:] else f"Iteration {numbers[0]}"


def promote(workspace: Workspace, name: str, message: str | None = None, *, reason: str = "") -> Receipt:
    """One commit points `current` at any iteration, and seals it if it is the draft.

    With a `reason` for passing over a newer one, Health accepts the choice until another is sealed.
    """
    snapshot, head = workspace.snapshot(), workspace.at()
    agent, iterations, iteration = find_iteration(snapshot, name)
    link, was = iterations.link, iterations.current
    if snapshot.under(link):
        raise StudioError(f"{link} is a folder, not a link. Move its files into an iteration first.")
    _require_committed(workspace, snapshot, [link, *([iteration.folder] if iteration.is_draft else [])])
    if not any(map(head.is_committed, iteration.files)):
        _require_committed(workspace, snapshot, [iteration.folder])
    mark = f"{iteration.folder}/{DRAFT}"
    if iteration == was and mark not in iteration.files:
        raise StudioError(f"Iteration {iteration.number} is current already.")
    if iteration.files == (mark,):
        raise StudioError(f"Iteration {iteration.number} is empty. Approve a change to it first.")
    for document in documents_of(snapshot, iteration).values() if iteration.is_draft else ():
        document.readable()  # Once sealed, it could never be mended.
    against = f"Against iteration {was.number}: " if was else "It holds: "
    reasoning = f"{against}{summary_of(compare_iterations(snapshot, was, iteration))}."
    reasoning = f"{reason} ({reasoning.rstrip('.')})" if reason else reasoning
    target = File(name_of(iteration.folder).encode(), LINK)
    changes = [] if iteration == was else [file_change(link, head.file(link), target, reasoning=reasoning, tie=link)]
    if mark in iteration.files:
        changes.append(file_change(mark, head.file(mark), None, reasoning="It is sealed from now on.", tie=link))
    changes += accepting_older(workspace, head, agent, changes) if reason else []
    why = [Note(label="Why", text=reason)] if reason else []
    proposal = _proposal(f"Make iteration {iteration.number} of {agent.name} current", changes, *why)
    trials = TrialStore(workspace.private)
    if was and (trial := trials.load(f"{was.folder}..{iteration.folder}")):
        trials.save(proposal.id, trial.model_copy(update={"changes": tuple(c.id for c in proposal.changes)}))
    return Inbox(workspace).commit_now(proposal, message=message)


def accepting_older(workspace: Workspace, head: Snapshot, agent: Agent, changes: Sequence[Change]) -> list[Change]:
    """The mark that answers Health's finding, where these changes leave `current` behind a newer iteration."""
    after = head.with_files(head.apply(changes))
    iterations = iterations_of(after, agent.root)
    if not iterations.current or not passed_over(iterations, iterations.current):
        return []
    findings = RULE.about_current(after, agent, iterations)
    marks = [still_true_mark(after, finding, workspace.repository.identity()[0]) for finding in findings]
    return [file_change(mark.file, None, File(mark.dump()), tie=iterations.link) for mark in marks]


def passed_over(iterations: Iterations, chosen: Iteration) -> Iteration | None:
    """The newest sealed iteration, if `chosen` is an older one."""
    return next((i for i in reversed(iterations.all) if not i.is_draft and i.number > chosen.number), None)


def start_draft_from(workspace: Workspace, name: str) -> Receipt:
    snapshot = workspace.snapshot()
    agent, iterations, source = find_iteration(snapshot, name)
    if iterations.draft:
        raise StudioError(f"Iteration {iterations.draft.number} is the draft already. Discard it or make it current.")
    refuse_converted(workspace, source.files)
    _require_committed(workspace, snapshot, [source.folder])
    reasoning = f"A copy of iteration {source.number}."
    changes = [replace(change, reasoning=reasoning) for change in start_draft(workspace.at(), iterations, source)]
    title = f"Start a draft of {agent.name} from iteration {source.number}"
    return Inbox(workspace).commit_now(_proposal(title, changes))


def discard_draft(workspace: Workspace, name: str) -> Receipt:
    """History keeps what it held, so its lessons can still be restored."""
    snapshot, head = workspace.snapshot(), workspace.at()
    agent, iterations, draft = find_iteration(snapshot, name)
    if not draft.is_draft:
        raise StudioError(f"Iteration {draft.number} is sealed, and a sealed iteration never changes.")
    if draft == iterations.current:
        raise StudioError(f"Iteration {draft.number} is current. Make another one current first.")
    _require_committed(workspace, snapshot, [draft.folder])
    changes = [file_change(path, head.file(path), None, tie=draft.folder) for path in draft.files]
    title = f"Discard the draft iteration {draft.number} of {agent.name}"
    return Inbox(workspace).commit_now(_proposal(title, changes))


def starter_expert(workspace: Workspace) -> Receipt:
    changes = [file_change(path, None, file, tie=Expert.name) for path, file in Expert().starter().items()]
    return Inbox(workspace).commit_now(_proposal("Add an expert", changes))


def lacking(snapshot: Snapshot, agent: Agent) -> Lacking:
    """Each file's latest version speaks for it. What the draft has itself reworded or removed is left alone."""
    iterations = iterations_of(snapshot, agent.root)
    draft, basis = iterations.draft, iterations.basis
    start = source_of(snapshot, iterations, draft) if draft else basis
    later = [each for each in iterations.all if start and each.number > start.number and not each.is_draft]
    latest = {name: (each, document) for each in later for name, document in documents_of(snapshot, each).items()}
    own, original = documents_of(snapshot, basis), documents_of(snapshot, start)
    holders, changes = set(), []
    for name, (holder, theirs) in latest.items():
        if not theirs.problem and not (name in own and own[name].problem) and (name in own or name not in original):
            found = _brought(snapshot, f"{iterations.link}/{name}", theirs, original.get(name), own.values())
            holders |= {holder} if found else set()
            changes += [replace(change, reasoning=f"Iteration {holder.number} has it.") for change in found]
    return Lacking(start, tuple(sorted(holders, key=lambda each: each.number)), tuple(changes), bool(draft))


def expert_to_be_drafted(snapshot: Snapshot, proposal: Proposal) -> Agent | None:
    """The expert whose draft the proposal would start, unless it is the very one that brings the draft up to date."""
    for path in {path for change in proposal.changes for path in change.paths}:
        agent = snapshot.owner(path)
        if agent and layout_of(agent).has_iterations and snapshot.is_sealed(snapshot.locate(path)):
            settled = iterations_of(snapshot, agent.root).draft or _bringing_in(agent) in proposal.sources
            return None if settled else agent
    return None


def draft_warning(snapshot: Snapshot, proposal: Proposal) -> str:
    """For the command line, which has no button to offer."""
    agent = expert_to_be_drafted(snapshot, proposal)
    warning = lacking(snapshot, agent).warning("Approving this") if agent else ""
    return warning and f"{warning} The Iterations screen can bring them in, before or afterwards."


def bring_in(workspace: Workspace, agent: Agent) -> Proposal:
    """Files what is lacking as a proposal. Asking again replaces the earlier one."""
    snapshot, inbox = workspace.snapshot(), Inbox(workspace)
    found = lacking(snapshot, agent)
    if not found.changes:
        raise StudioError("The later iterations hold nothing that the draft lacks.")
    note = Note(label="Why", text=f"The draft starts from iteration {found.start.number if found.start else 0}.")
    proposal = _proposal(f"Bring in from {found.holders_in_words.lower()}", found.changes, note)
    if earlier := waiting_to_be_brought_in(inbox, snapshot, agent):
        inbox.update(earlier.id, lambda _: None)
    return inbox.file(proposal.model_copy(update={"sources": (_bringing_in(agent),)}), snapshot)


def waiting_to_be_brought_in(inbox: Inbox, snapshot: Snapshot, agent: Agent) -> Proposal | None:
    pending = inbox.pending(snapshot).proposals
    return next((each for each in pending if _bringing_in(agent) in each.sources and each.rights == "person"), None)


def _bringing_in(agent: Agent) -> str:
    return f"later-iterations:{agent.id}"


def _brought(
    snapshot: Snapshot, path: str, theirs: Document, original: Document | None, own: Iterable[Document]
) -> list[Change]:
    if snapshot.locate(path) not in snapshot.listing:
        return [file_change(path, None, File(theirs.data))]
    target = snapshot.target(path)
    inherited = original.entries if original else ()
    known, pairs = match_entries(theirs.entries, inherited), match_entries(theirs.entries, target.entries)
    held = [entry for document in own for entry in document.entries]
    changes = []
    for at, entry in enumerate(theirs.entries):
        if at in pairs:
            mine = target.entries[pairs[at]]
            wording = add_entry(target, entry.text, group=mine.group).after or entry.text
            if at in known and inherited[known[at]].text == mine.text != wording:
                changes.append(edit_entry(target, mine, wording))
        elif at not in known and not any(same_lesson(entry, other) for other in held):
            changes.append(add_entry(target, entry.text, group=entry.group))
    return changes


def _proposal(title: str, changes: Sequence[Change], *evidence: Note) -> Proposal:
    return Proposal(title=title, origin="iteration", rights="person", evidence=evidence).with_changes(list(changes))


def _require_committed(workspace: Workspace, snapshot: Snapshot, places: Sequence[str]) -> None:
    edited = workspace.certainly_edited(snapshot)
    for place in places:
        if any(path == place or path.startswith(f"{place}/") for path in edited):
            raise StudioError(
                f"{place} has uncommitted changes. Approve or reject them first: "
                "they are in the inbox as “Edits made outside the studio”."
            )
