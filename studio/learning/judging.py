"""A model's verdict on one lesson: its shape, whether it is believed, and how long it stands."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from pydantic import Field

from studio.errors import StudioError
from studio.knowledge.change import Change, edit_entry, remove_entry
from studio.knowledge.entry import Entry, digest_of
from studio.learning.lesson_changes import Wording, reword_lesson
from studio.learning.quoting import clip, headline
from studio.learning.readable_code import ReadableCode, as_listed
from studio.learning.reply_fields import ReplyPart, WholeReply
from studio.learning.restructuring import as_one_edit, replace_passage
from studio.workspace import Snapshot, Workspace
from studio.workspace.examinations import TRUTH_LABELS, Judgement, Truth, judgements
from studio.workspace.records import Note
from studio.workspace.usage import lesson_id

_TRUTHS = {label.lower(): truth for truth, label in TRUTH_LABELS.items()}
_CHOICES: list[Any] = list(_TRUTHS)
_LINE_NUMBER = re.compile(r"^\s*\d+\| ?", re.M)
_LONGEST_REASON = 800


class LessonVerdict(ReplyPart):
    lesson: int
    reason: str
    path: str
    line: int
    quote: str
    verdict: str = Field(json_schema_extra={"enum": _CHOICES})
    passage: str
    correction: str
    remove: bool


class LessonVerdicts(WholeReply):
    verdicts: list[LessonVerdict]
    note: str


def believed(said: LessonVerdict, code: ReadableCode, model: str, rests_on: Iterable[str]) -> Judgement:
    """A verdict on truth counts only if its quotation is where it says. So does any other that gives one."""
    truth: Truth = _TRUTHS.get(said.verdict.strip().lower(), "unsure")
    path, quote = as_listed(said.path), _LINE_NUMBER.sub("", said.quote).strip().removesuffix("…")
    reason, line = clip(said.reason.strip(), _LONGEST_REASON), code.line_of(quote, path, said.line)
    if not line and truth != "unsure" and (quote or truth in ("true", "stale")):
        fault = f"what it quoted is not at {headline(path)}:{said.line}" if quote else "it cited no code"
        truth, reason = "unsure", f"The model said “{said.verdict.strip()}”, but {fault}. Its reason: {reason}"
    cited = {"path": path, "line": line, "quote": clip(quote, _LONGEST_REASON)} if line else {}
    evidence = {each: _digest(code.snapshot, each) for each in (*rests_on, *([path] if line else []))}
    return Judgement.model_validate({"verdict": truth, "reason": reason, "model": model, "evidence": evidence} | cited)


def with_correction(
    judgement: Judgement, said: Sequence[LessonVerdict], snapshot: Snapshot, entry: Entry, skipped: list[Note]
) -> Judgement:
    """`said` are the believed verdicts that it is no longer true, and `entry` is under its proposal path."""
    if any(each.remove for each in said) and entry.kind not in ("field", "file"):
        return judgement.model_copy(update={"remove": True})
    document, edits = snapshot.target(entry.path), list[Change]()
    for each in (each for each in said if each.passage.strip() or each.correction.strip()):
        try:
            if each.passage.strip():
                edit = replace_passage(document, entry, each.passage, each.correction, "")
            else:
                edit = reword_lesson(snapshot, document, entry, Wording(each.correction))
            judgement = judgement.model_copy(update={"wording": as_one_edit([*edits, edit]).after})
            edits.append(edit)
        except StudioError as error:
            skipped.append(Note(label=headline(f"{entry.title}: {each.correction}"), text=error.message))
    return judgement


def correction_of(snapshot: Snapshot, entry: Entry, judgement: Judgement) -> Change | None:
    document = snapshot.target(snapshot.proposal_path(entry.path))
    entry = next((each for each in document.entries if each.start == entry.start), entry)
    reasoning = f"{judgement.reason} ({judgement.path}:{judgement.line} reads “{headline(judgement.quote, 160)}”.)"
    if judgement.remove:
        return remove_entry(document, entry, reasoning=reasoning)
    return edit_entry(document, entry, judgement.wording, reasoning=reasoning) if judgement.wording else None


def standing_judgements(workspace: Workspace, snapshot: Snapshot, entries: Iterable[Entry]) -> dict[Entry, Judgement]:
    """Of the lessons whose words and evidence are as they were when judged. They are one agent's."""
    entries = list(entries)
    agent = snapshot.owner(entries[0].path) if entries else None
    stored = judgements(workspace, agent.id) if agent else {}
    digests = {path: _digest(snapshot, path) for path in {path for each in stored.values() for path in each.evidence}}
    found = ((entry, stored.get(lesson_id(entry))) for entry in entries)
    return {
        entry: judgement for entry, judgement in found if judgement and judgement.evidence.items() <= digests.items()
    }


def _digest(snapshot: Snapshot, path: str) -> str:
    """Empty for a file that is not there, so that its return counts as a change."""
    with suppress(StudioError):
        if (data := snapshot.read(path)) is not None:
            return digest_of(data.decode("latin-1"))
    return ""
