import json

from studio import api
from studio.knowledge.document import File
from tests.support.tool_rules import header

PILOT, MEMORY = ".claude/agents/pilot.md", ".claude/agent-memory/pilot"
SKILL = header(name="moor", description="Use when mooring") + "Tie the bow first.\n"
HARBOUR = {
    "AGENTS.md": "- Sound the horn twice.\n",
    "apps/kiosk/AGENTS.md": "- Prices include tax.\n",
    "CLAUDE.md": "@AGENTS.md @docs/style.md @package.json\n",
    "docs/style.md": "- Depths are in metres.\n",
    "package.json": "{}",
    PILOT: header(name="pilot", description="Plans crossings", memory="project") + "You plan.\n",
    f"{MEMORY}/MEMORY.md": "- [Tides](tides.md)\n",
    f"{MEMORY}/tides.md": "Leave an hour early.\n",
    ".claude/agents/crew/chef.md": header(name="cook", description="Cooks"),
    ".claude/agents/purser/memory.md": "- Count the till.\n",
    "skills/moor/SKILL.md": SKILL,
    "skills/moor/templates/gotchas.md": "- Wet rope slips.\n",
}


def grouped(repo):
    return {agent.name: [info.path for info in agent.documents] for agent in repo.open().snapshot().agents}


def findings(repo, cli, rule):
    return {row["path"]: row for row in cli(repo, "check", "--rule", rule).data}


def test_files_are_grouped_as_a_person_would_and_the_old_names_still_pick_them(repo, cli):
    not_knowledge = ["templates/skill.md", "test-fixtures/a/SKILL.md", "docs/features/memory.md", "README.md"]
    repo.commit(HARBOUR | dict.fromkeys(not_knowledge, SKILL))
    assert grouped(repo) == {
        "cook": [".claude/agents/crew/chef.md"],
        "pilot": [PILOT, f"{MEMORY}/MEMORY.md", f"{MEMORY}/tides.md"],
        "purser": [".claude/agents/purser/memory.md"],
        "AGENTS.md": ["AGENTS.md", "apps/kiosk/AGENTS.md"],
        "CLAUDE.md": ["CLAUDE.md", "docs/style.md"],
        "moor": ["skills/moor/SKILL.md", "skills/moor/templates/gotchas.md"],
    }
    snapshot = repo.open().snapshot()
    for name in ("apps/kiosk/AGENTS.md", "Apps/Kiosk/"):
        assert [row["path"] for row in cli(repo, "list", "--agent", name).data] == ["apps/kiosk/AGENTS.md"]
    assert [snapshot.agent(name).name for name in (MEMORY, ".claude/agents/purser/memory.md")] == ["pilot", "purser"]
    assert [part.path for part in snapshot.prompt(snapshot.agent("pilot")).parts] == [PILOT, f"{MEMORY}/MEMORY.md"]
    assert snapshot.prompt(snapshot.agent("CLAUDE.md")).text == snapshot.context("claude").prompt.text
    assert "docs/style.md" not in snapshot.with_files({"CLAUDE.md": File(b"- No imports\n")}).catalogue.documents

    for agent, lesson in (("apps/kiosk/AGENTS.md", "Sound the bell once."), ("AGENTS.md", "Prices are in euros.")):
        cli(repo, "learn", "--provider", "none", "--agent", agent, "--feedback", lesson)
    landed = {
        change["after"].strip("- \n"): change["path"] for row in cli(repo, "inbox").data for change in row["changes"]
    }
    assert landed == {"Sound the bell once.": "apps/kiosk/AGENTS.md", "Prices are in euros.": "AGENTS.md"}


