import json

import pytest
import yaml

from studio.actions.iterations import bring_in, discard_draft, draft_warning, lacking, promote, start_draft_from
from studio.errors import StudioError
from studio.history import History
from studio.history.iterations import compare_iterations, explain, list_iterations
from studio.review import Inbox
from tests.support.lessons import KEYS, MINOR, ORDER, expert, sections

NEW = "## Gotcha: New\n\nSomething that no iteration knew."


@pytest.fixture
def behind(repo):
    """`current` was left at 0 while 1 and 2 went on."""
    later = {"pitfalls.md": sections(MINOR + " Ever.", ORDER, KEYS), "skills/pay.md": "# Pay\n\nHow to pay.\n"}
    expert(repo, {"pitfalls.md": sections(MINOR)}, {"pitfalls.md": sections(MINOR, ORDER)}, later, current=0)
    return repo


def approve_a_lesson(repo, root="expert"):
    inbox = Inbox(repo.open())
    update = {"file": f"{root}/current/pitfalls.md", "action": "add", "value": NEW, "reasoning": "Seen twice."}
    inbox.approve(inbox.propose(json.dumps({"updates": [update]}).encode()).id)


def facts(repo, name="expert"):
    workspace = repo.open()
    snapshot = workspace.snapshot()
    return list_iterations(History(workspace), snapshot, snapshot.agent(name))


def test_iterations_are_listed_with_what_each_changed_and_why(behind):
    approve_a_lesson(behind)
    listed = facts(behind)
    assert [(f.iteration.number, f.iteration.is_draft, f.is_current, f.entries, f.changed) for f in listed] == [
        (3, True, False, 2, "1 added"),
        (2, False, False, 4, "2 added, 1 reworded"),
        (1, False, False, 2, "1 added"),
        (0, False, True, 1, "1 added"),
    ]
    workspace = behind.open()
    snapshot = workspace.snapshot()
    differences = compare_iterations(snapshot, listed[0].source, listed[0].iteration)
    assert [e.reason.reasoning for e in explain(History(workspace), snapshot.agent("expert"), differences)] == [
        "Seen twice."
    ]


@pytest.mark.parametrize("started", [False, True])
def test_what_later_iterations_hold_is_brought_in(behind, started):
    if started:
        approve_a_lesson(behind)
    workspace = behind.open()
    agent = workspace.snapshot().agent("expert")
    bring_in(workspace, agent)
    proposal = bring_in(workspace, agent)
    assert [each.id for each in Inbox(workspace).pending().proposals] == [proposal.id]
    Inbox(workspace).approve(proposal.id)
    kept = [NEW] if started else []
    assert behind.read("expert/iteration-3/pitfalls.md") == sections(MINOR + " Ever.", *kept, ORDER, KEYS)
    assert behind.read("expert/iteration-3/skills/pay.md") == "# Pay\n\nHow to pay.\n"
    assert lacking(workspace.snapshot(), agent).changes == ()


def test_only_the_change_that_would_start_the_draft_is_warned_about(behind):
    workspace = behind.open()
    update = {"file": "expert/current/pitfalls.md", "action": "add", "value": NEW}
    proposal = Inbox(workspace).propose(json.dumps({"updates": [update]}).encode())
    assert "from iteration 0. Iteration 2 holds 4 lessons" in draft_warning(workspace.snapshot(), proposal)
    start_draft_from(workspace, "2")
    assert draft_warning(workspace.snapshot(), proposal) == ""


def test_the_command_warns_when_its_approval_has_started_such_a_draft(behind, cli):
    update = {"file": "expert/current/pitfalls.md", "action": "add", "value": NEW}
    proposal = Inbox(behind.open()).propose(json.dumps({"updates": [update]}).encode())
    approved = cli(behind, "approve", proposal.id)
    assert approved.code == 0 and "from iteration 0. Iteration 2 holds 4 lessons" in approved.err


def test_a_draft_starts_from_any_iteration_and_is_discarded_without_losing_its_lessons(behind):
    workspace = behind.open()
    start_draft_from(workspace, "expert/iteration-1")
    assert behind.read("expert/iteration-3/pitfalls.md") == sections(MINOR, ORDER)
    with pytest.raises(StudioError, match="draft already"):
        start_draft_from(workspace, "expert/iteration-2")
    with pytest.raises(StudioError, match="sealed"):
        discard_draft(workspace, "expert/iteration-2")
    approve_a_lesson(behind)
    receipt = discard_draft(workspace, "expert/iteration-3")
    assert not (behind.path / "expert/iteration-3").exists() and behind.git("status", "--porcelain") == ""
    assert [each.entry.text for each in History(workspace).deleted(workspace.snapshot())] == [NEW]
    Inbox(workspace).undo(receipt.commit)
    assert facts(behind)[0].iteration.is_draft and NEW in behind.read("expert/iteration-3/pitfalls.md")


def test_promotion_seals_in_one_commit_and_can_be_undone(behind, cli):
    approve_a_lesson(behind)
    commit = cli(behind, "promote", "expert/iteration-3/").data["commit"]
    changed = behind.git("show", "--name-status", "--format=", commit, "--", "expert").split()
    assert changed == ["M", "expert/current", "D", "expert/iteration-3/DRAFT"]
    assert "current already" in cli(behind, "promote", "3").err
    Inbox(behind.open()).undo(commit)
    assert behind.committed("expert/current") == b"iteration-0"


