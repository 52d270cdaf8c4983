"""Tells claims about today from records of the past, which rightly name what is gone."""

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
_SENTENCE_BREAK = re.compile(r"[.!?]\s|[。！？]|\n\s*(?=[-*+|#]|\d+[.)] |\n)")
_QUOTED = re.compile(r"`[^`\n]*`|\S*[/_]\S*")
_HEADING = re.compile(r"^#{1,6} .*", re.M)
_REACH = 400  # Characters on each side.


def is_diary(entry: Entry) -> bool:
    return bool(_DIARY_PATH.search(entry.path) or _DIARY_HEADING.search(entry.group))


def tells_of_the_past(text: str, at: int) -> bool:
    """Whether the sentence at this offset, or the heading above it, does."""
    before = _SENTENCE_BREAK.split(text[max(0, at - _REACH) : at])[-1]
    after = _SENTENCE_BREAK.split(text[at : at + _REACH])[0]
    headings = _HEADING.findall(text, 0, at)
    is_past = _PAST.search(_QUOTED.sub(" ", before + after)) or _ITSELF_WAS.match(after)
    return bool(is_past or (headings and _DIARY_HEADING.search(headings[-1])))
