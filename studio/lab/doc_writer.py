"""Drafts patches to a tier's docs from what a cohort ran into."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel, Field, create_model

from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.change import Change, file_change
from studio.knowledge.document import File
from studio.lab.cohort_evidence import citation, citing_runs
from studio.lab.cohort_setup import doc_materials
from studio.lab.ledger import Cohort
from studio.lab.records import Tier, slug
from studio.lab.request_parts import bullets, instructions, joined, section
from studio.lab.tier_files import sandbox_files
from studio.learning.budget import Material, pack
from studio.learning.drafting import DraftedProposal
from studio.learning.quoting import headline
from studio.llm import Message, Model, estimate_tokens
from studio.text.encoding import decode, keep_line_ends, usual_line_end, with_lf
from studio.wording import counted
from studio.workspace import Snapshot
from studio.workspace.records import Note

NEW_PAGE = "a new page"
_MOST_PAGES, _MOST_PATCHES = 200, 8


class Patch(BaseModel):
    page: str
    old_text: str
    new_text: str
    justification: str
    runs: list[str]


class Patches(BaseModel):
    patches: list[Patch]


def draft_doc_patches(
    snapshot: Snapshot,
    tier: Tier,
    cohort: Cohort,
    findings: Sequence[Material],
    guidance: Sequence[str],
    model: Model,
    control: Control,
    tokens: int,
) -> DraftedProposal:
    """One change for each page, so that they can be approved in any order."""
    told = joined(instructions("doc-writer"), section("Standing guidance from reviewers", bullets(guidance)))
    room = tokens - estimate_tokens(told)
    evidence = pack(findings, room // 2)
    docs = sandbox_files(snapshot, Tier(title=tier.title, docs=tier.docs))
    pages = pack(doc_materials(evidence.text, docs)[:_MOST_PAGES], room - evidence.tokens)
    names = [page.label for page in pages.materials if '"' not in page.label]
    page = (str, Field(json_schema_extra={"enum": [*names, NEW_PAGE]}))
    shape = create_model("Patches", __base__=Patches, patches=citing_runs(Patch, cohort, _MOST_PATCHES, page=page))
    reply = model.ask(told, [Message("user", joined(pages.text, evidence.text))], shape, control)

    changes: dict[str, Change] = {}
    skipped = []
    for each in reply.value.patches:
        try:
            path = _path(snapshot, tier, each, names)
            changes[path] = _patched(snapshot, path, changes.get(path), each, citation(cohort, each.runs))
        except StudioError as error:
            skipped.append(Note(label=headline(f"{each.page}: {each.new_text}"), text=error.message))
    sent, left_out = (*evidence.sent, *pages.sent), (*evidence.left_out, *pages.left_out)
    return DraftedProposal("", tuple(changes.values()), tuple(skipped), sent, left_out, model.name, reply.usage)


def _path(snapshot: Snapshot, tier: Tier, patch: Patch, pages: Sequence[str]) -> str:
    if patch.page != NEW_PAGE and patch.page not in pages:
        raise StudioError("That is not a page of the tier's docs.")
    title = slug(patch.new_text.strip().partition("\n")[0])
    path = f"{tier.docs}/{f'{title}.md' if patch.page == NEW_PAGE else patch.page}".removeprefix("./")
    if patch.page == NEW_PAGE and (not title or path in snapshot.listing):
        raise StudioError("A new page must start with a title that no page has.")
    return path


def _patched(snapshot: Snapshot, path: str, earlier: Change | None, patch: Patch, cited: str) -> Change:
    file = snapshot.file(path)
    original, encoding = decode(file.data if file else b"")
    text = with_lf((earlier.after or "") if earlier else original)
    old, new = with_lf(patch.old_text).strip("\n"), with_lf(patch.new_text).strip("\n")
    if old.strip() and file:
        if text.count(old) != 1:
            raise StudioError(f"The text to replace is on the page {counted(text.count(old), 'time')}, not once.")
        patched = text.replace(old, new)
    else:
        patched = text if new in text else f"{text.rstrip()}\n\n{new}\n".lstrip("\n")
    if patched == text:
        raise StudioError("It would change nothing.")
    data = encoding.encode(keep_line_ends(original, patched, usual_line_end(original)))
    reason = " ".join(filter(None, [earlier.reasoning if earlier else "", patch.justification.strip(), cited]))
    change = file_change(path, file, File(data), reasoning=reason)
    return replace(change, mode=None) if file else change
