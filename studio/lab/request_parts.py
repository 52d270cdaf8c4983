"""The pieces from which the lab's requests to a model are put together."""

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


def latest(texts: Sequence[str], tokens: int) -> int:
    """The index from which the last texts fit. The very last always does."""
    start = len(texts)
    while start > 0 and (tokens := tokens - estimate_tokens(texts[start - 1])) >= 0:
        start -= 1
    return max(0, min(start, len(texts) - 1))
