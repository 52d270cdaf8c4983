"""What left the repository after a lesson named it, wherever in the lesson that was."""

import json

from studio.actions.health import fix_proposal
from studio.checks.cited import citations_of
from studio.checks.pending import notices
from studio.checks.rivals import Rivals
from studio.checks.run import check
from studio.checks.task_runners import calls_in
from studio.knowledge.mentions import mentions_in
from studio.review import Inbox
from tests.support.planted import GOTCHAS, billing, lesson

SOURCE = "".join(f"line {number}\n" for number in range(30))


def found(repo, rule):
    return check(repo.open(), rules=[rule]).findings


def said(repo, rule):
    return {finding.line: finding.message for finding in found(repo, rule)}


def fix_all(repo, rule):
    """Commits each first fix, none of which may draw a warning of its own."""
    workspace = repo.open()
    snapshot = workspace.snapshot()
    proposal = fix_proposal(snapshot, [(each, each.fixes[0]) for each in found(repo, rule) if each.fixes])
    assert not any(notices(snapshot, proposal, Rivals([], []), workspace).values())
    Inbox(workspace).commit_now(proposal)


def test_mentions_have_their_kind_and_place():
    text = (
        "See **src/a.py:12**, `app/(shop)/[id]/page.{ts,tsx}` and Makefile. Call `Ledger.post_entry()` or toCents.\n"
        "Read @docs/x.md, mem:tides and [[water]], but not @ada.smith, https://example.com/a_long/b.md or <dir>/c.py."
    )
    mentions = mentions_in(text)
    assert all(text[each.start : each.end] == each.written for each in mentions)
    assert [(each.kind, each.target) for each in mentions if each.target != "ada.smith"] == [
        ("path", "src/a.py"),
        ("path", "app/(shop)/[id]/page.ts"),
        ("path", "app/(shop)/[id]/page.tsx"),
        ("file", "Makefile"),
        ("name", "post_entry"),
        ("name", "toCents"),
        ("import", "docs/x.md"),
        ("note", "tides"),
        ("note", "water"),
    ]
    assert mentions[0].line == 12


def test_citations_lead_to_todays_code(repo):
    repo.commit(billing(lesson("A", "In ledger.py, call to_minor_units and/or no_such_name.", "`src/gone.py`")))
    workspace = repo.open()
    snapshot = workspace.snapshot()
    citations = citations_of(workspace, snapshot, snapshot.document(GOTCHAS).entries[-1])
    assert [(each.mention.target, each.places) for each in citations] == [
        ("src/gone.py", ()),
        ("ledger.py", (("src/ledger.py", 0),)),
        ("to_minor_units", (("src/ledger.py", 1),)),
    ]


def test_paths_in_prose_count_once_they_have_left(repo):
    lines = [
        "Tide heights come from\n  `src/tides.py`.",
        "Fees are worked out in berth.py.",
        "The legacy importer is src/feed.py.",
        "Put new charts in src/never.py and/or in `.env`.",
    ]
    files = {f"src/{name}.py": SOURCE + name * 900 for name in ("tides", "berth", "feed")} | {".env": "A=1\n"}
    text = "# Harbour\n\n" + "".join(f"- {line}\n" for line in lines)
    repo.commit(files | {"CLAUDE.md": text, "memory/2026-01-05.md": "# Day\n\n- Edited src/feed.py.\n"})
    repo.commit(dict.fromkeys(files) | {"sea/tides.py": files["src/tides.py"], ".gitignore": ".env\n"}, "Tidy up")
    repo.commit({"CLAUDE.md": text + "- Nothing reads ./src/feed.py.\n"})
    moved, deleted = sorted(found(repo, "missing-file"), key=lambda finding: finding.line)
    assert (moved.line, moved.message) == (4, "src/tides.py is now sea/tides.py.")
    assert (deleted.line, deleted.evidence[0].text.endswith(": Tidy up")) == (5, True)
    fix_all(repo, "missing-file")
    assert "`sea/tides.py`" in repo.read("CLAUDE.md")


def test_what_came_and_went_on_a_branch(repo):
    repo.commit({"README": "Harbour\n"})
    repo.git("switch", "-c", "work")
    repo.commit({"src/pier.py": SOURCE, "CLAUDE.md": "# Harbour\n\n- Piers are listed in src/pier.py.\n"})
    repo.commit({"src/pier.py": None}, "Drop the piers")
    repo.git("switch", "-")
    repo.git("merge", "--no-ff", "-m", "Merge", "work")
    [finding] = found(repo, "missing-file")
    assert finding.evidence[0].text.endswith(": Drop the piers")


def test_imports_notes_and_the_patterns_of_a_rule(repo):
    rule = '---\npaths:\n  - "api/**/*.py"\n  - "future/**"\n---\n- Validate input.\n'
    repo.commit(
        {
            "CLAUDE.md": "# Harbour\n\nAsk @ada.smith about @scope/chart.js.\n\n@docs/gone.md\n",
            ".claude/CLAUDE.md": "# More\n\n@docs/signals.md\n",
            ".claude/rules/api.md": rule,
            ".claude/skills/horn/SKILL.md": "---\nname: horn\ndescription: Sounds.\n---\nSee @docs/signals.md\n",
            ".serena/memories/core.md": "# Core\n\nSee `mem:tides` first.\n",
            ".serena/memories/tides.md": "# Tides\n\nLeave an hour early.\n",
            ".studio/config.toml": 'include = [".serena/memories", ".claude/rules"]\n',
            "docs/signals.md": "- Sound the horn twice.\n",
            "api/pay.py": SOURCE,
        }
    )
    repo.git("mv", "api", "server")
    repo.git("mv", ".serena/memories/tides.md", ".serena/memories/water.md")
    repo.commit()
    assert {finding.path: finding.line for finding in found(repo, "missing-file")} == {
        "CLAUDE.md": 5,
        ".claude/CLAUDE.md": 3,
        ".claude/rules/api.md": 3,
        ".serena/memories/core.md": 3,
    }
    fix_all(repo, "missing-file")
    assert repo.read(".claude/rules/api.md") == rule.replace("api/", "server/")
    assert "@../docs/signals.md" in repo.read(".claude/CLAUDE.md")
    assert "`mem:water`" in repo.read(".serena/memories/core.md")
    assert list(said(repo, "missing-file").values()) == ["The import @docs/gone.md does not exist."]


