import os

import pytest

from tests.support.tool_rules import EVERY_RULE, NO_CLAUDE_FILE, TOUCHED, header, marked, marker


def loaded(snapshot, tool, folder="", *touching):
    return [file.path for file in snapshot.context(tool, folder, touching).files if file.is_loaded]


def whens(snapshot, tool):
    return {file.path: file.loading.when for file in snapshot.context(tool).files}


def test_claude_code_from_the_top_from_a_subfolder_and_after_reading(repo):
    repo.write(EVERY_RULE)
    snapshot = repo.open().snapshot()
    imports = [
        f"d/{name}" for name in ["a1.md", "a2.md", "a3.md", "a4.md", "stop.md", "part.md", "bold.md", "plain.txt"]
    ]
    rules = [".claude/rules/a.md", "d/ruled.md", *(f".claude/rules/{n}.md" for n in ("all", "deep/b", "globs"))]
    at_the_start = ["CLAUDE.md", *imports, ".claude/CLAUDE.md", *rules, "CLAUDE.local.md"]
    assert loaded(snapshot, "claude") == at_the_start
    assert set(loaded(snapshot, "claude", "", TOUCHED)) - set(at_the_start) == {
        *(f".claude/rules/{name}.md" for name in ("bare", "braces", "python")),
        *("app/CLAUDE.md", "d/up.md", "app/.claude/rules/n.md", "app/.claude/rules/near.md"),
    }
    assert not [path for path in loaded(snapshot, "claude", "app") if path.startswith(("d/", "other/"))]
    text = snapshot.context("Claude Code").prompt.text
    assert "A claude plain" in text
    assert not any(
        words in text for words in ("for people", "E claude manual", marker(".claude/skills/plain/SKILL.md"))
    )
    skipped = {path for path, when in whens(snapshot, "claude").items() if when == "never"}
    assert skipped == {
        *("AGENTS.md", "app/AGENTS.md", "app/src/AGENTS.md", ".agents/skills/plain/AGENTS.md", "d/a5.md"),
        *(".claude/agents/mute.md", ".claude/agents/nameless.md", ".claude/skills/group/deep/SKILL.md"),
    }


def test_codex_and_gemini(repo):
    repo.write(EVERY_RULE)
    snapshot = repo.open().snapshot()
    assert loaded(snapshot, "codex", "", TOUCHED) == ["AGENTS.md"]
    assert loaded(snapshot, "codex", "app") == ["AGENTS.md", "app/AGENTS.override.md"]
    assert loaded(snapshot, "gemini") == ["GEMINI.md", *(f"d/a{n}.md" for n in range(1, 6)), "d/plain.txt"]
    assert loaded(snapshot, "gemini", "", TOUCHED)[-2:] == ["app/GEMINI.md", "app/src/GEMINI.md"]


def test_the_files_above_count_towards_the_limit_of_codex(repo, cli):
    repo.write(NO_CLAUDE_FILE)
    given = cli(repo, "context", "codex", "--in", "app").data
    assert "Early words" in given["text"]
    assert marker("app/AGENTS.md") not in given["text"]
    assert [(file["path"], file["when"], bool(file["cut"])) for file in given["files"]] == [
        ("AGENTS.md", "always", False),
        ("app/AGENTS.md", "always", True),
        (".agents/skills/a/AGENTS.md", "never", False),
        ("app/src/AGENTS.md", "never", False),
    ]
    assert cli(repo, "prompt", "app/AGENTS.md").data["text"] == given["text"]
    assert loaded(repo.open().snapshot(), "claude") == ["AGENTS.md", "a.md", ".claude/rules/r.md"]
    assert loaded(repo.open().snapshot(), "gemini") == ["AGENTS.md", "a.md"]


