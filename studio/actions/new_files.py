"""The changes that start a discipline, specialist, skill or file, or bring in Markdown that is already there."""

import re
from pathlib import Path

from studio.checks.skills import LONGEST_DESCRIPTION, LONGEST_NAME
from studio.errors import StudioError
from studio.knowledge.change import Change, file_change
from studio.knowledge.config import CONFIG_PATH, read_config
from studio.knowledge.document import File, parse
from studio.knowledge.entry_form import named_front_matter, slug_of
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent, Layout, skill_path
from studio.knowledge.layouts.experience import discipline_path
from studio.knowledge.layouts.notes import can_be_included
from studio.knowledge.layouts.specialist import definition_path
from studio.knowledge.paths import in_words
from studio.repository.disk import check_path, inside
from studio.review import Inbox
from studio.text.encoding import with_lf
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal

_SKILLS = ".claude/skills"


def new_discipline(snapshot: Snapshot, agent: Agent, name: str) -> Change:
    path = discipline_path(layout_of(agent).folder_places(agent)["discipline"].path, _slug(name, "_"))
    return _creation(snapshot, path, snapshot.scaffold(path))


def new_specialist(snapshot: Snapshot, name: str, description: str) -> Change:
    slug = _slug(name, "-")
    text = f"{_front_matter(slug, description)}\nYou are the {slug} specialist. {description.strip()}\n"
    return _creation(snapshot, definition_path(snapshot.agents, slug), text)


def new_skill(snapshot: Snapshot, expert: Agent | None, name: str, description: str) -> Change:
    slug = _slug(name, "-")
    if not slug.isascii():
        raise StudioError("A skill's name may only have the letters a to z, digits and hyphens.")
    folder = layout_of(expert).folder_places(expert)["skill"].path if expert else _SKILLS
    siblings = snapshot.under(snapshot.locate(folder)) if expert else []
    text = f"{_front_matter(slug, description)}\n# {in_words(slug)}\n"
    return _creation(snapshot, skill_path(folder, slug, siblings), text)


def new_file(snapshot: Snapshot, agent: Agent, name: str) -> Change:
    layout, ending = layout_of(agent), layout_of(agent).endings[0]
    stem = name.strip()[: -len(ending)] if name.strip().lower().endswith(ending) else name
    path = layout.new_path(agent, _slug(stem, layout.word_joiner))
    change = _creation(snapshot, path, snapshot.scaffold(path))
    located = snapshot.locate(path)
    if not snapshot.with_files({located: change.file_after()}).info(located):
        raise StudioError(f"{path} would not be part of {agent.name}'s knowledge.")
    return change


def propose_starter(workspace: Workspace, snapshot: Snapshot, layout: Layout) -> Proposal:
    files = layout.starter()
    if taken := [path for path in files if path in snapshot.listing]:
        raise StudioError(f"This starter would overwrite {taken[0]}, so it was not added.")
    changes = [file_change(path, None, file, tie="starter") for path, file in files.items()]
    proposal = Proposal(title=f"Starter: {layout.label}", origin="edits", rights="person")
    return Inbox(workspace).file(proposal.with_changes(changes))


def inclusion(snapshot: Snapshot, folder: Path, typed: str) -> tuple[Change, str]:
    """The change to the config, and the first document that it brings in."""
    import tomlkit

    if not typed.strip():
        raise StudioError("Name a file or a folder.")
    path = check_path(inside(folder, typed.strip()))
    found = [p for p in ([path] if path in snapshot.listing else snapshot.under(path)) if can_be_included(p)]
    if not found:
        raise StudioError(f"{path} is not a Markdown file or a folder that holds one, or git ignores it.")
    if all(map(snapshot.info, found)):
        raise StudioError(f"{path} is in the tree already.")
    if snapshot.config.problem:
        raise StudioError(f"{snapshot.config.problem} Mend that file first.")
    old = snapshot.file(CONFIG_PATH)
    document = parse(CONFIG_PATH, old.data if old else b"format = 1\n")
    table = tomlkit.parse(with_lf(document.text))
    key = next((key for key in table if key.lower() == "include"), "include")
    if isinstance(included := table.get(key), list):
        included.append(path)
    else:
        table[key] = [*([str(included)] if included else []), path]
    new = File(document.retyped(tomlkit.dumps(table)))
    grown = snapshot.with_files({CONFIG_PATH: new})
    if (first := next((p for p in found if grown.info(p) and not snapshot.info(p)), None)) is None:
        raise StudioError(read_config(new.data).problem or f"{path} is a link, or {CONFIG_PATH} excludes it.")
    return file_change(CONFIG_PATH, old, new, reasoning=f"Treat {path} as knowledge."), first


def _slug(name: str, joiner: str) -> str:
    if re.search(r"[/\\]", name):
        raise StudioError(f"“{name}” is a path. Give just a name.")
    slug = slug_of(name, joiner, None)
    if not slug:
        raise StudioError("Give it a name.")
    if len(slug) > LONGEST_NAME:
        raise StudioError(f"The name is longer than {LONGEST_NAME} characters.")
    return slug


def _front_matter(name: str, description: str) -> str:
    description = " ".join(description.split())
    if not 0 < len(description) <= LONGEST_DESCRIPTION:
        raise StudioError(f"Say what it is for, in at most {LONGEST_DESCRIPTION:,} characters.")
    return named_front_matter(name, description)


def _creation(snapshot: Snapshot, path: str, text: str) -> Change:
    located = snapshot.locate(path).casefold()
    if taken := next((known for known in snapshot.listing if known.casefold() == located), None):
        raise StudioError(f"{taken} exists already.")
    return file_change(path, None, File(text.encode()))
