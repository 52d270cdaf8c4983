import json
import os

import pytest

from studio.knowledge.paths import label_of
from tests.support.knowledge import CIVIL, EXPERIENCE, GOTCHAS, SPECIALISTS, TREE, fill, gotcha, state_of
from tests.support.programs import write_script
from tests.support.workspaces import Folder


def agents(folder):
    return {agent.name: agent for agent in folder.open().snapshot().agents}


def paths(agent):
    return [info.path for info in agent.documents]


def prompt(folder, name, **request):
    snapshot = folder.open().snapshot()
    return snapshot.prompt(snapshot.agent(name), **request)


def test_all_four_layouts_are_found_by_their_shape_at_any_depth(repo):
    fill(repo)
    repo.commit({f"apps/bot/{path}": text for path, text in EXPERIENCE.items()})
    layouts = [agent.layout for agent in repo.open().snapshot().agents]
    assert layouts == ["experience", "experience", "specialist", "expert", "notes"]


def test_a_folder_that_is_no_repository_can_be_browsed(tmp_path):
    folder = Folder(tmp_path)
    folder.write(SPECIALISTS)
    assert list(agents(folder)) == ["billing"]


def test_a_soul_and_tone_in_both_folders_are_one_agent_with_twins(repo):
    fill(repo, EXPERIENCE | {f"{TREE}/soul.json": '{"name": "Own"}', "identity/tone.json": '{"style": "Other"}'})
    (agent,) = agents(repo).values()
    assert agent.name == "Own"
    assert {info.path for info in agent.documents if info.twin_of} == {"identity/soul.json", "identity/tone.json"}
    assert "Other" not in prompt(repo, "Own").text


def test_the_experience_prompt_line_by_line(repo):
    fill(repo, EXPERIENCE)
    repo.write(
        {
            f"{TREE}/tools.json": json.dumps(
                {"vision_strategy": "Zoom", "strategy": "Search first", "search_tips": "By sheet"}
            ),
            f"{TREE}/patterns.json": json.dumps({"project_specific": ["P"], "cross_discipline": ["X"], "extra": ["E"]}),
            f"{TREE}/disciplines/arch.json": json.dumps(
                {"discipline": "architectural", "learned": ["L"], "what_to_watch": ["W"]}
            ),
        }
    )
    assert prompt(repo, "clerk").text == (
        "You are Clerk. Reads.\nHelp.\nNo guessing.\nCommunication: Brief\n- Cite the sheet\n"
        "Tool strategy: Search first\nSearch: By sheet\nVision: Zoom\n"
        "\n### architectural\n- Watch: W\n- Learned: L\n"
        "\n### civil\n- Learned: Pipes slope downhill\n- Learned: Inverts are in feet\n"
        "\n### Cross-Discipline Patterns\n- X\n\n### Project-Specific\n- P"
    )


def test_the_config_can_name_more_fields_that_are_loaded(repo):
    fill(repo, EXPERIENCE)

    def unloaded():
        snapshot = repo.open().snapshot()
        return [entry.text for entry in snapshot.entries() if snapshot.never_loaded(entry)]

    assert unloaded() == ["Old news"]
    repo.write({".studio/config.toml": 'format = 1\nloaded = ["lessons_from_benchmarks"]\n'})
    assert unloaded() == []
    assert "- Old news" in prompt(repo, "Clerk").text


def test_specialists_keep_knowledge_in_any_folder_of_the_right_shape(repo):
    shelf = "docs/specialist-knowledge"
    repo.commit({
        ".claude/agents/db.md": "x", ".claude/agents/new.md": "x", ".claude/agents/ui.md": "x",
        f"{shelf}/db/gotchas.md": gotcha("A"), f"{shelf}/db/extra.md": "x", f"{shelf}/ui/INDEX.md": "x",
        f"{shelf}/audits/2026.md": "x", "src/db/README.md": "x",
    })  # fmt: skip
    found = agents(repo)
    assert list(found) == ["db", "new", "ui"]
    assert paths(found["db"]) == [".claude/agents/db.md", f"{shelf}/db/gotchas.md", f"{shelf}/db/extra.md"]
    assert (found["new"].root, found["new"].status) == (f"{shelf}/new", "nothing yet")


def test_a_specialists_prompt_has_matching_principles_and_none_of_anothers_knowledge(repo):
    fill(repo, SPECIALISTS)
    repo.write({
        ".claude/agents/other/gotchas.md": gotcha("Foreign"), "docs/principles/queries.md": "# Queries\nBind values.",
        "docs/principles/crypto.md": "# Crypto\nNo MD5.", "docs/adr.md": "We chose cents.",
    })  # fmt: skip
    built = prompt(repo, "billing", task="Speed up a query", design="docs/adr.md")
    assert [part.label for part in built.parts] == [
        "Definition",
        "Principle: Queries",
        "Gotchas",
        "Design context",
        "Task",
    ]
    assert "queries" in built.parts[1].why
    assert "Foreign" not in built.text


def test_an_experts_prompt_follows_current_with_or_without_symlinks(repo):
    fill(repo)
    assert [part.label for part in prompt(repo, "expert").parts] == ["Expert prompt", "Memory", "Pitfalls"]
    (repo.path / "expert/current").unlink()
    repo.write({"expert/current": "iteration-0/\r\n"})
    assert prompt(repo, "expert").text.endswith("Ack last.")


def test_iterations_sort_as_numbers(repo):
    repo.commit({f"e/iteration-{n}/memory.md": "- x" for n in (2, 10, 9)})
    assert [info.section for info in agents(repo)["e"].documents] == ["Iteration 10", "Iteration 9", "Iteration 2"]