SCOPED_RULES = {
    "cursor": (
        ".cursor/rules/{}.mdc",
        header(globs="", alwaysApply="true"),
        header(globs="*.ts,*.py"),
        header(description="x"),
    ),
    "copilot": (".github/instructions/{}.instructions.md", header(applyTo='"**"'), header(applyTo="app/**"), None),
    "windsurf": (
        ".windsurf/rules/{}.md",
        header(trigger="always_on"),
        header(trigger="glob", globs="*.py"),
        header(trigger="manual"),
    ),
    "cline": (".clinerules/{}.md", "", header(paths='\n  - "app/**" # ours'), None),
    "kiro": (
        ".kiro/steering/{}.md",
        "",
        header(inclusion="fileMatch", fileMatchPattern='["*.py"]'),
        header(inclusion="manual"),
    ),
}


@pytest.mark.parametrize("tool", SCOPED_RULES)
def test_each_tools_own_front_matter_scopes_a_rule_and_is_no_fault(repo, cli, tool):
    shape, *headers = SCOPED_RULES[tool]
    kinds = {
        shape.format(when): (when, text)
        for when, text in zip(("always", "matching", "on-demand"), headers, strict=True)
    }
    repo.write(marked({path: text for path, (_, text) in kinds.items() if text is not None}))
    snapshot = repo.open().snapshot()
    assert whens(snapshot, tool) == {path: when for path, (when, text) in kinds.items() if text is not None}
    assert loaded(snapshot, tool, "", "README.md") == list(kinds)[:1]
    assert loaded(snapshot, tool, "", TOUCHED) == list(kinds)[:2]
    assert {snapshot.loading(path).certainty for path in snapshot.catalogue.documents} == {"docs"}
    assert cli(repo, "check").data == []


