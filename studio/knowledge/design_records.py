"""Finds what people wrote down for agents to follow: principles, and records of design decisions."""

import re
from collections.abc import Iterable

_PRINCIPLE = re.compile(r"(?:^|/)docs/principles/[^/]+\.md$", re.I)
_DECISION = re.compile(r"(?:^|/)(?:decisions|decision[-_]records|adrs?)/(?!readme\.md|template\.md)[^/]+\.md$", re.I)


def principles_among(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if _PRINCIPLE.search(path)]


def decision_records_among(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if _DECISION.search(path)]
