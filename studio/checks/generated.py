"""Files that a program writes from other files, so that a change made in them does not last."""

import re
from collections.abc import Container, Iterator, Sequence

from studio.checks.finding import Notice
from studio.knowledge.change import Change
from studio.knowledge.lesson import blank_code
from studio.knowledge.paths import name_of
from studio.knowledge.tools.tool_files import beside
from studio.text.front_matter import body_of
from studio.workspace import Snapshot

_HEAD_LINES = 8
# A comment or a notice says it of the file. A lesson such as "Do not edit generated code" does not.
_MARK = re.compile(
    r"^(?:\s*<!--|[\s>#*_(⚠️]*(?:(?:note|warning)\W+)?)\s*(?:do not edit\W+)?(?:this (?:file|document) (?:is|was) )?"
    r"(?:auto(?:matically)?[- ]?generated(?: file)?(?=\s*(?:[^\w\s]|by|from|$))"
    r"|(?:code )?generated (?:by|from) |generated file\W)",
    re.I | re.M,
)
_SOURCE = re.compile(r"^<!-- Source: (\S+) -->", re.M)
_PATH = re.compile(r"[\w.@-]+(?:/[\w.*@-]*)+|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,5}\b")


def generated_notices(snapshot: Snapshot, changes: Sequence[Change]) -> Iterator[tuple[Change, Notice]]:
    changed = {change.path for change in changes}
    for change in changes:
        path = change.destination
        text = snapshot.document(path).text if snapshot.info(path) else ""
        head = "\n".join(body_of(text).lstrip().split("\n", _HEAD_LINES)[:_HEAD_LINES])
        if not (mark := _MARK.search(blank_code(head))):
            continue
        sources = _sources(text, change) or _paths_in(head[mark.start() :].partition("\n#")[0], path, snapshot.listing)
        if changed.isdisjoint(sources):
            advice = f"Make it in {' or '.join(sources[:3])}." if sources else "Make it in the file's source."
            message = f"{name_of(path)} is generated, so the next generation will erase this change. {advice}"
            yield change, Notice("generated", message)


def _sources(text: str, change: Change) -> list[str]:
    """Ruler names the source above each part of what it writes."""
    anchors = (change.before, f"# {change.group}" if change.group else None)
    at = next((text.index(anchor) for anchor in anchors if anchor and anchor in text), 0)
    return _SOURCE.findall(text, 0, at)[-1:] or _SOURCE.findall(text)


def _paths_in(notice: str, path: str, listing: Container[str]) -> list[str]:
    named = [each.rstrip(".") for each in _PATH.findall(notice)]
    return [
        each for each in named if each != path and ("/" in each or each in listing or beside(path, each) in listing)
    ]
