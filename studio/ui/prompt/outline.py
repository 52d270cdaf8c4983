"""A prompt as rows to choose from: the whole, each part in order, and what is left out."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime

from studio.knowledge.design_records import decision_records_among
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent
from studio.knowledge.loading import CERTAINTY_LABELS, WHEN_LABELS, Context, ContextFile, Cut, Loading
from studio.knowledge.paths import folder_of, label_of, name_of
from studio.knowledge.prompt import Prompt, estimate_tokens
from studio.knowledge.real_prompt import RealPrompt
from studio.knowledge.tools import TOOLS
from studio.text.encoding import with_lf
from studio.ui.loading_marks import ICONS, headline, least_sure, tone_of
from studio.ui.widgets.row_list import Row
from studio.ui.wording import age
from studio.wording import counted
from studio.workspace import Snapshot

_ASSUMED = "Assumed. The studio cannot see what builds this prompt, so more or less may be loaded."
_NOT_NOW = {"matching": "Not loaded for these files", "on-demand": WHEN_LABELS["on-demand"]}


@dataclass(frozen=True)
class Passage:
    """Text that is given, or where there is a `cut`, a note of why and the text that is lost to it."""

    text: str
    cut: str = ""


@dataclass(frozen=True)
class PromptExcerpt:
    passages: tuple[Passage, ...] = ()
    caption: str = ""
    notice: str = ""
    tone: str = "warning"
    icon: str = ""
    unread: str = ""  # A file that is not given. There can be thousands, so it is read once its row is chosen.


@dataclass(frozen=True)
class PromptOutline:
    text: str
    tokens: int
    rows: tuple[Row, ...]
    sureness: str
    can_be_observed: bool = False
    is_observed: bool = False
    matches: tuple[str, ...] = ()
    has_principles: bool = False
    decision_records: tuple[str, ...] = ()


def context_outline(snapshot: Snapshot, context: Context) -> PromptOutline:
    tool, prompt = TOOLS[context.tool], context.prompt
    caption = f"What {tool.label} is given from this workspace. It adds instructions of its own."
    cuts = {file.path: file.loading.cut for file in context.files if file.loading.cut and file.is_loaded}
    rows = [_whole(prompt, cuts, caption)]
    shelves: dict[str, list[Row]] = defaultdict(list)
    for file in sorted(context.files, key=lambda file: 0 if file.is_loaded else 1 + file.loading.rank):
        shelf = "Loaded, with estimated tokens" if file.is_loaded else _NOT_NOW.get(file.loading.when, "Never read")
        shelves[shelf].append(_file_row(snapshot, file))
    for shelf, members in shelves.items():
        rows += [Row(f"shelf:{shelf}", shelf, heading=True), *members]
    version = f", {tool.label} {tool.checked_against}" if tool.checked_against else ""
    return PromptOutline(prompt.text, prompt.tokens, tuple(rows), f"{CERTAINTY_LABELS[tool.certainty]}{version}.")


def _file_row(snapshot: Snapshot, file: ContextFile) -> Row:
    loading, path = file.loading, file.path
    notice = f"{headline(loading)}. {loading.why}"
    passages = _with_cut(snapshot, path, file.text, loading.cut) if file.is_loaded else (Passage(file.text),)
    excerpt = PromptExcerpt(
        passages, path, notice, tone_of(loading), ICONS[loading.when], "" if file.is_loaded else path
    )
    title, place = name_of(path), folder_of(path)
    if title.lower() == "skill.md":
        title, place = label_of(path), folder_of(place)
    badge = "cut off" if loading.cut else f"{file.tokens:,}" if file.text else ""
    return Row(path, title, f"{place}/" if place else "", badge, tone_of(loading), ICONS[loading.when], value=excerpt)


def _with_cut(snapshot: Snapshot, path: str, text: str, cut: Cut | None) -> tuple[Passage, ...]:
    given = Passage(text.strip("\n"))
    if cut is None:
        return (given,)
    return given, Passage(with_lf(snapshot.document(path).text[cut.offset :]).strip("\n"), f"Cut off here. {cut.why}")


def _whole(prompt: Prompt, cuts: dict[str, Cut], caption: str) -> Row:
    passages, waiting = [], []
    for part in prompt.parts:
        waiting.append(part.text)
        if cut := cuts.get(part.path):
            passages += [Passage(prompt.joiner.join(waiting)), Passage("", f"{part.path} is cut off here. {cut.why}")]
            waiting = []
    passages += [Passage(prompt.joiner.join(waiting))] if waiting else []
    excerpt = PromptExcerpt(tuple(passages), caption if prompt.parts else "Nothing in this workspace is given to it.")
    return Row("whole", "Whole prompt", badge=f"{prompt.tokens:,}", tone="accent", value=excerpt)


def agent_outline(snapshot: Snapshot, agent: Agent, task: str, design: str) -> PromptOutline:
    if real := snapshot.real_prompts.get(agent.id):
        return _real_outline(snapshot, agent, real)
    has_principles = bool(layout_of(agent).principles(snapshot, agent))
    prompt = snapshot.prompt(agent, task if has_principles else "", design)
    matches = tuple(f"{part.label}. {part.why}." for part in prompt.parts if part.why)
    loadings = {info.path: snapshot.loading(info.path) for info in agent.documents if info.access != "log"}
    certainty = least_sure(loadings.values())
    sureness = _ASSUMED if certainty == "assumed" else f"{CERTAINTY_LABELS[certainty]}."
    rows = _parts(snapshot, prompt, loadings, "The studio's idea of it" if certainty == "assumed" else "")
    rows += _on_demand(snapshot, prompt, loadings) + _left_out(
        snapshot, agent, {p for p, each in loadings.items() if each.cut}
    )
    records = tuple(decision_records_among(snapshot.paths))
    if records and all(part.path for part in snapshot.prompt(agent, "?").parts):  # A design comes only with a task.
        records = ()
    sure = (sureness, certainty == "assumed", False)
    return PromptOutline(prompt.text, prompt.tokens, tuple(rows), *sure, matches, has_principles, records)


def _real_outline(snapshot: Snapshot, agent: Agent, real: RealPrompt) -> PromptOutline:
    tokens, printed = (
        estimate_tokens(real.text),
        PromptExcerpt((Passage(real.text),), "Exactly what your command printed"),
    )
    rows = [Row("whole", "Whole prompt", badge=f"{tokens:,}", tone="accent", value=printed)]
    rows.append(Row("found", "Found in it", heading=True))
    for info in agent.documents:
        if texts := [e.text for e in snapshot.document(info.path).entries if real.knows(e) and not real.misses(e)]:
            excerpt = PromptExcerpt((Passage("\n\n".join(texts)),), info.path)
            rows.append(Row(info.path, info.label, badge=counted(len(texts), "entry", "entries"), value=excerpt))
    sureness = f"Checked against the prompt that your command printed ({age(datetime.fromisoformat(real.printed))})."
    return PromptOutline(real.text, tokens, (*rows, *_left_out(snapshot, agent)), sureness, True, True)


def _parts(snapshot: Snapshot, prompt: Prompt, loadings: dict[str, Loading], caption: str) -> list[Row]:
    cuts = {path: loading.cut for path, loading in loadings.items() if loading.cut}
    rows = [_whole(prompt, cuts, caption or "What the agent is given")]
    rows += [Row("parts", "In order, with estimated tokens", heading=True)] if prompt.parts else []
    for part in prompt.parts:
        share, cut = f"{part.tokens / max(prompt.tokens, 1):.0%} of the prompt", cuts.get(part.path)
        caption = " · ".join(filter(None, (part.path, share, part.why)))
        excerpt = PromptExcerpt(_with_cut(snapshot, part.path, part.text, cut), caption)
        badge, tone = ("cut off", "warning") if cut else (f"{part.tokens:,}", "success" if part.why else "neutral")
        rows.append(Row(f"{part.path}:{part.label}", part.label, badge=badge, tone=tone, value=excerpt))
    return rows


def _on_demand(snapshot: Snapshot, prompt: Prompt, loadings: dict[str, Loading]) -> list[Row]:
    given = {part.path for part in prompt.parts}
    later = [(path, each) for path, each in loadings.items() if each.when in _NOT_NOW and path not in given]
    rows = [_file_row(snapshot, ContextFile(path, loading)) for path, loading in later]
    return [Row("later", "Read only when needed", heading=True), *rows] if rows else []


def _left_out(snapshot: Snapshot, agent: Agent, cut_files: Container[str] = ()) -> list[Row]:
    texts: dict[tuple[bool, str, str], list[str]] = defaultdict(list)
    for entry in snapshot.entries(agent):
        if entry.path not in cut_files and (reason := snapshot.never_loaded(entry)):
            texts[snapshot.is_assumed(entry), entry.path, reason].append(entry.text)
    rows: dict[str, Row] = {}
    for (is_assumed, path, reason), entries in sorted(texts.items(), key=lambda item: item[0][0]):
        heading = "Probably not loaded" if is_assumed else "Not loaded"
        rows.setdefault(heading, Row(heading, heading, heading=True))
        info, size = snapshot.info(path), counted(len(entries), "entry", "entries")
        excerpt = PromptExcerpt((Passage("\n\n".join(entries)),), path, reason)
        key = f"{path}:{reason}"
        rows[key] = Row(key, info.label if info else path, reason, size, "warning", value=excerpt)
    return list(rows.values())
