"""Everything that format 1 stores still opens, whole. The fixture is frozen: never regenerate or edit it."""

import json
import pkgutil
import re
import shutil
from pathlib import Path

import pytest

from studio.review.my_edits import MyEdits
from studio.settings import settings_file
from studio.workspace.marks import pinned_in
from tests.support.knowledge import CIVIL, GOTCHAS, inbox_of

FIXTURE = Path(__file__).parent / "fixtures/format-1"
ADDED_LATER = FIXTURE.with_name("format-1-added")  # Kinds of record, and fields, that came after it was frozen.
RECORDS = {
    "analyses": "studio.lab.records:Analysis",
    "cases": "studio.learning.trials.cases:Case",
    "cohorts": "studio.lab.records:CohortHeader",
    "comments": "studio.actions.sharing:Comment",
    "decisions": "studio.workspace.records:Decision",
    "edit-steps": "studio.review.my_edits:Steps",
    "empty-parts": "studio.connections.empty_parts:EmptyParts",
    "handled": "studio.actions.conversations:HandledConversations",
    "lab-notes": "studio.lab.records:LabNote",
    "listings": "studio.review.shown_edits:ShownEdits",
    "marks": "studio.workspace.marks:Mark",
    "read-comments": "studio.actions.team_news:ReadComments",
    "nothing-to-learn": "studio.learning.benchmarks:_Barren",
    "numbers": "studio.workspace.records:Numbers",
    "proposals": "studio.workspace.records:Proposal",
    "reviews": "studio.review.sources.committed_range:StartedReview",
    "runs": "studio.lab.runs:Run",
    "staged": "studio.review.staged_reviews:StagedCopy",
    "starting-points": "studio.workspace.reviewed:StartingPoint",
    "tiers": "studio.lab.records:Tier",
    "trials": "studio.workspace.trials:Trial",
    "triggers": "studio.learning.triggers:Unfinished",
    "typed-in-teach": "studio.ui.teach.dialog_data:Typed",
    "typing": "studio.ui.knowledge.typed_text:TypedText",
    "verdicts": "studio.workspace.records:Verdicts",
}
SETTINGS = (
    "studio.settings:Settings",
    "studio.lab.settings:LabSettings",
    "studio.sync.settings:TeamSettings",
    "studio.learning.trials.answers:TrialSettings",
    "studio.actions.observing:PromptCommands",
)


def files_of(kind):
    return [*FIXTURE.glob(f"records/{kind}/*"), *ADDED_LATER.glob(f"{kind}/*")]


def assert_holds(now, stored):
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(now[key], value)
    elif isinstance(stored, list):
        for item, value in zip(now, stored, strict=True):
            assert_holds(item, value)
    else:
        assert now == stored


def test_every_kind_of_record_is_in_the_fixture():
    sources = (Path(__file__).parents[1] / "studio").rglob("*.py")
    stored = {
        name
        for file in sources
        for name in re.findall(r"^class (\w+)\(.*\b(?:Stored|Section)\)", file.read_text("utf-8"), re.M)
    }
    assert stored == {name.partition(":")[2] for name in (*RECORDS.values(), *SETTINGS)}


@pytest.mark.parametrize("kind", RECORDS)
def test_a_record_opens_with_every_value(kind):
    assert files_of(kind)
    for file in files_of(kind):
        record = pkgutil.resolve_name(RECORDS[kind]).load(file.name, file.read_bytes())
        assert_holds({"format": 1} | record.model_dump(mode="json"), json.loads(file.read_bytes()))


def test_every_field_of_a_record_is_in_the_fixture():
    keys = {key for kind in RECORDS for file in files_of(kind) for key in re.findall(rb'"(\w+)":', file.read_bytes())}
    schemas = [pkgutil.resolve_name(name).model_json_schema(mode="serialization") for name in RECORDS.values()]
    shapes = [shape for schema in schemas for shape in (schema, *schema.get("$defs", {}).values())]
    assert [field for shape in shapes for field in shape["properties"] if field.encode() not in keys] == []


@pytest.mark.parametrize("name", SETTINGS)
def test_settings_open_with_every_value(name):
    settings_file().parent.mkdir(parents=True, exist_ok=True)
    section = pkgutil.resolve_name(name)
    seen = set()
    for folder in (FIXTURE, ADDED_LATER):
        shutil.copy(folder / "settings.json", settings_file())
        stored = json.loads(settings_file().read_bytes()).get(section.section, {})
        assert_holds(section.load().model_dump(mode="json"), stored)
        seen.update(stored)
    assert seen == set(section.model_fields)


def test_a_workspace_in_the_middle_of_everything_carries_on(repo):
    shutil.copytree(FIXTURE / "workspace", repo.path, dirs_exist_ok=True)
    repo.commit()
    shutil.copytree(FIXTURE / "private", repo.path / ".git/studio")
    repo.write({"half-written.md": "Half written\n"})

    inbox = inbox_of(repo)
    assert not (repo.path / "half-written.md").exists()
    snapshot, pending = inbox.workspace.snapshot(), inbox.pending()
    assert (snapshot.config.problem, snapshot.config.lines, pending.problems) == ("", 80, ())
    assert {(p.title, p.rights) for p in pending.proposals} == {
        ("Pending", "model"),
        ("Shared", "shared"),
        ("My edits", "person"),
    }
    assert [entry.title for entry in pinned_in(snapshot, GOTCHAS)] == ["Gotcha: Cents"]
    assert [(r.change.after, r.reason) for r in inbox.rejections()] == [("Rejected", "Not true")]
    assert MyEdits(inbox.workspace).undo()

    assert inbox.commit().approved == 1
    inbox.approve(next(proposal.id for proposal in pending.proposals if proposal.rights == "shared"))
    assert json.loads(repo.committed(CIVIL))["learned"][1:] == ["Inverts are in decimal feet", "Committed"]
    assert b"Gotcha: Shared" in repo.committed(GOTCHAS)
