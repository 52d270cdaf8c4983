"""Writes an agent or an iteration out for other people's agents: Agent Skills folders and an instructions template."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from studio.actions.skill_files import as_skill, exportable, skill_name, skills_of
from studio.errors import StudioError
from studio.history.iterations import documents_of, find_iteration
from studio.knowledge.document import EXECUTABLE, Document, File
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import DRAFT, Iteration, iterations_of
from studio.knowledge.markdown_spans import headings
from studio.knowledge.paths import folder_of, in_words, name_of, stem_of
from studio.storage import write_atomically
from studio.text.encoding import decode, with_lf
from studio.text.front_matter import body_of
from studio.text.secrets import find_secrets
from studio.user_files import with_home
from studio.wording import listed
from studio.workspace import Snapshot, Workspace

TEMPLATES = ("CLAUDE.md", "AGENTS.md")
_IN_TEMPLATE = ("memory.md", "pitfalls.md")


class WouldOverwrite(StudioError):
    def __init__(self, paths: list[str]) -> None:
        names = listed(paths, 5)
        super().__init__(f"The folder already has different files under these names: {names}. Nothing was written.")


@dataclass(frozen=True)
class Exported:
    folder: Path
    paths: tuple[str, ...]  # Within the folder.
    warnings: tuple[str, ...]


def export(
    workspace: Workspace, name: str, folder: Path, template: str = TEMPLATES[0], *, overwrite: bool = False
) -> Exported:
    """`name` is an iteration's or an agent's. Everything is checked before anything is written."""
    snapshot = workspace.snapshot()
    agent, iteration = _named(snapshot, name)
    files = _files(snapshot, agent, iteration, template) if iteration else _files_of_agent(snapshot, agent, template)
    folder = with_home(folder).resolve()
    try:
        for path in files:
            _refuse_place(workspace, snapshot, agent, folder, path)
        differing = [p for p, file in files.items() if (folder / p).exists() and (folder / p).read_bytes() != file.data]
        if differing and not overwrite:
            raise WouldOverwrite(differing)
        for path, file in files.items():
            write_atomically(folder / path, file.data, executable=file.mode == EXECUTABLE)
    except OSError as error:
        raise StudioError(f"The export to {folder} failed: {error.strerror or error}.") from None
    leaking = [path for path, file in files.items() if find_secrets(decode(file.data)[0])]
    warnings = [f"{path} holds what looks like a secret. Remove it before you share the export." for path in leaking]
    warnings += [f"Iteration {iteration.number} is still a draft."] if iteration and iteration.is_draft else []
    return Exported(folder, tuple(sorted(files)), tuple(warnings))


def _named(snapshot: Snapshot, name: str) -> tuple[Agent, Iteration | None]:
    """An expert's name means its current iteration."""
    try:
        agent, _, iteration = find_iteration(snapshot, name)
    except StudioError as no_iteration:
        try:
            agent = snapshot.agent(name)
        except StudioError as no_agent:
            causes = (no_iteration, no_agent) if snapshot.experts else (no_agent,)
            raise StudioError(" ".join(cause.message for cause in causes)) from None
        if all(agent.id != expert.id for expert in snapshot.experts):
            return agent, None
        iterations = iterations_of(snapshot, agent.root)
        if agent.picked_as or not iterations.current:
            raise
        return agent, iterations.current
    return agent, iteration


def _files_of_agent(snapshot: Snapshot, agent: Agent, template: str) -> dict[str, File]:
    files, skills = skills_of(snapshot, agent)
    return files | {template: File(("\n\n".join(_instructions(agent.name, skills, [])) + "\n").encode())}


def _refuse_place(workspace: Workspace, snapshot: Snapshot, agent: Agent, folder: Path, path: str) -> None:
    location = folder / path
    if location.resolve() != location:
        raise StudioError(f"{location} is a link or lies behind one, and is not written through.")
    if location.is_dir() or any(parent.is_file() for parent in location.parents):
        raise StudioError(f"{location} cannot be written: a file or folder of another kind is in the way.")
    if location.is_relative_to(workspace.folder):
        inside = location.relative_to(workspace.folder).parts
        own = Path(agent.root).parts
        in_root = agent in snapshot.experts and inside[: len(own)] == own
        in_iteration = in_root and inside[len(own)].lower().startswith(("iteration-", "current"))
        if any(info.path == "/".join(inside) for info in agent.documents) and not in_iteration:
            raise StudioError(f"That would replace {agent.name}'s own {'/'.join(inside)}. Choose another folder.")
        if in_iteration or ".git" in inside:
            raise StudioError(f"{folder} is inside the expert's iterations or git's own folder. Choose another.")


def _files(snapshot: Snapshot, agent: Agent, iteration: Iteration, template: str) -> dict[str, File]:
    documents = documents_of(snapshot, iteration)
    files: dict[str, File] = {}
    homes: dict[str, str] = {}  # A skill's folder within the iteration, and within the export.
    skills: dict[str, str] = {}
    used = {path for path in documents if path.lower() in _IN_TEMPLATE}
    for path, document in sorted(documents.items()):
        has_folder = name_of(path).lower() == "skill.md" and folder_of(path).lower() != "skills"
        if path.lower().startswith("skills/") and (has_folder or folder_of(path).lower() == "skills"):
            name = skill_name(name_of(folder_of(path)) if has_folder else stem_of(path), skills)
            text, skills[name] = as_skill(document.readable(), name)
            files[f"skills/{name}/SKILL.md"] = File(text.encode())
            homes |= {f"{folder_of(path)}/": f"skills/{name}/"} if has_folder else {}
            used.add(path)
    for path in iteration.files:
        inside = path[len(iteration.folder) + 1 :]
        if inside not in (*used, DRAFT) and (file := exportable(snapshot, path)):
            home = max((home for home in homes if inside.startswith(home)), key=len, default="")
            files.setdefault(homes.get(home, "") + inside[len(home) :], file)
    lessons = [document.readable() for path, document in documents.items() if path.lower() in _IN_TEMPLATE]
    own = files.pop(template, None)
    source = f"iteration {iteration.number} of {agent.name}"
    parts = [*_instructions(source, skills, lessons), *([decode(own.data)[0].strip()] if own else [])]
    return files | {template: File(("\n\n".join(parts) + "\n").encode())}


def _instructions(source: str, skills: dict[str, str], lessons: list[Document]) -> Iterator[str]:
    yield f"# Instructions for agents\n\nFrom {source}."
    yield "## About this project\n\n<!-- Say what this project is, and how to build and test it. -->"
    if skills:
        links = (f"- [{name}](skills/{name}/SKILL.md): {' '.join(about.split())}" for name, about in skills.items())
        yield "## Skills\n\nRead a skill before you do what it describes.\n\n" + "\n".join(links)
    for document in lessons:
        if document.entries:
            text = with_lf(document.text)
            body = body_of(text).strip("\n")
            lines, found = body.split("\n"), headings(body)
            titled = bool(found) and found[0].level == 1 and found[0].line == 0
            for heading in found:
                lines[heading.line] = f"{'#' * min(heading.level + 1, 6)} {heading.title}"
            yield f"## {in_words(stem_of(document.path))}\n\n" + "\n".join(lines[titled:]).strip("\n")
