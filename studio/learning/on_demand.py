"""Moves lessons out of what is always loaded, and leaves a signpost by which the agent still finds them."""

from collections.abc import Sequence
from dataclasses import replace

from studio.errors import StudioError
from studio.knowledge.change import Change, add_entry, file_change
from studio.knowledge.document import File
from studio.knowledge.entry import Entry, Landing
from studio.knowledge.entry_form import named_front_matter, slug_of
from studio.knowledge.layouts.specialist import ON_DEMAND, SIGNPOST, Specialist
from studio.knowledge.memory_index import is_index, note_behind
from studio.knowledge.paths import folder_of, join, name_of
from studio.knowledge.tools.base import project_of
from studio.learning.moving import move_lesson
from studio.review.edits_summary import SIGNPOST_TIE
from studio.workspace import Snapshot

_NOTE = "more-lessons.md"
_SKILLS = {"claude": ".claude/skills", "cline": ".cline/skills", "kiro": ".kiro/skills"}
_SHARED_SKILLS = ".agents/skills"  # Every other tool reads these.
_WHY = "Loaded only when needed."


def put_away(snapshot: Snapshot, entries: Sequence[Entry]) -> list[Change]:
    """Lessons that are not always loaded stay where they are."""
    moves, signposts = [], {}
    for entry in entries:
        if note := note_behind(entry.path, entry.text):
            raise StudioError(f"{name_of(note)} is read only when needed already, and is found through its line here.")
        if snapshot.loading(entry.path).when == "always":
            path, signpost = _place_for(snapshot, entry)
            group = entry.group if entry.kind != "section" else None
            move = move_lesson(snapshot, snapshot.target(entry.path), entry, Landing(path, group))
            moves.append(replace(move, reasoning=_WHY))
            if path not in snapshot.listing:
                signposts[path] = replace(signpost, reasoning=f"Leads the agent to {path}.", tie=SIGNPOST_TIE + path)
    if not moves:
        raise StudioError("None of these lessons is always loaded, so there is nothing to move.")
    return [*moves, *signposts.values()]


def idle_signposts(changes: Sequence[Change]) -> set[str]:
    """The ids of those that lead to a file to which nothing moves any longer."""
    wanted = {SIGNPOST_TIE + change.destination for change in changes if change.action == "move"}
    return {change.id for change in changes if change.tie.startswith(SIGNPOST_TIE) and change.tie not in wanted}


def _place_for(snapshot: Snapshot, entry: Entry) -> tuple[str, Change]:
    agent, folder, document = snapshot.owner(entry.path), folder_of(entry.path), snapshot.document(entry.path)
    if is_index(entry.path):
        line = f"- [More lessons]({_NOTE}) — open this when the lines here do not cover your task"
        return join(folder, _NOTE), add_entry(document, line)
    if agent and agent.layout == Specialist.name:
        path = join(folder, f"{ON_DEMAND}/{name_of(entry.path)}")
        advice = f"Search `{path}` when your task touches something that is not covered here."
        return path, add_entry(document, f"## {SIGNPOST}\n\n{advice}")
    if tool := snapshot.loading(entry.path).tool:
        return _skill_for(entry, join(project_of(entry.path), _SKILLS.get(tool, _SHARED_SKILLS)))
    raise StudioError(
        f"Your own program decides when {entry.path} is loaded, so the studio knows no place that it reads only when "
        "needed. Use Move to choose one."
    )


def _skill_for(entry: Entry, skills: str) -> tuple[str, Change]:
    """One skill for each heading, since its description is all that the agent has to go by."""
    topic = entry.group.partition(" › ")[0] or (entry.title if entry.kind == "section" else "")
    slug = slug_of(topic.encode("ascii", "ignore").decode(), "-", 40) or "project"
    subject = topic if slug != "project" else "this project"
    header = named_front_matter(f"{slug}-lessons", f"Lessons learned here. Use when a task concerns: {subject}.")
    text = f"{header}\nRead [lessons.md](lessons.md), and follow the lessons that fit your task.\n"
    folder = f"{skills}/{slug}-lessons"
    return f"{folder}/lessons.md", file_change(f"{folder}/SKILL.md", None, File(text.encode()))
