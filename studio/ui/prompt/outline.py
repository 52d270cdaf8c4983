"""A prompt as rows to choose from: the whole, each part in order, and what never loads."""

from collections import defaultdict
from dataclasses import dataclass

from studio.knowledge.design_records import decision_records_among
from studio.knowledge.layouts.base import Agent
from studio.knowledge.prompt import Prompt
from studio.ui.widgets.row_list import Row
from studio.wording import counted
from studio.workspace import Snapshot


@dataclass(frozen=True)
class Excerpt:
    text: str
    caption: str
    warning: str = ""


@dataclass(frozen=True)
class PromptOutline:
    text: str
    tokens: int
    rows: tuple[Row, ...]
    matches: tuple[str, ...]
    takes_a_task: bool
    decision_records: tuple[str, ...]


def outline(snapshot: Snapshot, agent: Agent, task: str, design: str) -> PromptOutline:
    prompt = snapshot.prompt(agent, task, design)
    takes_a_task = any(not part.path for part in (prompt if task else snapshot.prompt(agent, "?")).parts)
    matches = tuple(f"{part.label}. {part.why}." for part in prompt.parts if part.why)
    rows = (*_loaded(prompt), *_never_loaded(snapshot, agent))
    records = tuple(decision_records_among(snapshot.paths))
    return PromptOutline(prompt.text, prompt.tokens, rows, matches, takes_a_task, records)


def _loaded(prompt: Prompt) -> list[Row]:
    whole = Excerpt(prompt.text, "Exactly what the agent is given" if prompt.parts else "The agent is given nothing")
    rows = [Row("whole", "Whole prompt", badge=f"{prompt.tokens:,}", tone="accent", value=whole)]
    rows += [Row("parts", "In order, with estimated tokens", heading=True)] if prompt.parts else []
    for part in prompt.parts:
        share = f"{part.tokens / max(prompt.tokens, 1):.0%} of the prompt"
        excerpt = Excerpt(part.text.strip("\n"), " · ".join(filter(None, (part.path, share, part.why))))
        tone = "success" if part.why else "neutral"
        rows.append(Row(f"{part.path}:{part.label}", part.label, badge=f"{part.tokens:,}", tone=tone, value=excerpt))
    return rows


def _never_loaded(snapshot: Snapshot, agent: Agent) -> list[Row]:
    texts: dict[tuple[str, str], list[str]] = defaultdict(list)
    for entry in snapshot.entries(agent):
        if reason := snapshot.never_loaded(entry):
            texts[entry.path, reason].append(entry.text)
    rows = [Row("never", "Never loaded", heading=True)] if texts else []
    for (path, reason), entries in texts.items():
        info = snapshot.info(path)
        excerpt = Excerpt("\n\n".join(entries), path, reason)
        size = counted(len(entries), "entry", "entries")
        rows.append(Row(f"{path}:{reason}", info.label if info else path, reason, size, "warning", value=excerpt))
    return rows
