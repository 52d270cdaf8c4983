"""A warning on a pending change."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    rule: str
    message: str
    blocks: bool = False  # Until a person edits the change or overrides it.
    match: str = ""  # The text that it repeats or contradicts, to compare with.