def test_notes_in_any_letter_case_but_not_ignored_vendored_or_fixtures(repo):
    notes = [
        "agents.MD",
        ".claude/agent-memory/bot/MEMORY.md",
        ".claude/agent-memory/bot/patterns.md",
        "s/pdf/Skill.md",
    ]
    notes += [
        ".learnings/a.md",
        "memory-bank/b.md",
        "docs/solutions/c/d.md",
        ".Jules/e.md",
        ".squad/agents/amy/history.md",
    ]
    left_out = ["node_modules/x/AGENTS.md", "tests/fixtures/CLAUDE.md", "private/CLAUDE.md", "README.md"]
    repo.commit(dict.fromkeys(notes + left_out, "- x\n") | {".gitignore": "private/\n"})
    found = agents(repo).values()
    assert sorted(path for agent in found for path in paths(agent)) == sorted(notes)
    assert {agent.layout for agent in found} == {"notes"}


def test_the_config_adds_excludes_and_splits(repo):
    config = 'format = 1\ninclude = ["wiki"]\nexclude = ["old/"]\n[split]\n"wiki/*.md" = "whole"\n'
    repo.commit({".studio/config.toml": config, "wiki/a.md": "- x\n- y\n", "old/AGENTS.md": "- x\n"})
    assert [(e.path, e.kind) for e in repo.open().snapshot().entries()] == [("wiki/a.md", "file")]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("format = 2", "newer"),
        ("exclud = []", "exclud"),
        ("[budgets]\nlines = '1,000'", "whole number"),
        ("a = [", "not used"),
    ],
)
def test_a_config_that_cannot_be_used_says_why_and_hides_nothing(repo, cli, config, cause):
    fill(repo, SPECIALISTS | {".studio/config.toml": config})
    listed = cli(repo, "list")
    assert cause in listed.err
    assert len(listed.data) == 4


def test_memory_past_its_cap_is_not_loaded(repo):
    repo.commit({".claude/agent-memory/bot/MEMORY.md": "".join(f"- fact {n}\n" for n in range(1, 203))})
    snapshot = repo.open().snapshot()
    assert [e.title for e in snapshot.entries() if snapshot.never_loaded(e)] == ["fact 201", "fact 202"]
    assert prompt(repo, "bot").text.endswith("- fact 200")


def test_links_are_listed_once_and_never_followed(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/lessons.md").write_text("- private\n", "utf-8", newline="\n")
    repo.write({"AGENTS.md": "- ours\n"})
    links = {
        "CLAUDE.md": "AGENTS.md",
        "MEMORY.md": "MEMORY.md",
        "lessons.md": "../elsewhere/lessons.md",
        ".learnings": "../elsewhere",
    }
    for name, target in links.items():
        os.symlink(os.path.normpath(target), repo.path / name)
    repo.commit()
    assert [entry.text for entry in repo.open().snapshot().entries()] == ["- ours"]


def test_one_broken_or_oversized_document_hides_no_other(repo, cli):
    fill(repo)
    repo.write({CIVIL: '{"learned": ["a",]}', "AGENTS.md": "x" * (8 * 1024 * 1024 + 1)})
    listed = cli(repo, "list")
    assert listed.code == 0
    assert "comma" in listed.err
    assert "8 MB" in listed.err
    assert any(row["path"] == GOTCHAS for row in listed.data)


def test_browsing_runs_nothing_from_the_workspace_and_changes_nothing(repo, cli, tmp_path):
    fill(repo)
    repo.commit({".gitattributes": "*.md filter=spy diff=spy\n"})
    script = f"touch '{tmp_path.as_posix()}/ran'; cat"
    spy = write_script(tmp_path / "spy", script).as_posix()
    repo.write({"AGENTS.md": "# Notes\n\n- Run the tests\n- Use TABS\n"})
    before, index = state_of(repo), (repo.path / ".git/index").read_bytes()
    for key in ("core.fsmonitor", "filter.spy.clean", "diff.spy.textconv", "diff.external"):
        repo.git("config", key, spy)
    write_script(repo.path / ".git/hooks/post-index-change", script)
    for command in (["list"], ["inbox"], ["check"], ["history", "AGENTS.md"], ["search", "tabs"]):
        assert cli(repo, *command).data is not None
    assert not (tmp_path / "ran").exists()
    assert (repo.path / ".git/index").read_bytes() == index
    assert state_of(repo) == before


def test_a_memory_at_the_top_keeps_the_name_that_scripts_know_it_by(repo):
    repo.commit({"MEMORY.md": "- [A](user_a.md)\n", "user_a.md": "A.\n", "memory/MEMORY.md": "", "memory/b.md": "B.\n"})
    snapshot = repo.open().snapshot()
    assert [agent.name for agent in snapshot.agents] == ["MEMORY.md", "memory/MEMORY.md"]


def test_a_tools_instructions_are_labelled_as_people_know_them():
    paths = ["CLAUDE.md", "apps/AGENTS.md", "SOUL.md", "skills/ship-it/SKILL.md"]
    assert [label_of(path) for path in paths] == ["CLAUDE.md", "AGENTS.md", "Soul", "Ship it"]


def test_commands_follow_the_skills_in_the_order_of_their_names(repo):
    names = ["2-build", "10-ship", "audit", "Deploy", "fix", "fix-issue", "git/commit"]
    commands = [f".claude/commands/{name}.md" for name in names]
    repo.commit(dict.fromkeys([*commands, ".agents/skills/a/SKILL.md", ".claude/skills/z/SKILL.md"], "Do it.\n"))
    agents = repo.open().snapshot().agents
    assert [agent.name for agent in agents] == ["a", "z", ".claude/commands"]
    assert [info.path for info in agents[-1].documents] == commands