def test_a_fix_prefers_a_moved_file_and_leaves_no_entry_without_files(repo):
    entries = [
        lesson("Rewritten", "Invoices freeze at midnight.", "`old/jobs.py`"),
        lesson("Deleted", "Ledgers close monthly.", "`src/batch.py:12`"),
        lesson("Both", "Refunds take three days.", "`src/a.py`, `src/batch.py`"),
    ]
    repo.commit(billing(*entries) | {"old/jobs.py": SOURCE, "src/batch.py": "1", "src/a.py": SOURCE.upper()})
    repo.commit(dict.fromkeys(["old/jobs.py", "src/batch.py", "src/a.py"]) | {"lib/a.py": SOURCE.upper()})
    repo.commit({"new/jobs.py": "pass\n"})
    fix_all(repo, "missing-file")
    related = [line.partition(": ")[2] for line in repo.read(GOTCHAS).split("\n") if "Related" in line]
    assert related[3:] == ["`new/jobs.py`", "`src/`", "`lib/a.py`, `src/batch.py`"]


def test_a_name_counts_when_the_code_defined_it_and_has_it_nowhere(repo):
    code = "import useMemo\n\ndef tide_height(port):\n    pass\n\ndef moorFee():\n    pass\n\ndef old_horn(): pass\n"
    lines = ["Ask\n  tide_height first.", "Charge `moorFee`.", "Prefer `useMemo`.", "`old_horn` was renamed."]
    repo.commit({"sea.py": code, "CLAUDE.md": "# Harbour\n\n" + "".join(f"- {line}\n" for line in lines)})
    repo.commit({"sea.py": "def water_level(port):\n    pass\n", "fees.py": "def moorFee():\n    pass\n"})
    assert said(repo, "vanished-name") == {4: "tide_height is no longer in sea.py. tide_height may now be water_level."}
    fix_all(repo, "vanished-name")
    assert "  water_level first." in repo.read("CLAUDE.md")


def test_dead_commands(repo):
    def package(**scripts):
        return json.dumps({"scripts": scripts})

    lines = [
        "Run `npm run types:all` and then `pnpm --filter web types:all`.",
        "Ship with `make -j2 release`.",
        "Run `pnpm lint` and `npm run never`, and make release notes.",
        "Seed with `just seed`, `task db:up` and `uv run serve`.",
    ]
    others = {
        "justfile": 'seed env="dev":\n  ./seed\n',
        "Taskfile.yml": "version: 3\ntasks:\n  db:up:\n    cmds: [up]\n",
        "pyproject.toml": '[project.scripts]\nserve = "app:main"\n',
    }
    text = "# Harbour\n\n" + "".join(f"- {line}\n" for line in lines)
    first = {"package.json": package(**{"types:all": "tsc", "lint": "x"}), "Makefile": "all release: a\n\tgo\n"}
    repo.commit({"CLAUDE.md": text} | first | others)
    repo.commit({"package.json": package(check="tsc"), "web/package.json": package(lint="x")} | dict.fromkeys(others))
    repo.write({"Makefile": "all: a\n\tgo\n"})
    assert said(repo, "dead-command") == {
        3: "The script types:all is no longer in package.json. types:all may now be check.",
        4: "The target release is no longer in Makefile.",
        6: "The commands seed, db:up and serve are no longer in Taskfile.yml, justfile and pyproject.toml.",
    }
    fix_all(repo, "dead-command")
    assert repo.read("CLAUDE.md") == text.replace("types:all", "check")
    repo.write({"package.json": '{"scripts": {"check": '})
    assert 3 not in said(repo, "dead-command")


def test_tasks_are_still_there_in_a_file_with_windows_line_ends(repo):
    tasks = "version: 3\ntasks:\n  build:\n    cmds: [go]\n\n  seed:\n    cmds: [sow]\n"
    repo.commit({"CLAUDE.md": "# Harbour\n\n- Fill the database with `task seed`.\n", "Taskfile.yml": tasks})
    repo.commit({"Taskfile.yml": tasks.replace("\n", "\r\n").encode()})
    assert said(repo, "dead-command") == {}


def test_a_command_with_many_options_is_read_in_one_way_only():
    options = "-f a=b " * 200  # Each could be read in two ways, and trying them all would never end.
    assert [call["name"] for _, call in calls_in(f"`npm {options}run lint` or `make {options}release`")] == [
        "lint",
        "release",
    ]
    assert not list(calls_in(f"`npm {options}install`"))


def test_a_brace_group_is_not_pointed_away_from_a_file_that_stayed(repo):
    text = "# Harbour\n\n- Keep `src/old/{api,jobs}.py` in step.\n"
    repo.commit({"CLAUDE.md": text, "src/old/api.py": SOURCE, "src/old/jobs.py": "pass\n"})
    repo.commit({"src/old/api.py": None, "src/new/api.py": SOURCE})
    [finding] = found(repo, "missing-file")
    assert finding.message == "src/old/api.py is now src/new/api.py."
    assert [change.after for fix in finding.fixes for change in fix.changes] == []
