"""Sparse checkouts, and the states of a repository that a person is told of before deciding."""

import json

import pytest

from studio.errors import StudioError
from tests.support.workspaces import Folder

CIVIL = "id/disciplines/civil.json"
FILES = {
    "AGENTS.md": "# Rules\n\n- Run the tests.\n",
    "id/soul.json": '{"name": "Clerk"}\n',
    "id/learning_log.json": "[]\n",
    CIVIL: '{"discipline": "Civil", "learned": ["Dig to the lowest invert."]}\n',
    "src/main.py": "print()\n",
}


def propose(cli, repo, file="AGENTS.md", **more):
    update = {"file": file, "action": "add", "value": "Measure twice.", **more}
    (source := repo.path.parent / "proposal.json").write_text(json.dumps({"updates": [update]}), "utf-8")
    return cli(repo, "propose", source).data["id"]


@pytest.mark.parametrize("options", [(), ("--sparse-index",)])
def test_a_sparse_checkout_reads_and_approves_as_a_whole_one(repo, cli, options):
    repo.commit(FILES)
    commands = (["check"], ["list"], ["prompt", "Clerk"], ["inbox"])
    whole = [cli(repo, *command) for command in commands]
    repo.git("sparse-checkout", "set", *options, "src")
    assert not (repo.path / "id").exists()
    assert [cli(repo, *command) for command in commands] == whole

    proposal = propose(cli, repo, CIVIL, field="learned")
    assert cli(repo, "inbox").data[0]["changes"][0]["conflict"] is None
    assert cli(repo, "approve", proposal).err == ""
    assert json.loads(repo.committed(CIVIL))["learned"] == ["Dig to the lowest invert.", "Measure twice."]
    assert len(json.loads(repo.committed("id/learning_log.json"))) == 1
    assert (repo.git("status", "--porcelain"), cli(repo, "inbox").data) == ("", [])
    repo.git("sparse-checkout", "reapply")
    assert not (repo.path / "id").exists()


def test_a_partial_clone_does_without_what_it_never_downloaded(repo, cli):
    repo.commit(FILES | {"AGENTS.md": "# Rules\n\n- Read `id/soul.json`.\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = Folder(repo.path.parent / "clone")
    repo.git("clone", "-q", "--filter=blob:none", "--sparse", repo.path.as_uri(), clone.path)
    assert cli(clone, "check").out == cli(repo, "check").out
    assert {row["path"] for row in cli(clone, "list").data} == {"AGENTS.md"}
    assert cli(clone, "approve", propose(cli, clone)).err == ""
    assert (clone.git("status", "--porcelain"), b"Measure twice." in clone.committed("AGENTS.md")) == ("", True)


def test_a_detached_head_is_named_in_the_inbox_and_with_a_commit(repo, cli):
    repo.commit(FILES)
    proposal = propose(cli, repo)
    repo.git("checkout", "-q", "--detach")
    assert "git switch -c" in cli(repo, "inbox").err
    approved = cli(repo, "approve", proposal)
    assert (approved.code, "detached HEAD" in approved.err) == (0, True)


def test_a_merge_and_ignored_folders_are_named_in_the_inbox(repo, cli):
    repo.commit(FILES | {".gitignore": "build/\nlearning_log.json\nCLAUDE.local.md\n"})
    repo.write({"build/tool/AGENTS.md": "- Theirs.\n", "CLAUDE.local.md": "- Mine.\n"})
    assert cli(repo, "inbox").err == ""

    repo.git("switch", "-qc", "other")
    repo.commit({"src/other.py": ""})
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-commit", "--no-ff", "other")
    repo.write({".gitignore": "id/\n.claude/\n.studio/\n", ".claude/agent-memory/tester/MEMORY.md": "- Be brief.\n"})
    merge, knowledge, records = cli(repo, "inbox").err.splitlines()
    assert merge.startswith("A merge is under way")
    assert knowledge.startswith("Git ignores .claude/, id/, where")
    assert records.startswith("Git ignores .studio/")


def test_a_folder_of_another_user_gives_the_remedy(repo, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    with pytest.raises(
        StudioError, match=r"another user owns it.*git config --global --add safe\.directory .*workspace"
    ):
        repo.open()