def test_what_only_looks_like_knowledge_is_unlisted_but_answers_to_its_name(repo, cli):
    named = {
        "form": "templates/form/SKILL.md",
        "templates/AGENTS.md": "templates/AGENTS.md",
        "Mate": "test-fixtures/.squad/agents/mate/charter.md",
        "design": "design/agents.md",
        ".squad": ".squad/skill.md",
    }
    listed = {
        "bosun (retired)": [".squad/agents/_alumni/bosun/charter.md"],
        "cook (retired)": [".squad/agents/_alumni/cook/charter.md"],
        "Squad team": [".squad/ceremonies.md"],
        "plans/agent-handbook": ["plans/agent-handbook/start.md"],
        "subagents": ["subagents/lookout.md"],
        ".claude/agents/_shared": [".claude/agents/_shared/handover.md"],
        "pilot.agent.md": [".github/agents/pilot.agent.md"],
    }
    paths = [*named.values(), *(path for each in listed.values() for path in each), "design/hull.md"]
    repo.commit({path: f"- Written in {path}" for path in paths})
    assert grouped(repo) == listed
    for name, path in named.items():
        assert [row["path"] for row in cli(repo, "list", "--agent", name).data] == [path]
        assert [entry.path for entry in api.list_entries(repo.path, name)] == [path]
        assert cli(repo, "prompt", name).data["text"].strip() == f"- Written in {path}"
    for name in ("_alumni", ".squad/agents/_alumni"):
        assert len(api.list_entries(repo.path, name)) == api.build_prompt(repo.path, name).text.count("Written") == 2
    assert len(cli(repo, "search", "written", "--agent", "form").data) == 1
    assert cli(repo, "check", "--agent", "mate").code == 0
    assert "There are: " in cli(repo, "prompt", "AGENTS.md").err


def test_memory_folders(repo):
    names = (
        "claw/SOUL claw/USER claw/MEMORY claw/memory/2026-02-15 hermes/SOUL hermes/memories/MEMORY hermes/memories/USER"
    )
    names += " .serena/memories/style auto/MEMORY auto/tides MEMORY README feedback_fog CHANGELOG src/memory/design"
    repo.write({f"{name}.md": "- x\n" for name in names.split()})
    assert {name: len(paths) for name, paths in grouped(repo).items()} == {
        "claw/OpenClaw": 4,
        "hermes/memories/MEMORY.md": 3,
        ".serena/memories": 1,
        "auto/MEMORY.md": 2,
        "MEMORY.md": 2,
    }
    snapshot = repo.open().snapshot()
    assert [snapshot.loading(f"claw/{name}.md").when for name in ("MEMORY", "memory/2026-02-15")] == [
        "always",
        "on-demand",
    ]


def test_findings_name_what_silently_fails_to_load(repo, cli):
    index = (
        header(name="index")
        + "<!-- one\ntwo -->\n"
        + "".join(f"- Fact {n}\n" for n in range(200))
        + "- [Fog](fog.md)\n"
    )
    repo.commit(
        HARBOUR
        | {
            "CLAUDE.md": "- Ours\r\n",
            f"{MEMORY}/MEMORY.md": index,
            f"{MEMORY}/fog.md": "No sailings.\n",
            ".claude/agents/mute.md": header(name="mute") + "You are never called.\n",
            ".claude/agent-memory/mute/MEMORY.md": "- Never read\n",
            ".cursor/rules/plain.md": "- Wrong ending\n",
        }
    )
    found = findings(repo, cli, "never-loaded")
    causes = {
        "AGENTS.md": "CLAUDE.md hides it",
        "apps/kiosk/AGENTS.md": "CLAUDE.md hides it",
        f"{MEMORY}/MEMORY.md": "first 200 lines",
        f"{MEMORY}/fog.md": "only past its cut-off",
        f"{MEMORY}/tides.md": "does not name",
        ".claude/agents/mute.md": "no description",
        ".claude/agent-memory/mute/MEMORY.md": "no “memory: project”",
        ".cursor/rules/plain.md": ".mdc",
    }
    assert found.keys() == causes.keys()
    assert all(cause in found[path]["message"] for path, cause in causes.items())
    assert found[f"{MEMORY}/MEMORY.md"]["line"] == 206


def test_a_hidden_agents_file_is_mended_by_importing_it(repo, cli):
    from studio.actions.checking import findings_of
    from studio.actions.health import propose_fixes

    repo.commit({"AGENTS.md": "- Shared\n", "CLAUDE.md": "- Ours\r\n"})
    [finding] = findings_of(repo.open())
    cli(repo, "approve", propose_fixes(repo.open(), [(finding, finding.fixes[0])]).id)
    assert repo.read("CLAUDE.md") == "@AGENTS.md\r\n\r\n- Ours\r\n"
    assert findings(repo, cli, "never-loaded") == {}


