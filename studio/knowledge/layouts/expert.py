"""Experts: numbered iterations that are sealed once committed, one draft, and a `current` link."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from studio.knowledge.change import Change, file_change
from studio.knowledge.document import LINK, File
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import Agent, DocumentInfo, Layout, LessonPlace, Tree, file_parts, request_parts
from studio.knowledge.loading import Loading
from studio.knowledge.paths import is_skill, join, label_of, name_of
from studio.knowledge.prompt import Prompt
from studio.text.encoding import decode

DRAFT, CURRENT, PROMPT_NAME = "DRAFT", "current", "expert-prompt.md"
DRAFT_MARK = File(b"This iteration is a draft. Making it current removes this file and seals it.\n")
_IN_ITERATION = re.compile(r"(?:(.*?)/)??iteration-(\d{1,9})/(.+)", re.I)
_LOADED_FIRST = ("memory.md", "pitfalls.md")


class IterationPath(NamedTuple):
    root: str
    number: int
    inside: str


def iteration_path(path: str) -> IterationPath | None:
    found = _IN_ITERATION.fullmatch(path)
    return IterationPath(found[1] or "", int(found[2]), found[3]) if found else None


@dataclass(frozen=True)
class Iteration:
    number: int
    folder: str
    files: tuple[str, ...]  # Every path in it, links and the draft mark included.
    is_draft: bool = False


@dataclass(frozen=True)
class Iterations:
    root: str
    all: tuple[Iteration, ...]
    link_target: str | None  # What `current` says, which may name nothing.

    @property
    def link(self) -> str:
        return join(self.root, CURRENT)

    @property
    def current(self) -> Iteration | None:
        return next((i for i in self.all if name_of(i.folder) == self.link_target), None)

    @property
    def draft(self) -> Iteration | None:
        return next((i for i in reversed(self.all) if i.is_draft), None)

    @property
    def basis(self) -> Iteration | None:
        """The iteration that a change is read against: the draft, or what the draft would be a copy of."""
        return self.draft or self.current or (self.all[-1] if self.all else None)

    @property
    def draft_folder(self) -> str:
        following = self.all[-1].number + 1 if self.all else 0
        return self.draft.folder if self.draft else join(self.root, f"iteration-{following}")


def iterations_of(tree: Tree, root: str) -> Iterations:
    folders: dict[tuple[int, str], list[str]] = defaultdict(list)
    for path in tree.paths:
        if path.startswith(root) and (place := iteration_path(path)) and place.root == root:
            folders[place.number, path.removesuffix(f"/{place.inside}")].append(path)
    target = _link_target(tree, root)
    iterations = []
    for (number, folder), files in sorted(folders.items()):
        by_hand = (number, folder) == max(folders) and name_of(folder) != target
        is_draft = f"{folder}/{DRAFT}" in files or (by_hand and not any(map(tree.is_committed, files)))
        iterations.append(Iteration(number, folder, tuple(files), is_draft))
    return Iterations(root, tuple(iterations), target)


def start_draft(tree: Tree, iterations: Iterations, source: Iteration | None) -> list[Change]:
    """Copies an iteration, without its links, as the new draft."""
    folder = iterations.draft_folder
    copies = {f"{folder}/{DRAFT}": DRAFT_MARK}
    for path in source.files if source else ():
        if source and (file := tree.file(path)) and file.mode != LINK and not tree.is_link(path):
            copies.setdefault(folder + path[len(source.folder) :], file)
    return [file_change(path, None, file, tie=folder) for path, file in copies.items()]


class Expert(Layout):
    name = "expert"
    label = "Experts"
    summary = "One expert whose skills, pitfalls and memory grow in numbered iterations."
    order = 30
    endings = (".md", ".json")  # JSON is no document here, but an iteration may hold nothing else.
    links = read_to_discover = (CURRENT,)
    has_iterations = True

    def discover(self, tree: Tree, paths: Sequence[str]) -> list[Agent]:
        roots: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            if "teration-" in path.lower() and (place := iteration_path(path)):
                roots[place.root].append(path)
        known = set(paths) if roots else set()
        agents = []
        for root, files in sorted(roots.items()):
            iterations = iterations_of(tree, root)
            prompt = join(root, PROMPT_NAME)
            # Evaluation runs and sprint notes are numbered too, but have none of an expert's files.
            if iterations.link in known or prompt in known or any(_is_loaded(path) for path in files):
                documents = [DocumentInfo(prompt, "Expert prompt", "people")] if prompt in known else []
                documents += [info for each in reversed(iterations.all) for info in _documents(each, known)]
                listed = {info.path for info in documents}
                others = [path for each in iterations.all for path in each.files if path not in listed]
                status = f"iteration {iterations.current.number}" if iterations.current else "no current iteration"
                name = name_of(root) or "expert"
                agents.append(
                    Agent(root or ".", name, self.name, root, tuple(documents), status, (iterations.link, *others))
                )
        return agents

    def prompt(self, tree: Tree, agent: Agent, task: str, design: str) -> Prompt:
        return iteration_prompt(tree, agent, iterations_of(tree, agent.root).current, task, design)

    def loading(self, tree: Tree, agent: Agent, info: DocumentInfo) -> Loading:
        place, link = iteration_path(info.path), _link_target(tree, agent.root)
        if place and info.access == "sealed" and not info.path.startswith(join(agent.root, f"{link}/")):
            return Loading("never", f"Iteration {place.number} is not the current one.")
        return super().loading(tree, agent, info)

    def never_loaded(self, tree: Tree, agent: Agent, entry: Entry) -> str:
        if _is_loaded(entry.path) or name_of(entry.path) == PROMPT_NAME:
            return ""
        return "Only an iteration's memory, pitfalls and skills are part of the prompt."

    def writable(self, tree: Tree, agent: Agent) -> list[str]:
        iterations = iterations_of(tree, agent.root)
        basis = iterations.basis
        own = [i.path[len(basis.folder) + 1 :] for i in agent.documents if basis and i.path in basis.files]
        missing = [name for name in _LOADED_FIRST if name not in map(str.lower, own)]
        return [f"{iterations.link}/{name}" for name in own + missing]

    def folder_places(self, agent: Agent) -> dict[str, LessonPlace]:
        return {"skill": LessonPlace(join(agent.root, f"{CURRENT}/skills"), kind="skill")}

    def new_path(self, agent: Agent, slug: str) -> str:
        return join(agent.root, f"{CURRENT}/{slug}.md")

    def is_sealed(self, tree: Tree, agent: Agent, path: str) -> bool:
        if not iteration_path(path):
            return False
        holders = [i for i in iterations_of(tree, agent.root).all if path.lower().startswith(i.folder.lower() + "/")]
        return any(not holder.is_draft and any(map(tree.is_committed, holder.files)) for holder in holders)

    def proposal_path(self, tree: Tree, agent: Agent, path: str) -> str:
        place = iteration_path(path)
        return f"{join(agent.root, CURRENT)}/{place.inside}" if place else path

    def locate(self, tree: Tree, agent: Agent, path: str) -> str:
        link = join(agent.root, CURRENT)
        if not path.startswith(link + "/"):
            return path
        basis = iterations_of(tree, agent.root).basis
        return basis.folder + path[len(link) :] if basis else path

    def route(self, tree: Tree, agent: Agent, paths: Sequence[str]) -> tuple[dict[str, str], list[Change]]:
        link = join(agent.root, CURRENT)
        aimed = [path for path in paths if path.startswith(link + "/")]
        if not aimed:
            return {}, []
        iterations = iterations_of(tree, agent.root)
        routes = {path: iterations.draft_folder + path[len(link) :] for path in aimed}
        return routes, [] if iterations.draft else start_draft(tree, iterations, iterations.basis)

    def completions(self, committed: Tree, tree: Tree, agent: Agent) -> dict[str, File]:
        draft = iterations_of(tree, agent.root).draft
        mark = f"{draft.folder}/{DRAFT}" if draft else ""
        unmarked = draft and mark not in draft.files and not any(map(committed.file, draft.files))
        return {mark: DRAFT_MARK} if unmarked else {}

    def starter(self) -> dict[str, File]:
        prompt = "# Expert\n\nYou know this product well. Your memory, pitfalls and skills are in current/.\n"
        return {
            f"expert-knowledge/{PROMPT_NAME}": File(prompt.encode()),
            "expert-knowledge/iteration-0/memory.md": File(b"# Memory\n"),
            "expert-knowledge/iteration-0/pitfalls.md": File(b"# Pitfalls\n"),
            f"expert-knowledge/{CURRENT}": File(b"iteration-0", LINK),
        }


def iteration_prompt(tree: Tree, agent: Agent, iteration: Iteration | None, task: str = "", design: str = "") -> Prompt:
    """The prompt as it would be with `iteration` current."""
    infos = [info for info in agent.documents if info.access == "people"]
    infos += [info for info in agent.documents if iteration and info.path in iteration.files and _is_loaded(info.path)]
    return Prompt((*file_parts(tree, infos), *request_parts(tree, task, design)))


def _link_target(tree: Tree, root: str) -> str | None:
    file = tree.file(join(root, CURRENT))
    if file is None:
        return None
    return decode(file.data[:1024])[0].strip().replace("\\", "/").removeprefix("./").rstrip("/")


def _is_loaded(path: str) -> bool:
    place = iteration_path(path)
    inside = place.inside.lower() if place else ""
    return inside in _LOADED_FIRST or (inside.startswith("skills/") and inside.endswith(".md") and is_skill(inside))


def _documents(iteration: Iteration, known: set[str]) -> list[DocumentInfo]:
    def rank(path: str) -> int:
        inside = path[len(iteration.folder) + 1 :].lower()
        return _LOADED_FIRST.index(inside) if inside in _LOADED_FIRST else len(_LOADED_FIRST) + (not is_skill(path))

    return [
        DocumentInfo(
            path,
            f"Skill: {label_of(path)}" if is_skill(path) else label_of(path),
            "open" if iteration.is_draft else "sealed",
            "whole" if is_skill(path) else None,
            f"Iteration {iteration.number}",
        )
        for path in sorted(iteration.files, key=rank)
        if path.lower().endswith(".md") and path in known
    ]


LAYOUT = Expert()
