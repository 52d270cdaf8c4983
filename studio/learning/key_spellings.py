"""Keys and labels in other programs' records, however they are spelled."""

import re
import unicodedata
from functools import lru_cache
from typing import Any


def as_key(value: object) -> str:
    """`Stuck hint`, `stuck-hint`, `stuckHint` and `STUCK_HINT` are all `stuck_hint`."""
    text = str(value)
    return _remembered(text) if len(text) < 100 else _snake_case(text)


def fields_of(value: Any) -> dict[str, Any]:
    """Nothing for what is not an object."""
    return {as_key(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def _snake_case(text: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFKC", text).strip().rstrip("."))
    return re.sub(r"[\s_-]+", "_", words).lower()


_remembered = lru_cache(maxsize=1024)(_snake_case)  # A long transcript repeats a few keys millions of times.
