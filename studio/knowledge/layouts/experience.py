"""Experience trees: a soul, and JSON files of tone, tools, patterns and disciplines."""

import json
from collections import defaultdict
from collections.abc import Sequence

from studio.knowledge.document import Document, File, parse
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import Access, Agent, DocumentInfo, Layout, LessonPlace, Tree
from studio.knowledge.log_format import log_number
from studio.knowledge.paths import folder_of, in_words, join, label_of, name_of, stem_of
from studio.knowledge.prompt import Part, Prompt

_DISCIPLINES = "Disciplines"
# Each file's loaded fields in prompt order, with the line that one value becomes.
_LINES = {
    "soul": {"name": "", "role": "", "purpose": "{}", "boundaries": "{}"},
    "tone": {"style": "Communication: {}", "principles": "- {}"},
    "tools": {"strategy": "Tool strategy: {}", "search_tips": "Search: {}", "vision_strategy": "Vision: {}"},
    "discipline": {"discipline": "", "what_to_watch": "- Watch: {}", "learned": "- Learned: {}"},
    "patterns": {"cross_discipline": "- {}", "project_specific": "- {}"},
}
_PATTERN_HEADINGS = {"cross_discipline": "Cross-Discipline Patterns", "project_specific": "Project-Specific"}
_EMPTY: dict[str, dict[str, object]] = {
    "tone": {"principles": []},
    "patterns": {"cross_discipline": [], "project_specific": [], "lessons_from_benchmarks": []},
    "discipline": {"what_to_watch": [], "common_superintendent_questions": [], "learned": []},
}


class Experience(Layout):
    name = "experience"
    label = "Experience"
    summary = "One assistant, with a soul and JSON lists of what it has learned in each discipline."
    order = 10
    endings = (".json",)
    word_joiner = "_"
    read_to_discover = ("soul.json",)
    keeps_log = answers_questions = True

    def discover(self, tree: Tree, paths: Sequence[str]) -> list[Agent]:
        files: dict[str, dict[str, str]] = defaultdict(dict)
        disciplines: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            folder = folder_of(path)
            if name_of(folder).lower() == "disciplines":
                disciplines[folder_of(folder)].append(path)
            else:
                files[folder][name_of(path).lower()] = path
        roots = sorted({*disciplines, *(folder for folder, names in files.items() if "patterns.json" in names)})
        agents = []
        for root in roots:
            above = files[folder_of(root)] if root and folder_of(root) not in roots else {}
            soul = files[root].get("soul.json") or (files[folder_of(root)].get("soul.json") if root else None)
            if soul:
                documents = _documents(root, files[root], {"soul.json": soul, **above}, disciplines[root])
                agents.append(Agent(root or ".", _name(tree, soul, root), self.name, root, documents))
        return agents

    def prompt(self, tree: Tree, agent: Agent, task: str, design: str) -> Prompt:
        order = list(_LINES)
        used = [info for info in agent.documents if not info.twin_of and info.access != "log"]
        parts, extras = [], []
        for info in sorted(used, key=lambda i: order.index(_role(i.path)) if _role(i.path) in order else len(order)):
            role = _role(info.path)
            if role not in _LINES and not tree.config.loaded:
                continue
            values: dict[str, list[str]] = defaultdict(list)
            for entry in tree.document(info.path).readable().entries:
                if entry.text and not (entry.literal and entry.text == "null"):
                    values[entry.group].append(entry.text)
            if lines := _lines(role, values, info.path):
                parts.append(Part(info.label, "\n".join(lines), info.path))
            for group, texts in values.items():
                if group not in _LINES.get(role, ()) and _also_loaded(tree, group):
                    title = f"{info.label}: {in_words(group)}"
                    extras.append(Part(title, "\n".join(["", f"### {title}", *(f"- {t}" for t in texts)]), info.path))
        return Prompt((*parts, *extras), "\n")

    def never_loaded(self, tree: Tree, agent: Agent, entry: Entry) -> str:
        """The harness is the user's own code, so none of this is certain."""
        if twin := next((info.twin_of for info in agent.documents if info.path == entry.path), ""):
            return f"The agent is probably given {twin} in place of this copy."
        if entry.group in _LINES.get(_role(entry.path), ()) or _also_loaded(tree, entry.group):
            return ""
        return f"“{in_words(entry.group) or label_of(entry.path)}” is probably not part of the agent's prompt."

    def writable(self, tree: Tree, agent: Agent) -> list[str]:
        present = super().writable(tree, agent)
        roles = {_role(path) for path in present}
        return present + [join(agent.root, f"{r}.json") for r in ("tone", "tools", "patterns") if r not in roles]

    def places(self, tree: Tree, agent: Agent, document: Document) -> list[LessonPlace]:
        present = {entry.group for entry in document.entries} | {group.name for group in document.groups}
        fields = _LINES["tools"] if name_of(document.path).lower() == "tools.json" else ()
        absent = [LessonPlace(document.path, name, "field") for name in fields if name not in present]
        return super().places(tree, agent, document) + absent

    def folder_places(self, agent: Agent) -> dict[str, LessonPlace]:
        known = (folder_of(info.path) for info in agent.documents if info.section == _DISCIPLINES)
        return {"discipline": LessonPlace(next(known, join(agent.root, "disciplines")), "learned", "discipline")}

    def scaffold(self, agent: Agent, path: str) -> str:
        named = {"discipline": stem_of(path)} if _role(path) == "discipline" else {}
        return _dumped(named | _EMPTY.get(_role(path), {}))

    def starter(self) -> dict[str, File]:
        soul = {"name": "Assistant", "role": "A careful helper", "purpose": "Answer questions about this project."}
        files = {"identity/soul.json": soul, "identity/experience/patterns.json": _EMPTY["patterns"]}
        files["identity/experience/disciplines/general.json"] = {"discipline": "general"} | _EMPTY["discipline"]
        return {path: File(_dumped(value).encode()) for path, value in files.items()}


