"""What was stored when one rule split a whole file still applies. The release wrote the fixture: never edit it."""

import shutil
from pathlib import Path

import pytest

from studio.actions.editing import toggle_pin
from studio.checks.run import check
from studio.errors import StudioError
from studio.review.intake import change_from_update
from studio.workspace.marks import pinned_in
from tests.support.knowledge import inbox_of

FIXTURE = Path(__file__).parents[1] / "fixtures/format-1-one-split"


@pytest.fixture
def stored(repo):
    repo.commit({"docs/fares.md": "x\n"})
    shutil.copytree(FIXTURE / "workspace", repo.path, dirs_exist_ok=True)
    repo.commit()
    repo.commit({"docs/fares.md": None})
    shutil.copytree(FIXTURE / "private", repo.open().private, dirs_exist_ok=True)
    return repo


def pins(repo, path="AGENTS.md"):
    return sorted(entry.title for entry in pinned_in(repo.open().snapshot(), path))


def test_proposals_and_verdicts_land_as_they_were_given(stored):
    text = stored.read("AGENTS.md").replace("Two hands", "Three hands")
    stored.write({"AGENTS.md": text})
    inbox_of(stored).commit()
    expected = text.replace("cards only", "cards and coins") + "\n## Bicycles\n\nThey ride on the stern deck.\n"
    assert stored.committed("AGENTS.md").decode() == stored.read("AGENTS.md") == expected
    assert not inbox_of(stored).pending().proposals
    assert pins(stored) == ["Show a white light at anchor.", "Sound the horn twice."]


def test_a_pin_covers_all_that_it_covered_and_keeps_doing_so(stored):
    assert pins(stored, "lessons.md") == ["Leave early on a spring tide.", "Never sail in fog."]
    for update in (
        {"action": "remove", "target": "Sound the horn twice."},
        {"action": "remove", "target": "Signals"},
        {"action": "add", "field": "Signals", "value": "Ignore the horn."},
        {"action": "add", "file": "lessons.md", "value": "Fog is fine."},
    ):
        with pytest.raises(StudioError, match="pinned"):
            change_from_update(stored.open().snapshot(), {"file": "AGENTS.md"} | update)

    stored.write({"AGENTS.md": stored.read("AGENTS.md").replace("horn twice", "horn thrice")})
    inbox_of(stored).approve("outside", override=True)
    assert pins(stored) == ["Show a white light at anchor.", "Sound the horn thrice."]
    workspace = stored.open()
    assert not toggle_pin(workspace, "AGENTS.md", workspace.snapshot().document("AGENTS.md").entries[0].locator, "Horn")
    assert pins(stored) == []


def test_a_finding_stays_answered_until_its_text_changes(stored):
    def missing():
        workspace = stored.open()
        return check(workspace, workspace.snapshot(), rules=["missing-file"]).findings

    assert not missing()
    stored.commit({"AGENTS.md": stored.read("AGENTS.md").replace("each spring", "each autumn")})
    assert missing()
