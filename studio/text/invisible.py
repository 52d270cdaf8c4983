"""Names for characters that would otherwise leave no trace in the window, or would steer a terminal."""

import re

# A model reads these and a person sees nothing. The ranges are for use inside a pattern's brackets.
HIDDEN_RANGES = (
    "\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2028-\u202e"
    "\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffc\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
# The window also marks spacing that passes for the plain kind, and leaves emoji their two selectors.
INVISIBLE = re.compile(f"(?![\ufe0e\ufe0f])[{HIDDEN_RANGES}\f\r\xa0\u202f]")
_NAMES = {"\x00": "NUL", "\r": "CR", "\x0c": "FF", "\x1b": "ESC", "\xa0": "NBSP", "\ufeff": "BOM"}


def visible_name(character: str) -> str:
    return f"‹{_NAMES.get(character) or f'U+{ord(character):04X}'}›"


def reveal(text: str) -> str:
    """For reading rather than review, so a no-break space stays a space."""
    return INVISIBLE.sub(lambda found: found[0] if found[0] in "\xa0\u202f" else visible_name(found[0]), text)
