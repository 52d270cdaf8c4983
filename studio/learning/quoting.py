"""Quotes what people and agents said, cut to length and without secrets."""

from studio.text.encoding import encodable
from studio.text.secrets import redact
from studio.wording import shortened
from studio.workspace.records import Note

_EVIDENCE_LENGTH = 20_000


def clip(text: str, length: int) -> str:
    """The start and the end of `text`. Secrets go first, since half of one would no longer be recognised."""
    text = redact(encodable(text))
    return text if len(text) <= length else f"{text[: length // 2]} […] {text[-length // 2 :]}"


def headline(text: str, length: int = 90) -> str:
    return shortened(" ".join(redact(text).split()), length)


def evidence(*told: tuple[str, str]) -> tuple[Note, ...]:
    """Labels and texts for a proposal. They end up in a commit, so secrets are taken out."""
    return tuple(Note(label=label, text=clip(text.strip(), _EVIDENCE_LENGTH)) for label, text in told if text.strip())
