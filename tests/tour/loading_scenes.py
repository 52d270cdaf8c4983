"""What a tool is given, and an assumed prompt held against the real one."""

from studio.ui.screen import Place
from tests.support.harness import COMMAND, SOUL, write_tree


def scene_tool_prompt(visit, repo):
    long = "".join(f"- Rule {number}: {'keep each change small and tested; ' * 6}always.\n" for number in range(150))
    repo.commit(
        {
            "CLAUDE.md": "# Rules\n\n- Use tabs.\n- Run the tests first.\n",
            "AGENTS.md": long,
            "api/CLAUDE.md": "- Version every route.\n",
            ".claude/rules/sql.md": "---\npaths: ['**/*.sql']\n---\n- Name every index.\n",
            ".claude/skills/release/SKILL.md": "---\nname: release\ndescription: Ship a version.\n---\nTag it.\n",
        }
    )
    window = visit(repo)
    window.go("knowledge", Place(path=".claude/rules/sql.md"))
    window.look("rule")
    window.go("knowledge", Place(path="AGENTS.md"))
    window.look("cut-file")
    window.menu("View", "Agent's Prompt…")
    window.find("Parts").select("AGENTS.md")
    window.look("cut-off")
    window.choose("Agent", "Claude Code")
    window.type("Working on", "db/schema.sql")
    window.glance("matching")


def scene_real_prompt(visit, repo):
    write_tree(repo)
    repo.commit()
    window = visit(repo)
    window.go("knowledge", Place(path=SOUL))
    window.look("assumed")
    window.menu("View", "Agent's Prompt…")
    window.click("Check against the real prompt…")
    window.type("Command", COMMAND)
    window.look("command")
    window.click("Run")
    window.glance("checked")
