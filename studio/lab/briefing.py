"""Gives a model as much as fits, in order of importance."""

from collections.abc import Sequence

from studio.assets import resource_text
from studio.llm import estimate_tokens


def instructions(name: str) -> str:
    return resource_text(f"instructions/lab/{name}.md").strip()


def section(title: str, text: str) -> str:
    return f"# {title}\n{text.strip()}" if text.strip() else ""


def bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def joined(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))


def clipped(text: str, tokens: int) -> str:
    """The start of `text`, with a mark where the rest was left out."""
    size = estimate_tokens(text)
    return text if size <= tokens else f"{text[: len(text) * max(tokens, 0) // size]}\n[the rest is left out]"


def fair_shares(texts: Sequence[str], tokens: int) -> list[str]:
    """Short texts stay whole; the long ones share what is left."""
    shown = list(texts)
    order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    for done, index in enumerate(order):
        shown[index] = clipped(texts[index], tokens // (len(texts) - done))
        tokens -= estimate_tokens(shown[index])
    return shown


def latest(texts: Sequence[str], tokens: int) -> int:
    """The index from which the last texts fit. The very last always does."""
    start = len(texts)
    while start > 0 and (tokens := tokens - estimate_tokens(texts[start - 1])) >= 0:
        start -= 1
    return max(0, min(start, len(texts) - 1))
