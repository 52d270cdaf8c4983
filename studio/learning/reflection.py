"""After a task, each specialist who took part updates its own knowledge, and sees no other's."""

from collections.abc import Sequence
from dataclasses import replace

from studio.assets import resource_text
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.change import Change, file_change
from studio.knowledge.document import File
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent
from studio.knowledge.lesson import PREFIXES
from studio.knowledge.paths import folder_of, name_of
from studio.learning.budget import Material
from studio.learning.corrections import Conversation
from studio.learning.drafting import Brief, draft
from studio.learning.involvement import definition_of
from studio.learning.merges import likely_duplicates, with_merges_tied
from studio.learning.places import open_documents
from studio.learning.quoting import evidence, headline
from studio.learning.readable_code import ReadableCode
from studio.learning.story import diff_story, is_review_file, story_of
from studio.learning.task_diff import TaskDiff, is_code, source_text
from studio.learning.triggers import FinishedTask
from studio.llm import Model
from studio.text.ranking import most_relevant, relevance
from studio.wording import counted
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Note, Proposal

_MOST_EXISTING_FILES = 8


def finished_task(
    agents: Sequence[Agent],
    task: str,
    diff: TaskDiff,
    revisions: str = "",
    notes: str = "",
    conversation: Conversation | None = None,
) -> list[FinishedTask]:
    """A trigger for each agent, so that each job stands or fails alone. The first implemented; the others reviewed."""
    if not task.strip():
        raise StudioError("Describe the task in a sentence or two.")
    shared = {"task": task, "notes": notes, "revisions": revisions, "files": diff.files, "left_out": diff.left_out}
    shared |= {"conversation": conversation.passages, "conversation_name": conversation.name} if conversation else {}
    return [
        FinishedTask.model_validate({"kind": "reflection", "agent": name, "implemented": not at} | shared)
        for at, name in enumerate(dict.fromkeys(agent.address for agent in agents))
    ]


def reflect(workspace: Workspace, snapshot: Snapshot, done: FinishedTask, model: Model, control: Control) -> Proposal:
    agent = snapshot.agent(done.agent)
    own = [info.path for info in agent.documents if info.access == "open"]
    first = layout_of(agent).reflects and not any(snapshot.document(path).entries for path in own)
    role = "You implemented it." if done.implemented else "You reviewed it."
    concerns = " ".join([done.task, done.notes, *(entry.text for entry in snapshot.entries(agent))])
    files = [done.files[at] for at in most_relevant(concerns, [f"{file.path} {file.patch}" for file in done.files])]
    story = story_of(agent.name, concerns, done.conversation, [file for file in files if is_review_file(file.path)])
    diff = diff_story(concerns, [file for file in files if not is_review_file(file.path)])
    subject = " ".join([done.task, done.notes, *(part.text for part in diff.parts)])
    materials = [
        Material("The task", f"{done.task}\n\n{role}", essential=True),
        Material("Review notes", done.notes, essential=True),
        *(_existing_code(snapshot, agent, done) if first else ()),
    ]
    names = ("reflect", "first-reflection") if first else ("reflect",)
    instructions = "\n".join(resource_text(f"instructions/{name}.md") for name in names)
    left_out = [Note(label=path, text="generated, too large or not text") for path in done.left_out]
    brief = Brief(
        agent, instructions, materials, left_out=left_out, hold_line_budget=True, most_updates=9 if first else 6
    )
    brief = replace(
        brief, subject=subject, stories=(diff, story), may_restructure=True, code=ReadableCode(workspace, snapshot)
    )
    drafted = draft(workspace, snapshot, brief, model, control)
    entries = [entry for document in open_documents(snapshot, agent) for entry in document.entries]
    drafted = replace(drafted, changes=with_merges_tied(drafted.changes, likely_duplicates(drafted.changes), entries))
    if first:
        drafted = replace(drafted, changes=(*drafted.changes, *_empty_files(snapshot, agent, drafted.changes)))
    code = f"{done.revisions or 'Uncommitted changes'}, {counted(len(done.files), 'file')}"
    return drafted.proposal(
        f"{agent.name}: {headline(done.task)}",
        "reflection",
        trigger="reflection",
        evidence=evidence(
            ("Task", done.task),
            ("Role", "Implementer" if done.implemented else "Reviewer"),
            ("Review notes", done.notes),
            ("Conversation", done.conversation_name),
            ("Code", code if done.files else "No code changes were found"),
        ),
        attachments={file.path: file.patch for file in done.files},
    )


def _existing_code(snapshot: Snapshot, agent: Agent, done: FinishedTask) -> list[Material]:
    """The files nearest to the task and to the specialist's definition."""
    changed = {file.path for file in done.files}
    folders = set(map(folder_of, changed))
    paths = [path for path in snapshot.paths if not path.startswith(".") and is_code(path, snapshot)]
    scores = relevance(f"{agent.name} {done.task} {definition_of(snapshot, agent)}", paths)
    ranked = sorted(zip(paths, scores, strict=True), key=lambda each: -each[1] - 2 * (folder_of(each[0]) in folders))
    whole_in_diff = {file.path for file in done.files if file.patch.startswith("--- /dev/null")}
    chosen = [path for path, _ in ranked if path not in whole_in_diff][:_MOST_EXISTING_FILES]
    return [Material(f"Existing code: {path}", source_text(path, snapshot.file(path)) or "") for path in chosen]


def _empty_files(snapshot: Snapshot, agent: Agent, changes: Sequence[Change]) -> list[Change]:
    """Those of the three files that no lesson starts."""
    present = {*snapshot.listing, *(change.path for change in changes)}
    missing = [path for path in snapshot.writable(agent) if path not in present and name_of(path) in PREFIXES]
    reasoning = "A specialist's first reflection starts its three files."
    return [file_change(path, None, File(snapshot.scaffold(path).encode()), reasoning=reasoning) for path in missing]
