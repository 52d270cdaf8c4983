"""Moves the sample's story along the calendar, so that a new copy always has a recent past."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import cache

from studio.knowledge.document import File
from studio.sample.story import StoryCommit, StoryEdit, Tree

# Two days after the story's last commit, which is then in the past in every time zone.
RECORDED_ON = date(2026, 5, 29)
_DAY = re.compile(r"\b2026(?:-\d\d-\d\d|\d{4}(?=T))")


def redated(text: str, by: timedelta) -> str:
    def moved(found: re.Match[str]) -> str:
        return (date.fromisoformat(found[0]) + by).strftime("%Y-%m-%d" if "-" in found[0] else "%Y%m%d")

    return _DAY.sub(moved, text)


def redated_story(commits: Iterable[StoryCommit], by: timedelta) -> Iterator[StoryCommit]:
    @cache
    def moved_file(path: str, file: File) -> tuple[str, File]:
        return redated(path, by), File(redated(file.data.decode(), by).encode(), file.mode)

    def moved_tree(tree: Tree) -> Tree:
        return dict(moved_file(path, file) for path, file in tree.items())

    for commit in commits:
        steps = tuple(StoryEdit(moved_tree(step.before), moved_tree(step.after), step.why) for step in commit.steps)
        yield replace(commit, date=commit.date + by, steps=steps)
