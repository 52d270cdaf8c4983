"""Tells claims about today from records of the past and from examples, which may name what is not there."""

import re

from studio.knowledge.entry import Entry

_DATE = r"20\d\d[-/.]?[01]\d[-/.]?[0-3]\d"
_DIARY_PATH = re.compile(
    rf"{_DATE}|(?:^|[/_.-])(?:change-?log|journal|diary|history|progress|archived?|sessions?|logs|post-?mortems?)"
    r"(?:/|(?:[_-]archive)?\.\w+$)|/(?:decisions|log)\.md$",
    re.I,
)
_DIARY_HEADING = re.compile(
    rf"{_DATE}|\b(?:change ?log|history|recent(?:ly)? (?:changes|work|updates)|completed|removed|deleted)\b", re.I
)
_PAST = re.compile(
    r"\b(?:replace[sd]|renamed|legacy|remov(?:ed|al)|earlier|delet(?:ed|ion)|dropped|retired|deprecated"
    r"|obsolete|former(?:ly)?|previous(?:ly)?|originally|no longer|used to|(?:moved|migrated|extracted|merged) "
    r"(?:from|to|into)|supersed\w+|old|gone|(?:does not|doesn't|never) exist\w*|there is no"
    r"|удал[её]н\w*|переименован\w*|замен[её]н\w*|устарел\w*|раньше)\b|~~|已删除|已移除|废弃|旧|削除|以前",
    re.I,
)
_ITSELF_WAS = re.compile(r"\S+ (?:\w+ )?(?:was|were)\b")
_EXAMPLE = re.compile(r"\be\.g\.|\bexample\b", re.I)
_SENTENCE_BREAK = re.compile(r"[.!?]\s|[。！？]|\n\s*(?=[-*+|#]|\d+[.)] |\n)")
_QUOTED = re.compile(r"`[^`\n]*`|\S*[/_]\S*")
_HEADING = re.compile(r"^#{1,6} .*", re.M)
_REACH = 400  # Characters on each side.


def is_diary(entry: Entry) -> bool:
    return bool(_DIARY_PATH.search(entry.path) or _DIARY_HEADING.search(entry.group))


def claims_today(entry: Entry, at: int) -> bool:
    """Whether what stands at this offset in its text is said of this repository as it is now."""
    return not (is_diary(entry) or _tells_of_the_past(entry.text, at) or _is_example(entry, at))


def _is_example(entry: Entry, at: int) -> bool:
    """Many skills are written for any project, so their examples match its files only by chance."""
    if "/skills/" not in f"/{entry.path}":
        return False
    before = entry.text[:at]
    return before.count("```") % 2 == 1 or bool(_EXAMPLE.search(before.rpartition("\n")[2]))


def _tells_of_the_past(text: str, at: int) -> bool:
    """Whether the sentence at this offset, or the heading above it, does."""
    before = _SENTENCE_BREAK.split(text[max(0, at - _REACH) : at])[-1]
    after = _SENTENCE_BREAK.split(text[at : at + _REACH])[0]
    headings = _HEADING.findall(text, 0, at)
    is_past = _PAST.search(_QUOTED.sub(" ", before + after)) or _ITSELF_WAS.match(after)
    return bool(is_past or (headings and _DIARY_HEADING.search(headings[-1])))
