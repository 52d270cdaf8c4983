"""The prompt that a person's own harness printed, and which of an agent's entries were in it."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from studio.knowledge.entry import Entry, digest_of
from studio.knowledge.loading import Loading
from studio.text.encoding import folded
from studio.wording import counted

_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\[nrt]")
_STRING = re.compile(r'"((?>[^"\\]|\\.)*+)"(?!\s*:)')
_OPENING_WORDS = 8
_REASONS = {
    "given": "",
    "begun": "Only the beginning is in the prompt that your command printed.",
    "missing": "The prompt that your command printed does not have this.",
}
_LIKE_ITS_LIST = "The rest of this list was not in the prompt that your command printed, so this probably is not."


@dataclass(frozen=True)
class RealPrompt:
    text: str
    printed: str  # When, in ISO 8601.
    lists: Mapping[str, Mapping[str, str]]  # By file and group, then by an entry's digest: a key of _REASONS.

    @classmethod
    def compared(cls, text: str, printed: str, entries: Iterable[Entry]) -> "RealPrompt":
        """Words are compared, since a harness adds bullets, wraps lines and may print JSON."""
        words = _words(text)
        lists: dict[str, dict[str, str]] = {}
        for entry in entries:
            texts = _STRING.findall(entry.text) if entry.literal else [entry.text]
            if parts := [part for part in map(_words, texts) if part.strip()]:
                lists.setdefault(_list_of(entry), {})[digest_of(entry.text)] = _state(parts, words)
        return cls(text, printed, lists)

    def knows(self, entry: Entry) -> bool:
        return digest_of(entry.text) in self.lists.get(_list_of(entry), ())

    def misses(self, entry: Entry) -> str | None:
        """Why it is not given, or nothing. A newer entry is judged by its list, and None says that is new too."""
        if not (states := self.lists.get(_list_of(entry))):
            return None
        if state := states.get(digest_of(entry.text)):
            return _REASONS[state]
        return _LIKE_ITS_LIST if set(states.values()) == {"missing"} else ""

    def loading(self, entries: Sequence[Entry]) -> Loading | None:
        """Of the document that has these entries."""
        if not (known := [entry for entry in entries if self.knows(entry)]):
            return None
        found = sum(self.misses(entry) != _REASONS["missing"] for entry in known)
        if not found:
            return Loading("never", "None of it is in the prompt that your command printed.", "checked")
        share = "all of it" if found == len(known) else f"{found:,} of its {counted(len(known), 'entry', 'entries')}"
        return Loading("always", f"The prompt that your command printed has {share}.", "checked")


def _list_of(entry: Entry) -> str:
    return f"{entry.path}\n{entry.group}"


def _words(text: str) -> str:
    unescaped = _ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"'), text)
    return " ".join(["", *re.findall(r"[^\W_]+", folded(unescaped)), ""])


def _state(parts: list[str], prompt: str) -> str:
    if all(part in prompt for part in parts):
        return "given"
    opening = parts[0].split()[:_OPENING_WORDS]
    return "begun" if len(opening) == _OPENING_WORDS and " ".join(opening) in prompt else "missing"
