"""Puts a user's text into Markdown so that it stays text."""

import re

from studio.text.invisible import reveal
from studio.text.secrets import redact


def markdown_text(text: str) -> str:
    """One line that Markdown shows as it is. GitHub would notify anyone named after an @."""
    escaped = re.sub(r"[\\`*_{}\[\]<>#|~&!$]|:(?=//)", r"\\\g<0>", reveal(" ".join(redact(text).split())))
    return re.sub(r"^([-+=]|\d+(?=[.)]))", r"&#8203;\1", escaped).replace("@", "@&#8203;")


def fenced(text: str, language: str = "") -> str:
    """The fence is longer than any in the text, which would otherwise close it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
