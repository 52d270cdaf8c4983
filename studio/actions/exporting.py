"""Writes an iteration out for other people's agents: Agent Skills folders and an instructions template."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from studio.checks.skills import skill_faults
from studio.errors import StudioError
from studio.history.iterations import documents_of, find_iteration
from studio.knowledge.document import EXECUTABLE, MAX_DOCUMENT_BYTES, Document, File
from studio.knowledge.entry_form import named_front_matter
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import DRAFT, Iteration
from studio.knowledge.markdown_spans import BULLET, HEADING, headings, is_spacing
from studio.knowledge.paths import folder_of, in_words, name_of, stem_of
from studio.storage import write_atomically
from studio.text.encoding import decode, with_lf
from studio.text.front_matter import front_matter, read_front_matter
from studio.text.secrets import find_secrets
from studio.wording import shortened
from studio.workspace import Snapshot, Workspace

TEMPLATES = ("CLAUDE.md", "AGENTS.md")
_IN_TEMPLATE = ("memory.md", "pitfalls.md")
_LONGEST_NAME, _LONGEST_DESCRIPTION = 64, 1024
_NAME_OR_DESCRIPTION = re.compile(r"^(?:name|description)[ \t]*:.*\n(?:[ \t]+.*\n|\n)*", re.M | re.I)


class WouldOverwrite(StudioError):
    def __init__(self, paths: list[str]) -> None:
        shown = ", ".join(paths[:5]) + (f" and {len(paths) - 5} more" if paths[5:] else "")
        super().__init__(f"The folder already has different files under these names: {shown}. Nothing was written.")
        self.paths = paths


@dataclass(frozen=True)
class Exported:
    folder: Path
    paths: tuple[str, ...]  # Within the folder.
    warnings: tuple[str, ...]


def export(
    workspace: Workspace, name: str, folder: Path, template: str = TEMPLATES[0], *, overwrite: bool = False
) -> Exported:
    """Everything is checked before anything is written."""
    snapshot = workspace.snapshot()
    agent, _, iteration = find_iteration(snapshot, name)
    files = _files(snapshot, agent, iteration, template)
    folder = folder.expanduser().resolve()
    try:
        for path in files:
            _refuse_place(workspace, agent, folder, path)
        differing = [p for p, file in files.items() if (folder / p).exists() and (folder / p).read_bytes() != file.data]
        if differing and not overwrite:
            raise WouldOverwrite(differing)
        for path, file in files.items():
            write_atomically(folder / path, file.data, executable=file.mode == EXECUTABLE)
    except OSError as error:
        raise StudioError(f"The export to {folder} failed: {error.strerror or error}.") from None
    leaking = [path for path, file in files.items() if find_secrets(decode(file.data)[0])]
    warnings = [f"{path} holds what looks like a secret. Remove it before you share the export." for path in leaking]
    warnings += [f"Iteration {iteration.number} is still a draft."] if iteration.is_draft else []
    return Exported(folder, tuple(sorted(files)), tuple(warnings))


def _refuse_place(workspace: Workspace, agent: Agent, folder: Path, path: str) -> None:
    location = folder / path
    if location.resolve() != location:
        raise StudioError(f"{location} is a link or lies behind one, and is not written through.")
    if location.is_dir() or any(parent.is_file() for parent in location.parents):
        raise StudioError(f"{location} cannot be written: a file or folder of another kind is in the way.")
    if location.is_relative_to(workspace.folder):
        inside = location.relative_to(workspace.folder).parts
        own = Path(agent.root).parts
        in_iteration = inside[: len(own)] == own and inside[len(own)].lower().startswith(("iteration-", "current"))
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
            name = _skill_name(name_of(folder_of(path)) if has_folder else stem_of(path), skills)
            text, skills[name] = _as_skill(document.readable(), name)
            files[f"skills/{name}/SKILL.md"] = File(text.encode())
            homes |= {f"{folder_of(path)}/": f"skills/{name}/"} if has_folder else {}
            used.add(path)
    for path in iteration.files:
        inside = path[len(iteration.folder) + 1 :]
        file = None if snapshot.is_link(path) or name_of(path).startswith(".") else snapshot.file(path)
        if file and inside not in (*used, DRAFT):
            if len(file.data) > MAX_DOCUMENT_BYTES:
                raise StudioError(f"{path} is larger than the limit of 8 MB.")
            home = max((home for home in homes if inside.startswith(home)), key=len, default="")
            files.setdefault(homes.get(home, "") + inside[len(home) :], file)
    lessons = [document.readable() for path, document in documents.items() if path.lower() in _IN_TEMPLATE]
    own = files.pop(template, None)
    parts = [*_instructions(agent, iteration, skills, lessons), *([decode(own.data)[0].strip()] if own else [])]
    return files | {template: File(("\n\n".join(parts) + "\n").encode())}


def _skill_name(wanted: str, taken: dict[str, str]) -> str:
    plain = unicodedata.normalize("NFKD", wanted).encode("ascii", "ignore").decode().lower()
    base = "-".join(re.findall("[a-z0-9]+", plain)) or "skill"
    name, number = base[:_LONGEST_NAME].rstrip("-"), 1
    while name in taken:
        number += 1
        name = f"{base[: _LONGEST_NAME - 1 - len(str(number))].rstrip('-')}-{number}"
    return name


def _as_skill(document: Document, name: str) -> tuple[str, str]:
    """A valid SKILL.md and its description. One that is valid already is kept as it is."""
    text = with_lf(document.text)
    header, read = front_matter(text), read_front_matter(text)
    if read.values and not read.faults and not skill_faults(read, name):
        return document.text, read.values["description"]
    body, lines = text[len(header) :].lstrip("\n"), header.rstrip("\n").split("\n")
    for _ in lines:
        if not (fault := next((fault for fault in read.faults if fault.mended), None)):
            break
        lines[fault.line - 1] = fault.mended
        read = read_front_matter("\n".join(lines))
    said = read.values.get("description") or _first_paragraph(body) or in_words(name)
    description = shortened(
        " ".join("".join(c if c.isprintable() else " " for c in said).split()), _LONGEST_DESCRIPTION
    )
    others = _NAME_OR_DESCRIPTION.sub("", "".join(f"{line}\n" for line in lines[1:-1]))
    top = named_front_matter(name, description, others)
    if not read_front_matter(top).is_yaml:
        top = named_front_matter(name, description)
    return f"{top}\n{body}", description


def _first_paragraph(body: str) -> str:
    """The first one of plain prose, or else the title."""
    prose = re.sub(r"^(```|~~~).*?^\1", "", body, flags=re.M | re.S)
    for paragraph in re.split(r"\n\s*\n", prose):
        lines = [line for line in paragraph.split("\n") if not HEADING.match(line) and not is_spacing(line)]
        if lines and not lines[0].startswith((">", "|", "<", "    ", "\t")) and not BULLET.match(lines[0]):
            return " ".join(lines)
    return next((heading.title for heading in headings(body)), "")


def _instructions(agent: Agent, iteration: Iteration, skills: dict[str, str], lessons: list[Document]) -> Iterator[str]:
    yield f"# Instructions for agents\n\nFrom iteration {iteration.number} of {agent.name}."
    yield "## About this project\n\n<!-- Say what this project is, and how to build and test it. -->"
    if skills:
        listed = (f"- [{name}](skills/{name}/SKILL.md): {' '.join(about.split())}" for name, about in skills.items())
        yield "## Skills\n\nRead a skill before you do what it describes.\n\n" + "\n".join(listed)
    for document in lessons:
        if document.entries:
            text = with_lf(document.text)
            body = text[len(front_matter(text)) :].strip("\n")
            lines, found = body.split("\n"), headings(body)
            titled = bool(found) and found[0].level == 1 and found[0].line == 0
            for heading in found:
                lines[heading.line] = f"{'#' * min(heading.level + 1, 6)} {heading.title}"
            yield f"## {in_words(stem_of(document.path))}\n\n" + "\n".join(lines[titled:]).strip("\n")