def test_other_tools_files_and_newer_folders_load_and_what_no_documentation_says_is_assumed(repo):
    ruled = header(trigger="always_on")
    documented = dict.fromkeys(["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".cursorrules", ".cline/rules/a.md"], "")
    documented |= {".devin/rules/a.md": ruled, ".kiro/steering/a.md": header(inclusion="auto", description="Tides")}
    unsaid = {
        ".github/instructions/bare.instructions.md": "",
        ".windsurf/rules/bare.md": "",
        ".windsurf/rules/long.md": ruled + "x" * 12_000,
        "app/.cursor/rules/a.mdc": header(alwaysApply="true"),
    }
    repo.write(marked(documented | unsaid) | {".windsurfrules": "x" * 12_001, "app/AGENTS.md": "- Below\n"})
    snapshot = repo.open().snapshot()
    assert loaded(snapshot, "cursor") == [".cursorrules", "AGENTS.md", "CLAUDE.md"]
    assert loaded(snapshot, "copilot") == ["AGENTS.md", "CLAUDE.md", "GEMINI.md"]
    assert loaded(snapshot, "cline") == [".cline/rules/a.md", ".cursorrules", ".windsurfrules", "AGENTS.md"]
    assert ".devin/rules/a.md" in loaded(snapshot, "windsurf") and not snapshot.loading(".windsurfrules").cut
    assert "Tides" in snapshot.context("kiro").prompt.text
    assert loaded(snapshot, "kiro", "", TOUCHED) == ["AGENTS.md", "app/AGENTS.md"]
    assumed = {path for path in snapshot.catalogue.documents if snapshot.loading(path).certainty == "assumed"}
    assert assumed == set(unsaid)
    assert [whens(snapshot, tool)[path] for tool, path in zip(("copilot", "windsurf"), unsaid, strict=False)] == [
        "on-demand"
    ] * 2


def test_links_are_followed_only_inside_the_workspace(repo, tmp_path):
    (tmp_path / "private.md").write_text("private", "utf-8")
    skill = header(name="moor", description="Use when mooring")
    repo.write(
        {"docs/ai.md": "- Ours\n\n@../private.md @loop.md @~/x.md\n", "shared/moor/SKILL.md": skill, ".claude/x": ""}
    )
    links = {
        "CLAUDE.md": "docs/ai.md",
        ".claude/skills": "../shared",
        "GEMINI.md": "../private.md",
        "loop.md": "loop.md",
    }
    for name, target in links.items():
        os.symlink(os.path.normpath(target), repo.path / name)
    snapshot = repo.open().snapshot()
    assert whens(snapshot, "claude") == {"docs/ai.md": "always", "shared/moor/SKILL.md": "on-demand"}
    assert snapshot.context("gemini").files == ()
    assert snapshot.owner("docs/ai.md").id == "CLAUDE.md"


def test_the_command_sees_an_ignored_personal_file_and_refuses_bad_input(repo, cli):
    repo.commit({"AGENTS.md": "- Shared\n", ".gitignore": "CLAUDE.local.md\n"})
    assert cli(repo, "context", "claude").data["text"] == "- Shared"
    repo.write({"CLAUDE.local.md": "- Mine\n"})
    assert cli(repo, "context", "claude", "--touching", repo.path / "new.py").data["text"] == "- Mine"
    shown = cli(repo, "context", "claude", json=False).out
    assert "Never read\n  AGENTS.md" in shown
    assert "Checked against the real program" in shown
    for words, cause in (
        (["vim"], "There are: codex"),
        (["codex", "--in", "no"], "not a folder"),
        (["codex", "--in", ".."], "outside"),
    ):
        assert cause in cli(repo, "context", *words).err


def test_gemini_settings_may_have_comments(repo):
    settings = '{\n  // One file for every tool.\n  "context": {"fileName": "AGENTS.md" /* https://agents.md */}\n}\n'
    repo.write({"AGENTS.md": "- Be kind.\n", ".gemini/settings.json": settings})
    assert loaded(repo.open().snapshot(), "gemini") == ["AGENTS.md"]


def test_gemini_settings_that_cannot_be_read_are_named(repo, cli):
    repo.write({"AGENTS.md": "- Be kind.\n", ".gemini/settings.json": '{\n"context": {"fileName": "AGENTS.md"},\n}'})
    said = cli(repo, "context", "gemini", json=False).out
    assert ".gemini/settings.json cannot be read: a comma stands before a closing bracket (line" in said


@pytest.mark.parametrize(
    ("tool", "path", "fields"),
    [
        ("cursor", ".cursor/rules/a.mdc", "alwaysApply: true"),
        ("claude", ".claude/rules/a.md", "paths: '*.py'"),
        ("codex", ".agents/skills/a/SKILL.md", "name: a\ndescription: Tides"),
    ],
)
def test_front_matter_over_the_limit_is_given_as_the_reason(repo, tool, path, fields):
    def with_front_matter_of(size):
        repo.write({path: f"---\n{fields}\nmore: ".ljust(size - 5, "x") + "\n---\n- Be kind.\n"})
        [file] = repo.open().snapshot().context(tool, "", ["a.py"]).files
        return file

    assert with_front_matter_of(50_000).text
    loading = with_front_matter_of(50_001).loading
    assert "over the limit of 50,000 characters" in loading.why and loading.certainty == "assumed"


def test_a_context_says_when_it_counts_only_the_start_of_a_file(repo):
    for over in (False, True):
        repo.write({"GEMINI.md": "x" * (8 * 2**20 + over)})
        [file] = repo.open().snapshot().context("gemini").files
        assert ("over the limit of 8 MB" in file.loading.why) == over


def test_a_pattern_over_the_limit_matches_nothing(repo):
    for length, expected in ((1000, [".cursor/rules/a.mdc"]), (1001, [])):
        repo.write({".cursor/rules/a.mdc": f"---\nglobs: {'{a.py,'.ljust(length - 1, 'x')}}}\n---\n- Be kind.\n"})
        assert loaded(repo.open().snapshot(), "cursor", "", "a.py") == expected


def test_a_rule_is_not_taken_for_the_local_file_because_of_its_name(repo):
    paths = ["CLAUDE.md", ".claude/rules/localisation.md", ".claude/rules/tests.md", "CLAUDE.local.md"]
    repo.write(dict.fromkeys(paths, "- Be kind.\n"))
    assert loaded(repo.open().snapshot(), "claude") == paths
