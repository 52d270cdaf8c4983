"""Files that git stores as a pointer, as ciphertext or in another encoding."""

import shutil

import pytest

from studio.actions.iterations import start_draft_from
from studio.errors import StudioError
from studio.jobs import Control
from studio.learning.task_diff import task_diff
from tests.support.knowledge import CIVIL, LOG, add, fill, inbox_of, propose, state_of
from tests.support.team import GOTCHAS, Team

RULES = "# Rules\n\n- Run the tests.\n- Ask the owner.\n"
needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="Git LFS is not installed")


def set_up_filter(repo):
    repo.git("config", "filter.crypt.clean", "base64")
    repo.git("config", "filter.crypt.smudge", "base64 -d")


def scramble(repo, pattern):
    set_up_filter(repo)
    repo.write({".gitattributes": f"{pattern} filter=crypt\n"})
    repo.git("add", "--renormalize", ".")


def track(repo, pattern):
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", pattern)


def reencode(repo, pattern):
    repo.write({".gitattributes": f"{pattern} working-tree-encoding=UTF-16\n"})


@pytest.mark.parametrize(
    "convert, codec", [(scramble, "utf-8"), (reencode, "utf-16"), pytest.param(track, "utf-8", marks=needs_lfs)]
)
def test_converted_knowledge_is_neither_compared_nor_written(repo, cli, convert, codec):
    convert(repo, "AGENTS.md")
    repo.commit({"CLAUDE.md": RULES})
    commit = repo.commit({"AGENTS.md": RULES.encode(codec)})
    assert repo.committed("AGENTS.md") != RULES.encode(codec)
    edited = (RULES + "- An agent's line.\n").encode(codec)
    repo.write({"AGENTS.md": edited})
    listed = cli(repo, "inbox")
    assert listed.data == [] and "Git converts AGENTS.md" in listed.err

    proposal = propose(repo, add("AGENTS.md", "- Lint first."))
    (change,) = cli(repo, "inbox").data[0]["changes"]
    assert change["conflict"] is None and "Git converts AGENTS.md" in change["warnings"][-1]
    before = state_of(repo)
    for arguments in (["approve", "outside"], ["reject", "outside"], ["approve", proposal]):
        refused = cli(repo, *arguments)
        assert refused.code == 1 and "Git converts AGENTS.md" in refused.err
    with pytest.raises(StudioError, match="Git converts"):
        inbox_of(repo).undo(commit)
    assert state_of(repo) == before and cli(repo, "reject", proposal).code == 0

    told = {event["after"] for event in cli(repo, "history", ".").data if event["path"] == "AGENTS.md"}
    if convert is reencode:
        assert "- Run the tests." in told
    else:
        assert not told and "Git converts" in cli(repo, "history", "AGENTS.md").err

    repo.write({"CLAUDE.md": RULES + "- Plain.\n"})
    assert cli(repo, "reject", "outside").data == {"rejected": 1}
    assert (repo.path / "AGENTS.md").read_bytes() == edited


@needs_lfs
def test_an_approval_beside_files_in_lfs_runs_its_hooks_and_leaves_them_alone(repo, cli):
    track(repo, "*.bin")
    repo.commit({"AGENTS.md": RULES, "model.bin": b"\0weights"})
    assert "lfs" in repo.read(".git/hooks/post-commit")
    repo.write({"model.bin": b"\0newer weights", "AGENTS.md": RULES + "- Outside.\n"})
    assert cli(repo, "inbox").err == ""
    assert cli(repo, "approve", "outside").code == 0
    assert cli(repo, "approve", propose(repo, add("AGENTS.md", "- Lint first."))).code == 0
    assert repo.committed("AGENTS.md").decode() == RULES + "- Outside.\n- Lint first.\n"
    assert repo.committed("model.bin").startswith(b"version https://git-lfs")
    assert repo.git("status", "--porcelain") == "M model.bin" and repo.read("model.bin") == "\0newer weights"
    repo.git("lfs", "fsck")


def test_a_converted_log_or_iteration_is_not_built_on(repo):
    scramble(fill(repo), "learning_log.json filter=crypt\nexpert/iteration-1/*")
    repo.commit()
    before = state_of(repo)
    with pytest.raises(StudioError, match=f"Git converts {LOG}"):
        inbox_of(repo).approve(propose(repo, add(CIVIL, "Rock costs more", "learned")))
    with pytest.raises(StudioError, match="Git converts expert/iteration-1"):
        inbox_of(repo).approve(propose(repo, add("expert/current/memory.md", "- Be kind")))
    with pytest.raises(StudioError, match="Git converts expert/iteration-1"):
        start_draft_from(repo.open(), "expert/iteration-1")
    assert state_of(repo) == before


def test_encrypted_code_is_left_out_of_a_reflection(repo):
    scramble(repo, "private.py")
    repo.commit({"private.py": "rate = 1\n"})
    repo.write({"private.py": "rate = 22\n"})
    workspace = repo.open()
    diff = task_diff(workspace, workspace.snapshot(), "", Control())
    assert (diff.files, diff.left_out) == ((), ("private.py",))


def test_sync_brings_a_converted_file_readable_and_never_merges_its_stored_form(tmp_path):
    team = Team(tmp_path)
    a, b = team.a, team.b
    scramble(a, GOTCHAS)
    set_up_filter(b)
    a.commit({GOTCHAS: a.read(GOTCHAS) + "\n## Gotcha: One\n\nFrom A.\n"})
    team.meet()
    assert b.read(GOTCHAS) == a.read(GOTCHAS)

    a.commit({GOTCHAS: a.read(GOTCHAS).replace("From A.", "Reworded.")})
    b.commit({GOTCHAS: b.read(GOTCHAS).replace("Round each", "Check each")})
    a.sync(send_all=True)
    before = b.state()
    with pytest.raises(StudioError, match="git converts"):
        b.sync(send_all=True)
    assert b.state() == before
