"""A task as its conversation, review files and diff tell it. Whole parts are chosen, since openings tell little."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from studio.knowledge.paths import stem_of
from studio.knowledge.prompt import estimate_tokens
from studio.learning.budget import OVER_BUDGET, Material, Packed
from studio.learning.passages import SPEAKERS, ConversationPassage
from studio.learning.task_diff import FileDiff, sides_of
from studio.text.ranking import relevance
from studio.workspace.records import Note

_REVIEW_FILE = re.compile(
    r"(?:^|[/_.-])(?:review(?:s|er)?|retro\w*|post-?mortems?|dev-?loop|debates?|findings|hand-?offs?|work-?logs?)"
    r"(?=[/_.-]).*\.(?:md|txt)$",
    re.I,
)
_TELLING = re.compile(
    r"\b(?:finding|issue|problem|lesson|learn|fix|blocker|critical|major|bug|fail|mistake|gotcha|resol[uv]|cause)", re.I
)
_HEADING = re.compile(r"^(?=#{1,3} )", re.M)
_HUNK = re.compile(r"^(?=@@ )", re.M)
_TEST = re.compile(r"(?:^|[/_.])(?:tests?|specs?|fixtures?)[/_.]", re.I)
_CHANGED = re.compile(r"^[+-](?!\s*(?:use|import|from|#include|require)\b)\s*\w", re.M)
_LONGEST_PART = 2_400
_GAP = "[…]"
_WEIGHTS = {"person": 8, "failure": 5, "agent": 1}


@dataclass(frozen=True)
class StoryPart:
    source: str
    text: str
    merit: float

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text) + 3


@dataclass(frozen=True)
class Story:
    parts: tuple[StoryPart, ...] = ()

    @property
    def tokens(self) -> int:
        return sum(part.tokens for part in self.parts) + sum(map(_label_tokens, {part.source for part in self.parts}))

    def within(self, room: int) -> Packed:
        """The most telling parts that fit, in their own order."""
        chosen, begun = set[int](), set[str]()
        for at, part in sorted(enumerate(self.parts), key=lambda each: -each[1].merit):
            needed = part.tokens + (0 if part.source in begun else _label_tokens(part.source))
            if needed <= room:
                room -= needed
                chosen.add(at)
                begun.add(part.source)
        packed = Packed()
        for source, group in groupby(enumerate(self.parts), lambda each: each[1].source):
            texts = [part.text if at in chosen else _GAP for at, part in group]
            if source in begun:
                packed.materials.append(Material(source, "\n".join(text for text, _ in groupby(texts))))
                packed.sent.append(Note(label=source, text=f"about {packed.materials[-1].tokens:,} tokens"))
            if missing := texts.count(_GAP):
                packed.left_out.append(Note(label=source, text=f"{missing} of its {len(texts)} parts, {OVER_BUDGET}"))
        return packed


def is_review_file(path: str) -> bool:
    return bool(_REVIEW_FILE.search(path))


def story_of(
    agent: str, concerns: str, conversation: Sequence[ConversationPassage], reviews: Sequence[FileDiff]
) -> Story:
    """What the person said comes first, then what went wrong, above all in the agent's own report."""
    parts = [
        StoryPart(
            "The task's conversation", f"{SPEAKERS[each.speaker].capitalize()}: {each.text}", _WEIGHTS[each.speaker]
        )
        for each in conversation
    ]
    for file in reviews:
        is_own = stem_of(file.path).casefold().startswith(agent.casefold())
        for heading, text in _sections(sides_of(file.patch)[1]):
            merit = 3 * bool(_TELLING.search(heading)) + bool(_TELLING.search(text)) + 2 * is_own
            parts.append(StoryPart(f"Review file {file.path}", text, merit))
    return _weighed(parts, concerns)


def diff_story(concerns: str, files: Sequence[FileDiff]) -> Story:
    """Code before its tests, and what was replaced before what was only added. Imports tell nothing."""
    parts = []
    for file in files:
        names, *hunks = _HUNK.split(file.patch)
        for text in (text for hunk in [names + "".join(hunks[:1]), *hunks[1:]] for text in _in_parts(hunk)):
            signs = {line[0] for line in _CHANGED.findall(text)}
            parts.append(StoryPart(f"Diff of {file.path}", text, len(signs) + 2 * (not _TEST.search(file.path))))
    return _weighed(parts, concerns)


def _weighed(parts: Sequence[StoryPart], concerns: str) -> Story:
    scores = relevance(concerns, [part.text for part in parts])
    best = max(scores, default=0) or 1
    return Story(tuple(StoryPart(p.source, p.text, p.merit + s / best) for p, s in zip(parts, scores, strict=True)))


def _sections(text: str) -> Iterator[tuple[str, str]]:
    """Each with its heading and the one above it. A long one comes in parts, and a bare heading joins the next."""
    above = pending = ""
    for section in _HEADING.split(text):
        heading, _, body = section.partition("\n")
        above = above if heading.startswith("###") else heading
        if not body.strip() and heading.startswith("#"):
            pending += section
            continue
        yield from ((f"{above} {heading}", part) for part in _in_parts(pending + section))
        pending = ""


def _in_parts(text: str) -> list[str]:
    parts = [""]
    for line in text.splitlines(keepends=True):
        if len(parts[-1]) + len(line) > _LONGEST_PART:
            parts.append("")
        parts[-1] += line
    return [part.strip("\n") for part in parts if part.strip()]


def _label_tokens(source: str) -> int:
    return Material(source, _GAP).tokens