def discipline_path(folder: str, slug: str) -> str:
    return join(folder, f"{slug}.json")


def _dumped(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def _role(path: str) -> str:
    return "discipline" if name_of(folder_of(path)).lower() == "disciplines" else stem_of(path).lower()


def _also_loaded(tree: Tree, group: str) -> bool:
    return any(group == name or group.startswith(name + ".") for name in tree.config.loaded)


def _name(tree: Tree, soul: str, root: str) -> str:
    file = tree.file(soul)
    names = [entry.text for entry in parse(soul, file.data).entries if entry.group == "name"] if file else []
    return names[0].strip() if names and names[0].strip() else name_of(folder_of(soul) or root) or "Agent"


def _documents(
    root: str, own: dict[str, str], above: dict[str, str], disciplines: list[str]
) -> tuple[DocumentInfo, ...]:
    def info(path: str, section: str = "") -> DocumentInfo:
        access: Access = "log" if log_number(path) else "people" if name_of(path).lower() == "soul.json" else "open"
        return DocumentInfo(path, label_of(path), "open" if section else access, "json", section)

    infos = []
    for name in ("soul.json", "tone.json"):
        copies = list(dict.fromkeys(filter(None, (own.get(name), above.get(name)))))
        infos += [info(path) for path in copies[:1]]
        for path in copies[1:]:
            infos.append(DocumentInfo(path, f"{label_of(path)} (twin)", info(path).access, "json", twin_of=copies[0]))
    logs = sorted(filter(log_number, own), key=log_number)
    known = ("soul.json", "tone.json", "tools.json", "patterns.json", *logs)
    # Elsewhere than in a folder of its own, other JSON beside the tree is as likely to be package.json.
    others = [name for name in own if name not in known] if name_of(root).lower() == "experience" else []
    infos += [info(own[name]) for name in ("tools.json", "patterns.json", *others) if name in own]
    infos += [info(path, _DISCIPLINES) for path in disciplines]
    return (*infos, *(info(own[name]) for name in logs))


def _lines(role: str, values: dict[str, list[str]], path: str) -> list[str]:
    lines = []
    if role == "soul" and (who := [*(f"You are {name}" for name in values.get("name", [])), *values.get("role", [])]):
        lines.append(". ".join(who) + ".")
    if role == "discipline":
        lines += ["", f"### {values.get('discipline', [stem_of(path)])[0]}"]
    for group, line in _LINES.get(role, {}).items():
        if role == "patterns" and values.get(group):
            lines += ["", f"### {_PATTERN_HEADINGS[group]}"]
        lines += [line.format(text) for text in values.get(group, []) if line]
    return lines


LAYOUT = Experience()
