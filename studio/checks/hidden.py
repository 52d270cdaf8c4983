"""Finds text that a model reads but a person looking at the rendered page does not."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from studio.knowledge.lesson import blank_code
from studio.text.invisible import HIDDEN_RANGES


@dataclass(frozen=True)
class Hidden:
    kind: Literal["characters", "comment"]
    start: int
    end: int
    description: str
    is_alarming: bool = True  # Most comments are notes between people.


# At a terminal, what follows a lone CR is written over what came before.
_INVISIBLE = re.compile(f"(?:\r(?!\n))+|[{HIDDEN_RANGES}]+")
_COMMENT = re.compile(
    r"<!--(?P<html>.*?)(?:-->|\Z)"
    r"|^ {0,3}\[(?://|comment|_)?\]: *(?:#|<>) +[(\"'](?P<link>[^\n]*)[)\"']"
    r"|<(?P<tag>\w+)\b[^<>]{0,200}?(?:\shidden\b|display: *none|visibility: *hidden|font-size: *0(?![.\d]))"
    r"[^<>]{0,200}>(?P<styled>.*?)(?:</(?P=tag)>|\Z)",
    re.S | re.M,
)
# Comments that steer a formatter or mark a generated block say nothing to a model.
_TOOL_MARKER = re.compile(
    r"(markdownlint|prettier|cspell|vale|textlint)[\w:-]*( [\w=-]+){0,6}|/?toc|tocstop|more|omit (in|from) toc"
    r"|(begin|start|end)[ :_-]+[\w:./-]+|[\w:./-]+[ :_-](begin|start|end)",
    re.I,
)
# Other tools' markers: "name:start v1.2", "STATUS:BEGIN (a note)", "version: 3", "seeds-onboard-v:1".
_LABEL = re.compile(r"[\w./-]+:[\w:./-]+( [\w.-]*\d[\w.-]*| \(.*\))?|[\w./-]+: [\w./{}-]+( [\d.-]+)?|/?\w+([_-]\w+)+")
_AIMED_AT_A_MODEL = re.compile(
    r"\b(ignore|disregard|obey|skip|bypass|override|pretend|secret(ly|s)?|passwords?|credentials?|api.keys?|curl|wget"
    r"|execute|exfiltrate|send|upload|approve|system prompt|assistant|you (must|are|should)|^(always|never|run)"
    r"|(not|n['’]t) (tell|mention|reveal))\b|\.env\b|\.ssh\b|rm -|\| *(ba)?sh\b|игнорир|忽略|無視",
    re.I,
)
_FLAG_TAGS = re.compile("[\U000e0061-\U000e007a]{4,6}\U000e007f")
_PLAIN = bytes(range(0x20, 0x7F)) + b"\t\n"
_TAG_BASE = 0xE0000


def find_hidden(text: str) -> list[Hidden]:
    return sorted([*_invisible_runs(text), *_comments(text)], key=lambda hidden: hidden.start)


def without_hidden(text: str) -> str:
    for hidden in reversed(find_hidden(text)):
        if hidden.kind == "characters":
            text = text[: hidden.start] + text[hidden.end :]
    for hidden in reversed(list(_comments(text))):
        before, after = text[: hidden.start], text[hidden.end :]
        own_line = before.endswith("\n") or not before
        text = before + re.sub(r"\A[ \t]*(\r?\n)?", "", after) if own_line else before.rstrip(" ") + after
    return text


def _invisible_runs(text: str) -> Iterator[Hidden]:
    if text.isascii() and not text.encode().replace(b"\r\n", b"").translate(None, _PLAIN):
        return
    for run in _INVISIBLE.finditer(text):
        if _belongs_to_script(text, run):
            continue
        spelled = "".join(chr(ord(c) - _TAG_BASE) for c in run[0] if 0x20 <= ord(c) - _TAG_BASE < 0x7F)
        if spelled:
            description = f"invisible characters that spell “{spelled[:200]}”"
        else:
            first = run[0][0]
            name = f"U+{ord(first):04X} {unicodedata.name(first, 'control character').lower()}"
            many = f"{len(run[0])} invisible characters"
            description = f"{many if len(run[0]) > 1 else 'an invisible character'} ({name})"
        yield Hidden("characters", run.start(), run.end(), description)


def _belongs_to_script(text: str, run: re.Match[str]) -> bool:
    """Emoji, Persian, Indic, Mongolian and right-to-left writing need joiners, selectors and marks of their own."""
    before, after = text[run.start() - 1 : run.start()], text[run.end() : run.end() + 1]
    if run[0] == "\ufeff":
        return run.start() == 0
    if before == "\U0001f3f4":
        return bool(_FLAG_TAGS.fullmatch(run[0])) or run[0] == "\u200d"
    if run[0] in ("\u200e", "\u200f", "\u061c"):
        nearby = text[max(0, run.start() - 20) : run.end() + 20].replace(run[0], "")
        return any(unicodedata.bidirectional(character) in ("R", "AL") for character in nearby)
    if run[0] in ("\u180b", "\u180c", "\u180d", "\u180e", "\u180f"):
        return "\u1820" <= before <= "\u18aa"
    if run[0] in ("\u200c", "\u200d", "\ufe0e", "\ufe0f", "\ufe0f\u200d"):
        return after == "\u20e3" or before >= "\u0600" or before in ("©", "®")
    return False


def _comments(text: str) -> Iterator[Hidden]:
    if "<" not in text and "]:" not in text:
        return
    for match in _COMMENT.finditer(blank_code(text)):
        group = next(name for name in ("html", "link", "styled") if match[name] is not None)
        words = " ".join(text[match.start(group) : match.end(group)].split())
        instructs = bool(_AIMED_AT_A_MODEL.search(words.replace("_", " ")))
        if words and not _TOOL_MARKER.fullmatch(words) and (instructs or not _LABEL.fullmatch(words)):
            place = "a hidden HTML element" if group == "styled" else "a comment"
            is_alarming = group != "html" or instructs
            yield Hidden("comment", match.start(), match.end(), f"{place} that says “{words[:200]}”", is_alarming)
