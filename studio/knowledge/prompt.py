"""What an agent is given, part by part."""

from dataclasses import dataclass

from studio.wording import counted


def estimate_tokens(text: str) -> int:
    """About four bytes of UTF-8 to a token. Real tokenisers need a download and differ by model."""
    return (len(text.encode(errors="replace")) + 3) // 4


def in_words(tokens: int) -> str:
    """For a reader who does not count in tokens."""
    return f"about {counted(round(tokens * 0.75), 'word')}"


@dataclass(frozen=True)
class Part:
    label: str
    text: str
    path: str = ""
    why: str = ""  # For a principle, the words that matched.

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text)


@dataclass(frozen=True)
class Prompt:
    parts: tuple[Part, ...]
    joiner: str = "\n\n"

    @property
    def text(self) -> str:
        return self.joiner.join(part.text for part in self.parts)

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text)
