import json
import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from filelock import FileLock

from studio.actions.connecting import tool_states
from studio.connections.program import own_program, shell_words
from studio.connections.workspace_choice import workspace_for
from studio.errors import StudioError
from studio.user_files import config_folder
from tests.support.workspaces import Folder

FILES = {
    "claude": [".claude.json", ".claude/settings.json"],
    "codex": [".codex/config.toml", ".codex/hooks.json"],
    "gemini": [".gemini/settings.json"],
    "cursor": [".cursor/mcp.json"],
}
THEIRS = {
    "theme": "Café ☕ // not a comment",
    "mcpServers": {"docs": {"command": "docs-server"}},
    "hooks": {"BeforeAgent": [{"hooks": [{"type": "command", "command": "date"}]}], "UserPromptSubmit": []},
}
PRETTY = json.dumps(THEIRS, indent=2, ensure_ascii=False)
TOML = '# Mine\nmodel = "large"  # for now\n\n[mcp_servers.docs]\ncommand = "docs-server"\n\n# The end\n'


@pytest.fixture
def home(isolated_user):
    return Folder(isolated_user)


def settings_in(home):
    files = (home.path / name for names in FILES.values() for name in names)
    return {file: file.read_bytes() for file in files if file.exists()}


def states(repo):
    return {each.tool.id: each.state for each in tool_states(repo.open())}


def parsed(home, name):
    text = (home.path / name).read_bytes().decode("utf-8-sig")
    return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)


@pytest.mark.parametrize(
    ("as_json", "as_toml"),
    [
        (None, None),
        ("", ""),
        ("{}", 'model = "large"'),
        ('{ "hooks": { }, "mcpServers": {\n}, "projects": {} }\n', "[mcp_servers]\n"),
        (PRETTY + "\n", TOML),
        ("\ufeff" + PRETTY.replace("\n", "\r\n"), "\ufeff" + TOML.replace("\n", "\r\n")),
        (json.dumps(THEIRS, indent="\t") + "\n\n", 'mcp_servers.docs.command = "docs-server"\n[tui]\nbell = true\n\n'),
        (json.dumps(THEIRS, separators=(",", ":")), 'mcp_servers = {docs = {command = "docs-server"}}\n'),
    ],
    ids=["missing", "empty", "bare", "empty parts", "usual", "windows", "tabs", "one line"],
)
def test_connecting_only_adds_and_disconnecting_gives_back_every_byte(repo, cli, home, as_json, as_toml):
    if as_json is not None:
        home.write({name: as_toml if "toml" in name else as_json for names in FILES.values() for name in names})
    before = settings_in(home)
    for tool, names in FILES.items():
        paths, untouched = {"paths": [str(home.path / name) for name in names]}, settings_in(home)
        assert cli(repo, "connect", tool, "--dry-run").data == paths and settings_in(home) == untouched
        assert cli(repo, "connect", tool).data == paths
        assert cli(repo, "connect", tool).data == {"paths": []}
    assert set(states(repo).values()) == {"connected"} and not repo.git("status", "--porcelain")
    for file, data in before.items():
        now = iter(file.read_bytes())
        assert all(byte in now for byte in b"".join(data.split())), file
        assert b"\r" not in data or file.read_bytes().count(b"\n") == file.read_bytes().count(b"\r\n")
    servers = {
        "claude": parsed(home, ".claude.json")["projects"][repo.path.as_posix()]["mcpServers"],
        "codex": parsed(home, ".codex/config.toml")["mcp_servers"],
        "gemini": parsed(home, ".gemini/settings.json")["mcpServers"],
    }
    for tool, listed in servers.items():
        assert listed["knowledge-studio"]["args"][-5:] == ["mcp", "--tool", tool, "--workspaces", repo.path.as_posix()]

    for tool in FILES:
        assert cli(repo, "connect", tool, "--remove").data["paths"]
        assert cli(repo, "connect", tool, "--remove").data == {"paths": []}
    assert settings_in(home) == before


