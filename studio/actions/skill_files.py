"""Any agent's knowledge as valid Agent Skills folders."""

import re
import unicodedata
from itertools import groupby

from studio.checks.skills import LONGEST_DESCRIPTION, LONGEST_NAME, skill_faults
from studio.errors import StudioError
from studio.knowledge.document import MAX_DOCUMENT_BYTES, Document, File
from studio.knowledge.entry_form import named_front_matter
from studio.knowledge.layouts.base import Agent, DocumentInfo
from studio.knowledge.markdown_spans import BULLET, HEADING, headings, is_spacing
from studio.knowledge.paths import folder_of, in_words, name_of, stem_of
from studio.text.encoding import with_lf
from studio.text.front_matter import body_of, front_matter, read_front_matter
from studio.wording import counted, listed, shortened
from studio.workspace import Snapshot

_NAME_OR_DESCRIPTION = re.compile(r"^(?:name|description)[ \t]*:.*\n(?:[ \t]+.*\n|\n)*", re.M | re.I)


def skills_of(snapshot: Snapshot, agent: Agent) -> tuple[dict[str, File], dict[str, str]]:
    """The files, and each skill's description by its name. What is not a skill already becomes one skill."""
    infos = [info for info in agent.documents if info.access != "log" and not info.twin_of]
    files: dict[str, File] = {}
    skills: dict[str, str] = {}
    taken = set()
    for path in (info.path for info in infos if name_of(info.path).lower() == "skill.md"):
        folder, document = folder_of(path), snapshot.document(path).readable()
        name = skill_name(name_of(folder) or read_front_matter(document.text).values.get("name", ""), skills)
        text, skills[name] = as_skill(document, name)
        files[f"skills/{name}/SKILL.md"] = File(text.encode())
        # At the top of a repository, most of what stands beside a skill is not its own.
        belonging = snapshot.under(folder) if folder else [info.path for info in infos]
        for beside in belonging:
            if file := exportable(snapshot, beside) if beside != path else None:
                files[f"skills/{name}/{beside.removeprefix(f'{folder}/')}"] = file
        taken |= {path, *belonging}
    if others := [info for info in infos if info.path not in taken]:
        name = skill_name(agent.name.removesuffix(".md"), skills)
        own, skills[name] = _gathered(snapshot, agent, others, name)
        files |= {f"skills/{name}/{path}": File(text.encode()) for path, text in own.items()}
    return files, skills


def exportable(snapshot: Snapshot, path: str) -> File | None:
    """Links and hidden files stay behind."""
    file = None if snapshot.is_link(path) or name_of(path).startswith(".") else snapshot.file(path)
    if file and len(file.data) > MAX_DOCUMENT_BYTES:
        raise StudioError(f"{path} is larger than the limit of 8 MB.")
    return file


def _gathered(snapshot: Snapshot, agent: Agent, infos: list[DocumentInfo], name: str) -> tuple[dict[str, str], str]:
    """A definition or a lone file is the skill's text. The rest are references, which are read only when needed."""
    documents = {info: snapshot.document(info.path).readable() for info in infos}
    main = next((info for info in infos if info.access == "people" or len(infos) == 1), None)
    lead = _as_markdown(documents.pop(main), agent.name) if main else f"# {agent.name}\n"
    files, links = {}, []
    names: dict[str, str] = {}
    for info, document in documents.items():
        if document.entries:
            names[reference := skill_name(stem_of(info.path), names)] = in_words(stem_of(info.path))
            files[f"references/{reference}.md"] = _as_markdown(document, info.label)
            size = counted(len(document.entries), "entry", "entries")
            links.append(f"- [{in_words(reference)}](references/{reference}.md): {size}")
    body = body_of(lead).strip("\n")
    body += "\n\n## What has been learned\n\nRead those that bear on your task.\n\n" * bool(links) + "\n".join(links)
    topics = [entry.group or entry.title for entry in snapshot.document(infos[0].path).entries] if not names else []
    about = listed(list(dict.fromkeys(names.values() or topics)), 8)
    said = read_front_matter(lead).values.get("description") or (
        f"What {agent.name} has learned{f': {about}' if about else ''}. Use it for work on those subjects."
    )
    description = _description(said)
    return files | {"SKILL.md": f"{named_front_matter(name, description)}\n{body}\n"}, description


def _as_markdown(document: Document, title: str) -> str:
    if document.split != "json":
        return with_lf(document.text)
    parts = [f"# {title}"]
    for group, entries in groupby(document.entries, lambda entry: entry.group):
        parts += [f"## {in_words(group.replace('.', ' › '))}"] if group else []
        parts.append("\n".join(e.text if e.kind == "field" else "- " + e.text.replace("\n", "\n  ") for e in entries))
    return "\n\n".join(parts) + "\n"


def _description(said: str) -> str:
    return shortened(" ".join("".join(c if c.isprintable() else " " for c in said).split()), LONGEST_DESCRIPTION)


def skill_name(wanted: str, taken: dict[str, str]) -> str:
    plain = unicodedata.normalize("NFKD", wanted).encode("ascii", "ignore").decode().lower()
    base = "-".join(re.findall("[a-z0-9]+", plain)) or "skill"
    name, number = base[:LONGEST_NAME].rstrip("-"), 1
    while name in taken:
        number += 1
        name = f"{base[: LONGEST_NAME - 1 - len(str(number))].rstrip('-')}-{number}"
    return name


def as_skill(document: Document, name: str) -> tuple[str, str]:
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
    description = _description(said)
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
