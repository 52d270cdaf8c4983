"""Finds the turns in a conversation that was saved as plain text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from studio.learning.transcripts.turns import AGENTS, HARNESS, PEOPLE, TURN_LIMIT, Turn, plain

_STAMP = r"[\[(][^\])\n]{1,30}[\])]"
_LABEL = re.compile(
    rf"[ \t]{{0,8}}(?:{_STAMP} ?)?(?:#{{1,4}} |[*_]{{0,2}})([^\W\d_][\w.-]{{0,19}}(?: [\w.-]{{1,20}}){{0,2}}?)"
    rf"(?: said)?[*_]{{0,2}}(?: ?{_STAMP})?(?:(?P<colon>[:：])[*_]{{0,2}}(?!//)|[ \t]*$)"
)


def turns_in_prose(lines: Iterable[tuple[int, str]], head: str) -> Iterator[Turn]:
    """Without labels, a terminal's prompt signs tell who speaks; without those, each paragraph is the person's."""
    speakers = _speakers(plain(head))
    by_person, first, length, signs = not speakers, 1, 0, False
    gathered: list[str] = []
    for number, written in lines:
        line = plain(written)
        label = _LABEL.match(line) if speakers else None
        starts = None
        if label and label[1].lower() in speakers:
            starts, line = speakers[label[1].lower()], line[label.end() :]
        elif not speakers and line.startswith(("> ", "❯ ", "⏺ ", "● ")):
            starts, line, signs = line[0] in ">❯", line[2:], signs or line[0] != ">"
        elif not speakers and not signs and not line.strip():
            starts = True
        if starts is not None:
            if text := "".join(gathered).strip():
                yield Turn(by_person, text, f"line {first}")
            by_person, first, length, gathered = starts, number + (not line.strip()), 0, []
        if length < TURN_LIMIT:
            gathered.append(line[:TURN_LIMIT])
            length += len(line)
    if text := "".join(gathered).strip():
        yield Turn(by_person, text, f"line {first}")


def _speakers(head: str) -> dict[str, bool]:
    """Which labels start a turn, and whether each is the person. Of two unknown names, the first to speak is."""
    labels = [match for line in head.splitlines() if (match := _LABEL.match(line))]
    names = [match[1].lower() for match in labels]
    speakers = {name: name in PEOPLE for name in names if name in PEOPLE | AGENTS}
    unknown = Counter(match[1].lower() for match in labels if match["colon"] and match[1].lower() not in HARNESS)
    missing = [role for role in (True, False) if role not in speakers.values()]
    likely = [name for name, _ in unknown.most_common() if name not in speakers][: len(missing)]
    if len(likely) == len(missing):
        speakers |= zip(sorted(likely, key=names.index), missing, strict=True)
    elif not speakers:
        return {}
    if True in speakers.values() and len(speakers) > 1:
        speakers |= dict.fromkeys(HARNESS, False)
    # A long first turn may fill the head, so the usual labels count wherever they first appear.
    return dict.fromkeys(PEOPLE, True) | dict.fromkeys(AGENTS, False) | speakers
