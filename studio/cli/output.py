"""What a command returns, and how it is printed."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from studio.errors import StudioError
from studio.text.invisible import reveal
from studio.wording import counted

if TYPE_CHECKING:
    from studio.jobs import Status
    from studio.workspace.records import Proposal

_MOST_INDENTED = 10_000


@dataclass(frozen=True)
class Output:
    data: object  # Printed for --json. Its keys are a public contract.
    text: str
    warnings: Sequence[str] = ()  # For standard error. Empty ones are left out.
    exit_code: int = 0
    exact: bool = False  # The text is for a program, so it is printed as it is.

    def show(self, as_json: bool) -> None:
        for warning in filter(None, self.warnings):
            tell(warning)
        if as_json:
            print(_as_json(self.data))
        elif self.exact:
            print(self.text, end="")
        elif self.text:
            print(for_people(self.text))
        sys.stdout.flush()


def _as_json(data: object) -> str:
    """Python indents five times slower than it writes, so a list too long to read by eye only gets its line breaks."""
    if isinstance(data, list) and len(data) > _MOST_INDENTED:
        return json.dumps(data, separators=(",\n", ": "), ensure_ascii=False)
    return json.dumps(data, indent=2, ensure_ascii=False)


def for_people(text: str) -> str:
    """A lesson, a file's name or a model's reply must not be able to hide text, even from a pager or a log."""
    return reveal(text.replace("\r\n", "\n"))


def tell(message: str) -> None:
    """On standard error, which is for people even when it is not a terminal."""
    print(for_people(message), file=sys.stderr, flush=True)


def tell_error(error: StudioError) -> None:
    """An error quotes what was typed, and programs read it, so there the escape key is spelled as in a shell."""
    tell(error.message.replace("\x1b", "\\x1b"))


def filed(proposal: "Proposal") -> str:
    return f"Filed {proposal.id}: {proposal.title} ({counted(len(proposal.changes), 'change')})"


def taught(statuses: "Sequence[Status[Proposal | None]]", notes: Sequence[str]) -> Output:
    proposals = [status.result for status in statuses if status.result]
    lines = []
    for proposal in proposals:
        lines.append(filed(proposal))
        lines += [f"  Skipped “{note.label}”: {note.text}" for note in proposal.skipped]
    failures = [
        f"{status.title}: {status.error.message}" if len(statuses) > 1 else status.error.message
        for status in statuses
        if status.error
    ]
    if failures:
        failures[-1] += " Nothing is lost: “learn --retry” runs it again."
    text = "\n".join(lines) or ("" if failures else "Nothing to learn.")
    return Output([{"id": proposal.id} for proposal in proposals], text, [*notes, *failures], int(bool(failures)))


@contextmanager
def showing_hook_version() -> Iterator[None]:
    """It is printed whole, since approving the same changes again accepts it."""
    from studio.review.sources.hook_version import HookVersionWaits

    try:
        yield
    except HookVersionWaits as waiting:
        lines = [waiting.message]
        for change in waiting.offer.changes:
            lines.append(f"  {change.number}. {change.action} {change.path}")
            for sign, text in (("-", change.before), ("+", change.after)):
                lines += [f"     {sign} {line}" for line in (text.removesuffix("\n").split("\n") if text else ())]
        lines.append(f"To commit your changes in this form: knowledge-studio approve {waiting.offer.id}")
        raise StudioError(for_people("\n".join(lines)), waiting.details) from None