def test_what_was_added_since_stays_and_so_do_comments(repo, cli, home):
    gemini = '// Mine\n{\n  /* "hooks": 1, */\n  "hooks": {\n    // none yet\n  },\n  "theme": "dark" // easier, }\n}\n'
    home.write({".gemini/settings.json": gemini, ".codex/config.toml": TOML})
    for tool in ("gemini", "codex", "claude"):
        cli(repo, "connect", tool)
    later = '\n# Trusted\n[projects."/work"]\ntrust_level = "trusted"\n'
    allowed = '\n[mcp_servers.knowledge-studio.tools.recall]\napproval_mode = "approve"\n'
    claude, theirs = parsed(home, ".claude/settings.json"), {"type": "command", "command": "date"}
    claude["hooks"]["UserPromptSubmit"][0]["hooks"].append(theirs)
    home.write({".codex/config.toml": home.read(".codex/config.toml") + later + allowed})
    home.write({".claude/settings.json": json.dumps(claude | {"model": "large"})})

    for tool in ("gemini", "codex", "claude"):
        cli(repo, "connect", tool, "--remove")

    assert (home.read(".gemini/settings.json"), home.read(".codex/config.toml")) == (gemini, TOML + later)
    kept = {"hooks": {"UserPromptSubmit": [{"hooks": [theirs]}]}, "model": "large"}
    assert parsed(home, ".claude/settings.json") == kept


def test_workspaces_share_a_server_and_a_worktree_stands_for_its_repository(repo, cli, home, tmp_path):
    other = Folder(tmp_path / "Zoë's “other” one")
    repo.commit({"AGENTS.md": "# Rules\n"})
    repo.git("clone", "-q", ".", other.path)
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    for tool in FILES:
        cli(tmp_path / "linked", "connect", tool)
        assert cli(repo, "connect", tool).data == {"paths": []}
    assert set(states(other).values()) == {"disconnected"}
    for tool in FILES:
        cli(other, "connect", tool)
        cli(repo, "connect", tool, "--remove")
    assert (set(states(repo).values()), set(states(other).values())) == ({"disconnected"}, {"connected"})
    [group] = parsed(home, ".codex/hooks.json")["hooks"]["UserPromptSubmit"]
    command, folder = group["hooks"][0]["command"], other.path.as_posix()
    if sys.platform == "win32":
        assert command.endswith(" hook codex -C '{}'".format(folder.replace("'", "''")))
    else:
        assert shlex.split(command)[-6:] == ["hook", "codex", "-C", folder, "||", "true"]
    for tool in FILES:
        cli(other, "connect", tool, "--remove")
    assert not settings_in(home)


@pytest.mark.parametrize(
    ("tool", "name", "text", "cause"),
    [
        ("claude", ".claude/settings.json", '{\n"model": "large",\n}', "a comma stands before a closing bracket"),
        ("claude", ".claude/settings.json", '{"hooks": {"SessionStart": {}}}', "“SessionStart” is not a list"),
        ("claude", ".claude.json", '{"projects": {', "it is cut short"),
        ("claude", ".claude.json", "// Mine\n{}", "does not allow comments"),
        ("gemini", ".gemini/settings.json", "[]", "it is not a JSON object"),
        ("gemini", ".gemini/settings.json", '{"mcpServers": null}', "“mcpServers” is not a JSON object"),
        ("codex", ".codex/config.toml", "model = “large”", "straight double quotes"),
        ("codex", ".codex/config.toml", "mcp_servers = 3", "“mcp_servers” is not a table"),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {"knowledge-studio": {"command": "x"}}}', "set up by hand"),
    ],
)
def test_settings_that_cannot_be_used_are_left_alone(repo, cli, home, tool, name, text, cause):
    home.write({name: text})
    done = cli(repo, "connect", tool)
    assert done.code == 1 and cause in done.err and str(Path(name)) in done.err
    assert settings_in(home) == {home.path / name: text.encode()}
    assert states(repo)[tool] == ("disconnected" if tool == "cursor" else "unreadable")


def test_codex_waits_for_the_server_unless_the_person_has_chosen_how_long(repo, cli, home):
    for theirs, wait in (("", 20_000), ("mcp_optional_startup_grace_ms = 500\n", 500)):
        home.write({".codex/config.toml": theirs + TOML})
        cli(repo, "connect", "codex")
        assert parsed(home, ".codex/config.toml")["mcp_optional_startup_grace_ms"] == wait
        cli(repo, "connect", "codex", "--remove")
        assert home.read(".codex/config.toml") == theirs + TOML