def test_promotion_refuses_what_is_unreviewed_or_unknown(behind, cli):
    approve_a_lesson(behind)
    behind.write({"expert/iteration-3/pitfalls.md": sections(KEYS)})
    head = behind.git("rev-parse", "HEAD")
    assert "uncommitted changes" in cli(behind, "promote", "expert/iteration-3").err
    assert "is not an iteration" in cli(behind, "promote", "expert/iteration-9").err
    assert behind.git("rev-parse", "HEAD") == head


def test_promotion_creates_a_missing_link(repo):
    repo.commit({"expert/iteration-0/pitfalls.md": sections(MINOR)})
    promote(repo.open(), "expert/iteration-0")
    assert repo.git("ls-tree", "HEAD", "expert/current").startswith("120000")


SKILLS = {
    "skills/Pay Bills!.md": "# Pay\n\n> A warning.\n\nUse when: a bill is due.\n",
    "skills/pay-bills/SKILL.md": "---\nname: Wrong\ndescription: use when: red\nlicense: MIT\n---\n\nBody.\n",
    "skills/pay-bills/scripts/run.sh": "echo run\n",
    "skills/fine/SKILL.md": "---\r\nname: fine\r\ndescription: Is fine.\r\n---\r\nBody.\r\n",
    "skills/оплата.md": "Оплата счёта. " * 200,
    "skills/2024.md": "",
    "pitfalls.md": sections(MINOR),
}


def test_export_writes_valid_skills_and_a_template(repo, cli, tmp_path):
    expert(repo, SKILLS, current=0)
    paths = cli(repo, "export", "expert/current", str(tmp_path / "out"), "--template", "AGENTS.md").data["paths"]
    headers = {}
    for skill in (tmp_path / "out").glob("skills/*/SKILL.md"):
        header = headers[skill.parent.name] = yaml.safe_load(skill.read_text("utf-8").split("---")[1])
        assert header["name"] == skill.parent.name and 0 < len(header["description"]) <= 1024
    assert set(headers) == {"pay-bills", "pay-bills-2", "fine", "skill", "2024"}
    assert headers["pay-bills"]["description"] == "Use when: a bill is due."
    assert headers["pay-bills-2"] == {"name": "pay-bills-2", "description": "use when: red", "license": "MIT"}
    assert (tmp_path / "out/skills/pay-bills-2/scripts/run.sh").as_posix() in paths
    assert (tmp_path / "out/skills/fine/SKILL.md").read_bytes() == SKILLS["skills/fine/SKILL.md"].encode()
    template = (tmp_path / "out/AGENTS.md").read_text("utf-8")
    assert f"## Pitfalls\n\n#{MINOR}" in template and "(skills/fine/SKILL.md): Is fine." in template


def test_export_never_overwrites_silently(behind, cli, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "CLAUDE.md").write_text("Mine.", "utf-8")
    refused = cli(behind, "export", "2", str(out))
    assert refused.code == 1 and "CLAUDE.md" in refused.err
    assert [(each.name, each.read_text("utf-8")) for each in out.iterdir()] == [("CLAUDE.md", "Mine.")]
    assert cli(behind, "export", "2", str(out), "--overwrite").code == 0
    assert cli(behind, "export", "2", str(out)).code == 0
    assert "Choose another" in cli(behind, "export", "2", str(behind.path / "expert/iteration-1")).err
    assert "in the way" in cli(behind, "export", "2", str(out / "CLAUDE.md")).err
    (out / "AGENTS.md").symlink_to("CLAUDE.md")
    assert "link" in cli(behind, "export", "2", str(out), "--template", "AGENTS.md", "--overwrite").err


@pytest.mark.parametrize("symlinks", ["true", "false"])
def test_a_real_expert_whose_link_was_left_behind(real_repo, cli, tmp_path, symlinks):
    repo, root = real_repo("harper-lab", None, "-c", f"core.symlinks={symlinks}"), "expert-knowledge"
    start, workspace = repo.git("rev-parse", "HEAD"), repo.open()
    agent = workspace.snapshot().agent(root)
    assert [each.number for each in lacking(workspace.snapshot(), agent).holders] == [3]
    approve_a_lesson(repo, root)
    assert "120000" not in repo.git("ls-tree", "-r", "HEAD", f"{root}/iteration-4")
    Inbox(workspace).approve(bring_in(workspace, agent).id)
    titles = [
        {entry.title for entry in workspace.snapshot().document(f"{root}/iteration-{n}/pitfalls.md").entries}
        for n in (0, 3, 4)
    ]
    assert titles[2] == titles[0] | titles[1] | {"Gotcha: New"}
    assert lacking(workspace.snapshot(), agent).changes == ()
    for number in (4, 0):
        assert cli(repo, "promote", f"{root}/iteration-{number}").code == 0
        assert repo.git("ls-tree", "HEAD", f"{root}/current").startswith("120000")
        assert repo.committed(f"{root}/current") == f"iteration-{number}".encode()
        assert (repo.path / root / "current").is_symlink() == (symlinks == "true")
        assert repo.git("diff", start, "--", *(f"{root}/iteration-{n}" for n in range(4))) == ""
        assert repo.git("status", "--porcelain") == ""
    paths = cli(repo, "export", f"{root}/iteration-4", str(repo.path / "dist")).data["paths"]
    assert paths == ["dist/CLAUDE.md", "dist/skills/harper-crud/SKILL.md"]
