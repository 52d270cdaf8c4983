"""The coding tools' conversations that a person has yet to go through. Nothing here reaches a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from pydantic import Field

from studio.child_process import run_in_process
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.entry import digest_of
from studio.learning.corrections import Conversation, Correction, find_corrections
from studio.learning.passages import ConversationPassage
from studio.learning.transcripts.finding import SavedConversation, saved_conversations
from studio.settings import consent, set_consent
from studio.storage import write_atomically
from studio.wording import day_and_year
from studio.workspace import Workspace
from studio.workspace.stored import NewerFormat, Stored

MOST_LISTED = 30
READ_IN_A_PROCESS = 2_000_000  # Bytes. Parsing more on a thread would make the window stutter.
_CONSENT = "conversations"
_FILE = "conversations.json"


class HandledConversations(Stored):
    sizes: dict[str, int] = Field(default_factory=dict)
    replies: tuple[str, ...] = ()
    """Digests, so that a conversation that goes on or is resumed offers only what was said since."""


@dataclass(frozen=True)
class NewConversation:
    saved: SavedConversation
    found: Conversation


@dataclass(frozen=True)
class NewConversations:
    listed: tuple[NewConversation, ...]
    older: int
    problems: tuple[str, ...]

    @property
    def corrections(self) -> int:
        return sum(len(each.found.corrections) for each in self.listed)


@dataclass
class ReadConversations:
    """Keep one between calls, and a conversation is read again only when it has changed."""

    known: dict[SavedConversation, Conversation | str] = field(default_factory=dict)


def allow_looking(workspace: Workspace, allowed: bool) -> None:
    set_consent(workspace.folder, _CONSENT, allowed)


def new_conversations(workspace: Workspace, read: ReadConversations, control: Control) -> NewConversations | None:
    """None without the person's consent, and then nothing of the tools' has been opened."""
    if not consent(workspace.folder, _CONSENT):
        return None
    handled = _handled(workspace)
    new = [each for each in saved_conversations(workspace, control) if handled.sizes.get(str(each.path)) != each.size]
    listed, problems, seen = list[NewConversation](), [], set(handled.replies)
    while new and len(listed) < MOST_LISTED:
        batch, new = new[: MOST_LISTED - len(listed)], new[MOST_LISTED - len(listed) :]
        unread = [each for each in batch if each not in read.known]
        is_large = sum(each.size for each in unread) > READ_IN_A_PROCESS
        read.known |= run_in_process(control, partial(_read, unread)) if is_large else _read(unread, control)
        for saved in batch:
            if isinstance(found := read.known[saved], str):
                problems.append(found)
            elif found.first_request:
                corrections, others = _unseen(found.corrections, seen), _unseen(found.other_replies, seen)
                if corrections or others or str(saved.path) not in handled.sizes:
                    name = f"{saved.tool}, {day_and_year(saved.saved.astimezone())}"
                    found = replace(
                        found, name=name, corrections=corrections, other_replies=others, passages=_since(found, seen)
                    )
                    listed.append(NewConversation(saved, found))
                    seen |= set(map(_digest, (*corrections, *others)))
    return NewConversations(tuple(listed), len(new), tuple(problems))


def mark_handled(workspace: Workspace, conversations: Sequence[NewConversation]) -> None:
    handled = _handled(workspace)
    sizes = handled.sizes | {str(each.saved.path): each.saved.size for each in conversations}
    replies = [_digest(said) for each in conversations for said in (*each.found.corrections, *each.found.other_replies)]
    record = HandledConversations(sizes=sizes, replies=(*handled.replies, *replies))
    write_atomically(workspace.private / _FILE, record.dump())


def _read(conversations: Sequence[SavedConversation], control: Control) -> dict[SavedConversation, Conversation | str]:
    found: dict[SavedConversation, Conversation | str] = {}
    for saved in conversations:
        try:
            found[saved] = find_corrections(saved.path, control)
        except StudioError as error:
            found[saved] = error.message
    return found


def _unseen(replies: Iterable[Correction], seen: set[str]) -> tuple[Correction, ...]:
    return tuple(reply for reply in replies if _digest(reply) not in seen)


def _since(found: Conversation, seen: set[str]) -> tuple[ConversationPassage, ...]:
    """What follows the last reply that has been gone through."""
    places = {reply.place for reply in (*found.corrections, *found.other_replies) if _digest(reply) in seen}
    known = [at for at, each in enumerate(found.passages) if each.speaker == "person" and each.place in places]
    return found.passages[max(known, default=-1) + 1 :]


def _digest(reply: Correction) -> str:
    return digest_of(repr((reply.asked, reply.answer, reply.said)))[:16]


def _handled(workspace: Workspace) -> HandledConversations:
    file = workspace.private / _FILE
    try:
        return HandledConversations.load(str(file), file.read_bytes())
    except NewerFormat:
        raise
    except (FileNotFoundError, StudioError):  # They are only listed once more.
        return HandledConversations()
