"""Picks the principles that bear on a task, by keywords."""

import re

from studio.knowledge.layouts.base import Tree, text_of
from studio.knowledge.markdown_spans import headings
from studio.knowledge.paths import folder_of, label_of, stem_of
from studio.knowledge.prompt import Part

_DECLARED = re.compile(r"^\W{0,3}(?:keywords|tags|triggers)\W{1,5}(.+)$", re.I | re.M)
_EMPTY_WORDS = {"and", "the", "for", "with", "principle", "principles", "guidelines", "rules", "standards", "readme"}
_ENDING = re.compile(r"(?:ies|ing|ed|es|s|y|e)$")


def matching_principles(tree: Tree, folder: str, task: str) -> list[Part]:
    parts = []
    for path in tree.paths if task else ():
        if folder_of(path).lower() == folder.lower() and path.lower().endswith(".md") and not tree.is_link(path):
            text = text_of(tree, path)
            if matched := [word for word in _keywords(tree, path, text) if _mentions(task, word)]:
                why = "The task mentions " + ", ".join(f"“{word}”" for word in matched)
                parts.append(Part(f"Principle: {label_of(path)}", text, path, why))
    return parts


def _keywords(tree: Tree, path: str, text: str) -> list[str]:
    """Those that the config gives; else the file's own Keywords line with the words of its name and title."""
    if configured := tree.config.principles.get(stem_of(path).lower()):
        return list(configured)
    declared = [word.strip(" \"'`[]*.") for line in _DECLARED.findall(text) for word in line.split(",")]
    title = " ".join(heading.title for heading in headings(text)[:1])
    named = re.findall(r"[^\W_]{3,}", f"{stem_of(path)} {title}")
    return [word for word in dict.fromkeys(map(str.casefold, declared + named)) if word and word not in _EMPTY_WORDS]


def _mentions(task: str, keyword: str) -> bool:
    keyword, task = keyword.casefold(), task.casefold()
    if not keyword.isascii():
        return keyword in task
    stem = re.sub(r"(.)\1$", r"\1", _ENDING.sub("", keyword))
    stem = stem if len(stem) >= 3 else keyword
    return re.search(rf"(?<![a-z0-9]){re.escape(stem)}(?:\w?(?:ies|ing|ed)|es|s|y|e)?(?![a-z0-9])", task) is not None