def test_budgets_count_only_what_is_always_loaded(repo, cli):
    long = "".join(f"- Fact {n} is true.\n" for n in range(30))
    files = ["docs/solutions/a.md", "skills/moor/references/b.md", "app/CLAUDE.md", "CLAUDE.md"]
    config = "format = 1\n[budgets]\nlines = 20\nprompt_tokens = 200\n"
    repo.write(dict.fromkeys(files, long) | {"skills/moor/SKILL.md": SKILL + long * 2, ".studio/config.toml": config})
    assert [(row["path"], row["message"]) for row in cli(repo, "check", "--rule", "over-budget").data] == [
        ("CLAUDE.md", "30 lines, past the budget of 20.")
    ]


def test_what_a_tool_accepts_is_no_error_and_an_include_that_opens_nothing_says_why(repo, cli):
    assert "no knowledge here" in cli(repo, "check", json=False).out
    nameless = header(description="Use when mooring")
    config = 'format = 1\ninclude = ["notes", "plan.txt", "plan.pdf", "gone"]\n'
    repo.write(
        dict.fromkeys(["notes/a.md", "notes/b.txt", "plan.txt", "plan.pdf"], "- x\n") | {".studio/config.toml": config}
    )
    repo.write({".claude/skills/a/SKILL.md": nameless, "skills/b/SKILL.md": nameless})
    rows = cli(repo, "check", "--rule", "format").data
    assert [(row["path"], row["severity"]) for row in rows if "SKILL" in row["path"]] == [
        ("skills/b/SKILL.md", "error"),
        (".claude/skills/a/SKILL.md", "warning"),
    ]
    assert [row["message"].split()[2] for row in rows if "opens nothing" in row["message"]] == ["plan.pdf,", "gone,"]
    assert (grouped(repo)["notes"], grouped(repo)["plan.txt"]) == (["notes/a.md"], ["plan.txt"])


def test_a_change_to_a_generated_file_names_its_source(repo, cli, tmp_path):
    ruled = "".join(f"<!-- Source: .ruler/{name}.md -->\n\n## {name}\n\n- One.\n\n" for name in ("Fog", "Tides"))
    files = {
        "AGENTS.md": f"<!-- Generated by Ruler -->\n\n{ruled}",
        "GEMINI.md": "# Rules\n\n> This file is auto-generated from `ai/rules.md`.\n\n## Tides\n\n- One.\n",
        "CLAUDE.md": "## Tides\n\n- Generated by the build, dist/ must not be edited.\n",
    }
    repo.commit(files)
    updates = [{"file": path, "action": "add", "field": "Tides", "value": f"Read {path} twice."} for path in files]
    (tmp_path / "proposal.json").write_text(json.dumps({"updates": updates}), "utf-8")
    cli(repo, "propose", tmp_path / "proposal.json")
    [proposal] = cli(repo, "inbox").data
    said = {change["path"]: json.dumps(change["warnings"]) for change in proposal["changes"]}
    assert "Make it in .ruler/Tides.md." in said["AGENTS.md"]
    assert "Make it in ai/rules.md." in said["GEMINI.md"]
    assert "generated" not in said["CLAUDE.md"]


def test_a_rule_that_two_packages_share_is_no_duplicate_to_remove(repo, cli):
    rule = "- Count the till twice before the kiosk closes, and write the sum in the red book.\n"
    repo.commit({"a/AGENTS.md": rule, "b/AGENTS.md": rule})
    assert [row["severity"] for row in cli(repo, "check", "--rule", "duplicate").data] == ["hint"]
    repo.commit({"b/AGENTS.md": None, "AGENTS.md": rule})
    assert [row["severity"] for row in cli(repo, "check", "--rule", "duplicate").data] == ["warning"]


def test_outside_edits_to_rules_with_other_endings_are_reviewed_and_have_a_history(repo, cli):
    paths = [".cursor/rules/a.mdc", ".cursorrules", ".clinerules/b.txt"]
    repo.commit(dict.fromkeys(paths, "---\r\nglobs: *.ts\r\n---\r\n- One.\r\n"))
    repo.write({path: repo.read(path) + "- Two.\r\n" for path in paths})
    proposals = cli(repo, "inbox").data
    assert sorted((c["path"], c["action"]) for p in proposals for c in p["changes"]) == [
        (p, "add") for p in sorted(paths)
    ]
    for proposal in proposals:
        cli(repo, "approve", proposal["id"])
    assert repo.git("status", "--porcelain") == ""
    assert len(cli(repo, "history", ".cursorrules").data) == 2