def test_linked_private_and_moved_settings(repo, cli, home, monkeypatch):
    home.write({"dotfiles/claude.json": PRETTY})
    (home.path / "dotfiles/claude.json").chmod(0o600)
    private = (home.path / "dotfiles/claude.json").stat().st_mode
    (home.path / ".claude.json").symlink_to(Path("dotfiles/claude.json"))
    cli(repo, "connect", "claude")
    assert (home.path / ".claude.json").is_symlink() and "knowledge-studio" in home.read("dotfiles/claude.json")
    assert (home.path / ".claude.json").stat().st_mode == private

    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(variable, str(home.path / "moved"))
    paths = [path for tool in ("claude", "codex", "gemini") for path in cli(repo, "connect", tool).data["paths"]]
    names = [".claude.json", "settings.json", "config.toml", "hooks.json", ".gemini/settings.json"]
    assert paths == [str(home.path / "moved" / name) for name in names]


def test_a_moved_program_is_noticed_and_mended_in_place(repo, cli, home, tmp_path, monkeypatch):
    assert set(states(repo).values()) == {"not found"}
    for tool in FILES:
        cli(repo, "connect", tool)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "new place/python"))
    assert set(states(repo).values()) == {"outdated"}
    for tool in FILES:
        cli(repo, "connect", tool)
    assert set(states(repo).values()) == {"connected"}
    assert len(parsed(home, ".gemini/settings.json")["hooks"]["BeforeAgent"]) == 1
    for tool in FILES:
        cli(repo, "connect", tool, "--remove")
    assert not settings_in(home)


@pytest.mark.parametrize(
    ("running", "beside_it", "started"),
    [
        ("venv/bin/python", "knowledge-studio", ["knowledge-studio"]),
        ("venv/Scripts/pythonw.exe", "knowledge-studio.exe", ["knowledge-studio.exe"]),
        ("Knowledge Studio.app/Contents/MacOS/knowledge-studio", "knowledge-studio", ["knowledge-studio"]),
        ("Knowledge Studio/pythonw.exe", "knowledge-studio.cmd", ["python.exe", "-P", "-m", "studio"]),
    ],
)
def test_the_program_of_each_kind_of_installation(tmp_path, monkeypatch, running, beside_it, started):
    folder = (tmp_path / running).parent
    Folder(folder).write({beside_it: ""})
    monkeypatch.setattr(sys, "executable", str(tmp_path / running))
    assert own_program() == [(folder / started[0]).as_posix(), *started[1:]]


def test_an_app_that_will_not_stay_where_it_is_and_powershell_quoting(monkeypatch):
    assert shell_words(["C:/O'Neil/a b.exe", "hook"], powershell=True) == "'C:/O''Neil/a b.exe' hook"
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", "/Volumes/Studio/Knowledge Studio.app/Contents/MacOS/knowledge-studio")
    with pytest.raises(StudioError, match="Applications"):
        own_program()


def test_the_server_serves_the_connected_workspace_that_the_agent_is_in(repo, tmp_path):
    repo.commit({"AGENTS.md": "# Rules\n", "web/AGENTS.md": "# Web\n", "web/src/a.js": "", "docs/a.md": ""})
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    repo.git("clone", "-q", ".", tmp_path / "other")
    (tmp_path / "outside git").mkdir()
    top, web, gone = repo.path, repo.path / "web", tmp_path / "gone"
    for folder, connected, served in [
        ("linked/web/src", [gone, top, web], web),
        ("linked/docs", [web, top], top),
        ("workspace", [web], web),
        ("other", [top], None),
        ("outside git", [top], None),
        (".", [top, gone], top),
        (".", [top, web], None),
    ]:
        assert workspace_for(tmp_path / folder, connected) == served


def test_a_connection_that_another_holds_up_says_why(repo, cli, monkeypatch):
    monkeypatch.setattr("studio.actions.connecting._LOCK_PATIENCE", 0)
    config_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(config_folder() / "connections.lock"):
        assert "could not be acquired." in cli(repo, "connect", "claude").err
