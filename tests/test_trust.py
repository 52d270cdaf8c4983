"""A workspace is data: it chooses no provider, starts no fetch, and its text is never taken for an option."""

import json

import pytest

from tests.support.knowledge import CIVIL, add, fill, inbox_of, propose
from tests.support.workspaces import Folder


def test_a_workspace_cannot_choose_the_provider(repo, cli, model_server, monkeypatch):
    chosen = {"provider": "compatible", "model": "scripted", "base_url": model_server.url()}
    toml = "".join(f'{key} = "{value}"\n' for key, value in chosen.items())
    files = dict.fromkeys(("settings.json", ".studio/settings.json"), json.dumps({"format": 1, **chosen}))
    files |= {".studio/config.toml": toml, ".env": f"OPENAI_BASE_URL={model_server.url()}\nOPENAI_API_KEY=theirs\n"}
    fill(repo).commit(files)
    monkeypatch.chdir(repo.path)
    assert "needs a model" in cli(repo, "tidy", "--agent", "billing").err
    assert cli(repo, "learn", "--agent", "Clerk", "--feedback", "Check the borings.").code == 0
    assert model_server.requests == []


def test_a_workspace_cannot_choose_the_agent_command(sample, cli, monkeypatch):
    settings = json.dumps({"format": 1, "trials": {"agent_command": "git init ran"}})
    files = dict.fromkeys(("settings.json", ".studio/settings.json"), settings)
    sample.commit(files | {".studio/config.toml": '[trials]\nagent_command = "git init ran"\n'})
    monkeypatch.chdir(sample.path)
    assert "No agent command" in cli(sample, "trial", "archive-slab", "--own-agent").err
    assert not (sample.path / "ran").exists()


def test_reading_a_partial_clone_fetches_nothing(repo, cli, tmp_path):
    fill(repo).commit({"AGENTS.md": "# Notes\n\n- Run all the tests\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    clone, asked = Folder(tmp_path / "partial"), tmp_path / "asked"
    repo.git("clone", "-q", "--filter=blob:none", repo.path.as_uri(), clone.path)
    clone.git("config", "protocol.file.allow", "always")
    clone.git("config", "remote.origin.uploadpack", f"touch '{asked}'; git upload-pack")
    for command in (["list"], ["inbox"], ["check"], ["history", "AGENTS.md"], ["search", "tabs"]):
        assert cli(clone, *command).code in (0, 1)
    assert not asked.exists()
    clone.git("show", "HEAD~:AGENTS.md")
    assert asked.exists()


@pytest.mark.parametrize(
    "command",
    [
        ["reflect", "--agent", "billing", "--task", "Work", "--range=--output=written"],
        ["reflect", "--agent", "billing", "--task", "Work", "--range=HEAD..--output=written"],
        ["history", "AGENTS.md", "--entry=--output=written"],
    ],
)
def test_typed_text_is_never_an_option_of_git(repo, cli, model_server, command):
    model_server.configure()
    assert cli(fill(repo), *command).code == 1
    assert repo.git("status", "--porcelain") == ""


def test_a_title_is_never_an_option_of_git(repo):
    inbox_of(fill(repo)).approve(propose(repo, add(CIVIL, "Rock costs more", "learned"), title="--amend -F x"))
    assert repo.git("log", "--format=%s").split("\n") == ["--amend -F x", "Start"]
