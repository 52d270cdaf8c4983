"""Reads a conversation, and finds by their wording the places where a person corrected the agent."""

import re
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from studio.errors import StudioError
from studio.jobs import Control
from studio.learning.passages import ConversationPassage, PassageCollector
from studio.learning.quoting import clip
from studio.learning.transcripts import Transcript

KEPT = 200
_SAID_LENGTH = 2_000
_CONTEXT_LENGTH = 700
_REBUKE = re.compile(
    r"\A\W*(?:no+|nope|nah|wrong|incorrect|stop|wait|actually|not quite|нет|nein|non)\b"
    r"(?! (?:problem|worries|thanks|need|rush|more|further)\b)"
    r"|\b(?:that|this|it|you)(?:['’](?:s|re)| is| are| was| were)(?: \w+)? (?:wrong|incorrect|mistaken|not)\b"
    r"|\byou (?:only|forgot|missed|ignored|skipped|broke|should|must|keep|misread|did ?n[o'’]t|were supposed)"
    r"|\bI (?:\w+ )?(?:said|told you|meant|asked)\b|\bcorrection\b|неправильно|неверно|不对|错了|違います",
    re.I,
)
_RULE = re.compile(
    r"\b(?:don['’]?t(?! (?:know|worry|mind|think)\b)|do not|never(?! mind)|always|instead|rather than|wrong|incorrect"
    r"|from now on|next time|in (?:the )?future|remember|should(?:n['’]t| not| be| have)|must|we (?:use|prefer)"
    r"|why did you|revert|undo|никогда|всегда|не надо|нельзя|falsch|immer|nunca|siempre|jamais|toujours)\b"
    r"|, not \w|不要|应该|不是",
    re.I,
)


class Correction(BaseModel):
    """What the person said, with the exchange that led to it. Secrets are already taken out."""

    model_config = ConfigDict(frozen=True)

    said: str
    place: str
    asked: str = ""
    answer: str = ""


@dataclass(frozen=True)
class Conversation:
    name: str
    corrections: tuple[Correction, ...]
    other_replies: tuple[Correction, ...]  # Wording alone cannot tell every correction, so these can be picked too.
    notes: tuple[str, ...]
    first_request: str = ""
    passages: tuple[ConversationPassage, ...] = ()  # For a model, which needs no telltale words.


def find_corrections(source: Path | bytes, control: Control) -> Conversation:
    transcript = Transcript(source, control)
    found: dict[str, dict[str, Correction]] = {"corrections": {}, "replies": {}, "openings": {}}
    asked = answer = first_request = ""
    turns = dropped = 0
    answered, collector = False, PassageCollector()
    for turn in transcript:
        collector.add(turn)
        if turn.failed:
            continue
        turns += 1
        if not turn.by_person:
            answered, answer = True, f"{answer[-8 * _CONTEXT_LENGTH :]}\n{turn.text}".strip()
            continue
        opening = turn.text[:_SAID_LENGTH]
        first_request = first_request or clip(turn.text, _CONTEXT_LENGTH)
        rule = _RULE.search(opening)
        corrects = _REBUKE.search(opening) or (rule and answered)
        kind = "corrections" if corrects else "openings" if rule else "replies"
        kept = found[kind]
        if opening not in kept and len(kept) == KEPT:
            dropped += kind == "corrections"
        elif opening not in kept and (answered or kind != "replies"):
            kept[opening] = Correction(
                said=clip(turn.text, _SAID_LENGTH),
                place=turn.place,
                asked=clip(asked, _CONTEXT_LENGTH),
                answer=clip(answer, _CONTEXT_LENGTH),
            )
        asked, answer = turn.text, ""
    notes = transcript.notes
    if not turns:
        raise StudioError(" ".join([f"{transcript.name} holds no messages.", *(f"{note}." for note in notes)]))
    notes += collector.notes
    if dropped:
        notes.append(f"Only the first {KEPT} corrections are listed; {dropped} more follow")
    if transcript.guessed_encoding:
        notes.append("The file is not UTF-8, so Windows-1252 was guessed")
    # A rule in the opening request is part of the task, unless the text shows no agent at all.
    found["replies" if answered else "corrections"] |= found["openings"]
    corrections, replies = tuple(found["corrections"].values()), tuple(found["replies"].values())
    return Conversation(transcript.name, corrections, replies, tuple(notes), first_request, collector.passages())
