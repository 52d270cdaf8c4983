"""When a file reaches an agent, why, and how sure we are of it."""

from dataclasses import dataclass
from typing import Literal

from studio.knowledge.prompt import Part, Prompt, estimate_tokens

When = Literal["always", "matching", "on-demand", "never"]
Certainty = Literal["checked", "docs", "assumed"]
Alarm = Literal["", "hint", "warning"]

WHEN_LABELS: dict[When, str] = {
    "always": "Always loaded",
    "matching": "Loaded for matching files",
    "on-demand": "Read on demand",
    "never": "Never read",
}
CERTAINTY_LABELS: dict[Certainty, str] = {
    "checked": "Checked against the real program",
    "docs": "Taken from the tool's documentation",
    "assumed": "Assumed",
}


@dataclass(frozen=True)
class Cut:
    offset: int  # In the document's text. Nothing from here on is given.
    why: str


@dataclass(frozen=True)
class Loading:
    when: When
    why: str
    certainty: Certainty = "assumed"
    tool: str = ""  # The name of the tool that it is true of, if it is one's.
    cut: Cut | None = None
    alarm: Alarm = ""  # Set where the file's writer would expect it to load, and it does not.
    hidden_by: str = ""  # The file that is read in its place, and that could import it.

    @property
    def rank(self) -> int:
        """Sorts the most often loaded first."""
        return list(WHEN_LABELS).index(self.when)

    def misses(self, end: int) -> str:
        """Why text that ends at this offset is not given, or nothing."""
        if self.when == "never":
            return self.why
        return self.cut.why if self.cut and end > self.cut.offset else ""


@dataclass(frozen=True)
class ContextFile:
    path: str
    loading: Loading
    text: str = ""  # What is given of it now. Of a file that is read on demand, that is at most its description.

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text)

    @property
    def is_loaded(self) -> bool:
        """Whether its body is given, up to any cut."""
        return bool(self.text) and self.loading.when in ("always", "matching")


@dataclass(frozen=True)
class Context:
    """What one tool is given. The files that it gets come first, in its order."""

    tool: str
    folder: str
    touching: tuple[str, ...]
    files: tuple[ContextFile, ...]

    @property
    def prompt(self) -> Prompt:
        return Prompt(tuple(Part(file.path, file.text, file.path) for file in self.files if file.text))


def cut_at(text: str, why: str, *, size: int, lines: int | None = None, start: int = 0) -> Cut | None:
    """Where a limit in bytes, and in lines, falls in the text from `start` on."""
    kept = "\n".join(text[start:].split("\n")[:lines]).encode(errors="replace")[:size].decode(errors="ignore")
    offset = start + len(kept)
    return Cut(offset, why) if text[offset:].strip() else None
