import pytest

from studio.actions.checking import findings_of
from studio.actions.curating import CuratingPass, merged_draft
from studio.actions.lesson_table import TableScope, always_loaded, rows_of
from studio.actions.plain_folders import track
from studio.checks.code_evidence import EvidenceReader
from studio.errors import StudioError
from studio.knowledge.entry import Landing
from studio.knowledge.lesson import read_lesson
from studio.review import Inbox
from studio.review.my_edits import MyEdits
from tests.support.curating import GOTCHAS, INVOICES, LESSONS, aged, gotchas, section
from tests.support.editing import FILES, PATTERNS, my_edits


class Table:
    def __init__(self, repo, agent="pay", workspace=None):
        self.workspace = workspace or repo.open()
        self.scope, self.edits = TableScope(self.workspace.snapshot().agent(agent).id), MyEdits(self.workspace)
        self.do = CuratingPass(self.workspace, self.scope)

    @property
    def laid(self):
        return self.edits.view(self.workspace.snapshot()).laid

    @property
    def rows(self):
        return {read_lesson(r.entry.text).title or r.entry.text: r for r in rows_of(self.laid, self.scope)}

    @property
    def outcomes(self):
        return {title: row.outcome for title, row in self.rows.items() if row.outcome}

    def keys(self, *titles):
        return [self.rows[title].key for title in titles]

    def commit(self):
        work = self.workspace.snapshot()
        return self.edits.commit(self.edits.review(self.edits.view(work).proposal, work))


def test_a_pass_is_one_commit_with_its_marks_and_can_be_undone(repo):
    table = Table(aged(repo))

    def doubts():
        return [f for f in findings_of(table.workspace, rules=["vanished-name", "drift"]) if "Rounding" in f.title]

    assert len(doubts()) == 2
    [rounding], twins = table.keys("Rounding"), table.keys("Retainage per trade", "Retainage rate")
    table.do.confirm(table.keys("Invoices lock", "Rounding"), {rounding: doubts()})
    table.do.point(table.keys("Rates", "Be careful"), {"pay/rates.py": "pay/tax.py"})
    table.do.merge(twins, merged_draft([table.rows[t].entry for t in ("Retainage per trade", "Retainage rate")]))
    table.do.remove(table.keys("Be careful"), "General advice.")
    assert list(Table(repo).outcomes.values()) == ["Still true", "New path", "Still true", "Merge", "Merge", "Remove"]
    budget = always_loaded(table.laid, table.scope)
    assert budget.now < budget.before and repo.git("status", "--porcelain") == ""

    receipt = table.commit()
    expected = gotchas(*list(LESSONS)[:4]).replace("rates.py", "tax.py").replace("age.py`", "age.py`, `pay/trades.py`")
    assert repo.committed(GOTCHAS).decode() == expected and repo.git("rev-list", "--count", "HEAD").strip() == "3"
    message = repo.git("log", "-1", "--format=%B")
    assert message.startswith("Remove 1, merge 2 into 1, reword 1 and confirm 2 lessons in pay\n")
    assert "General advice." in message and not doubts()

    evidence = EvidenceReader(table.workspace).read(table.workspace.snapshot(), table.rows["Rounding"].entry)
    assert [excerpt.path for excerpt in evidence.excerpts] == ["pay/invoices.py"]  # Not the mark, which quotes it.

    Inbox(table.workspace).undo(receipt.commit)
    assert repo.read(GOTCHAS) == gotchas(*LESSONS) and not repo.git("ls-files", ".studio/marks")


def test_a_later_decision_replaces_an_earlier_one_and_each_is_one_step(repo):
    table = Table(aged(repo))
    table.do.remove(table.keys(*LESSONS))
    table.do.confirm(table.keys("Rates"), {})
    table.do.confirm(table.keys("Rates"), {})
    table.do.merge(table.keys("Retainage rate", "Retainage per trade"), section("Retainage rate").strip())
    assert list(table.outcomes.values()) == ["Remove", "Still true", "Remove", "Merge", "Merge", "Remove"]
    assert len(my_edits(repo)) == 6
    table.do.take_back(table.keys("Retainage per trade"))
    assert "Merge" not in table.outcomes.values()
    for _ in range(4):
        table.edits.undo()
    assert list(table.outcomes.values()) == ["Remove"] * 6
    table.edits.undo()

    table.do.move(table.keys("Rates", "Rounding"), Landing(PATTERNS))
    with pytest.raises(StudioError, match=r"There is no pay/taxes\.py"):
        table.do.point(table.keys("Rates"), {"pay/rates.py": "pay/taxes.py"})
    table.do.point(table.keys("Rates"), {"pay/rates.py": "pay/tax.py"})
    assert table.outcomes == {"Rates": "Moved", "Rounding": "Moved"} and len(my_edits(repo)) == 2
    stale = table.keys("Be careful")
    repo.commit({GOTCHAS: gotchas(*LESSONS).replace("Think", "Pause")})
    with pytest.raises(StudioError, match="has just changed"):
        table.do.remove(stale)
    table.commit()
    assert "## Pattern: Rates" in repo.read(PATTERNS) and "pay/tax.py" in repo.read(PATTERNS)


def test_twins_json_and_an_experts_draft(repo):
    repo = aged(repo)
    repo.commit({"AGENTS.md": "# Notes\n\n- Same.\n- Other.\n- Same.\n"})
    notes, clerk, expert = (Table(repo, agent) for agent in ("AGENTS.md", "Clerk", "expert"))
    first, _, second = rows_of(notes.laid, notes.scope)
    notes.do.remove([second.key])
    notes.do.remove([first.key])
    clerk.do.merge(clerk.keys("Feet are decimal.", "Slopes are in percent."), "Feet are decimal, slopes percent.")
    expert.do.remove(expert.keys("Acks"))
    assert expert.outcomes == {"Acks": "Remove"} and list(clerk.outcomes.values()) == ["Merge", "Merge"]
    notes.commit()
    assert repo.read("AGENTS.md") == "# Notes\n\n- Other.\n" and "Acks" in repo.read("expert/iteration-1/pitfalls.md")
    assert "Acks" not in expert.rows and "Feet are decimal, slopes percent." in clerk.rows


def test_loading_on_demand_leaves_a_way_to_the_lessons(repo):
    repo = aged(repo)
    repo.commit(
        {"CLAUDE.md": "# Notes\n\n## Build\n\n- Run make first.\n- Never edit dist.\n- Clean with make clean.\n"}
    )
    pay, claude, clerk = (Table(repo, agent) for agent in ("pay", "CLAUDE.md", "Clerk"))
    pay.do.load_on_demand(pay.keys("Rates"))
    pay.do.take_back(pay.keys("Rates"))
    assert not my_edits(repo)
    pay.do.load_on_demand(pay.keys("Rates", "Rounding"))
    pay.do.load_on_demand(pay.keys("Invoices lock"))
    claude.do.load_on_demand(claude.keys("- Never edit dist.", "- Clean with make clean."))
    with pytest.raises(StudioError, match="Your own program decides"):
        clerk.do.load_on_demand(clerk.keys("Feet are decimal."))
    assert pay.outcomes["Rates"] == claude.outcomes["- Never edit dist."] == "On demand"
    pay.commit()

    assert repo.git("log", "-1", "--format=%s").startswith("Move 5 lessons")
    snapshot, aside = pay.workspace.snapshot(), ".claude/agents/pay/on-demand/gotchas.md"
    prompt = snapshot.prompt(snapshot.agent("pay")).text
    assert "Tax rates" not in prompt and prompt.count(aside) == 1 and snapshot.owner(aside).name == "pay"
    assert [entry.text for entry in snapshot.document(aside).entries] == [
        section(title).strip() for title in ("Rates", "Rounding", "Invoices lock")
    ]
    given, skill = snapshot.context("claude").prompt.text, ".claude/skills/build-lessons/lessons.md"
    assert "Never edit dist" not in given and "Use when a task concerns: Build." in given
    assert snapshot.loading(skill).when == "on-demand" and len(snapshot.document(skill).entries) == 2


def test_a_memory_outside_git_gets_a_note_and_no_records(tmp_path):
    (folder := tmp_path / "memory").mkdir()
    (folder / "MEMORY.md").write_text(
        "# Memory\n\n- Use tabs.\n- The build needs make.\n- Tests are slow.\n", "utf-8", newline="\n"
    )
    workspace = track(folder)
    table = Table(None, workspace.snapshot().agents[0].id, workspace)
    table.do.confirm(table.keys("- Use tabs."), {})
    table.do.load_on_demand(table.keys("- Tests are slow."))
    table.commit()
    assert sorted(path.name for path in folder.iterdir()) == ["MEMORY.md", "more-lessons.md"]
    assert (
        workspace.snapshot().loading("more-lessons.md").when == "on-demand"
        and not table.rows["- Tests are slow."].loaded
    )


def test_evidence_is_the_change_that_bears_on_the_lesson(repo):
    workspace = aged(repo).open()
    snapshot, reader = workspace.snapshot(), EvidenceReader(workspace)
    locks, rates, *_ = (reader.read(snapshot, entry) for entry in snapshot.document(GOTCHAS).entries)
    change = locks.excerpts[0]
    old, new = [line for line in change.lines if line.sign][:2]
    assert (change.path, change.commit.subject) == ("pay/invoices.py", "Lock sooner")
    assert [(line.sign, line.text[slice(*line.marks[0])]) for line in (old, new)] == [("-", "300"), ("+", "30")]
    assert new.number == 2 and [(each.path, each.successor) for each in rates.files] == [("", "pay/tax.py")]
    assert rates.excerpts[0].path == "pay/tax.py" and not rates.excerpts[0].is_change


def test_a_removed_note_takes_its_index_line_along_and_brings_it_back(repo):
    folder, index = ".claude/agent-memory/pay", "- [Tabs](tabs.md) — use them\n- [Make](make.md) — needed\n"
    notes = {f"{folder}/{name}.md": f"---\nname: {name}\n---\n\nUse {name}.\n" for name in ("tabs", "make")}
    repo.commit({".claude/agents/pay.md": "---\nname: pay\n---\nPay.\n", f"{folder}/MEMORY.md": index, **notes})
    table = Table(repo)
    line, _, make, tabs = (row.key for row in rows_of(table.laid, table.scope))
    table.do.remove([tabs])
    assert len(table.laid.fitting) == 2
    table.do.take_back([tabs])
    assert not table.laid.fitting
    table.do.remove([line, tabs])
    table.do.remove([make])
    table.do.take_back([make])
    table.commit()
    assert repo.read(f"{folder}/MEMORY.md") == "- [Make](make.md) — needed\n"
    assert repo.git("log", "-1", "--format=%s") == "Remove 1 lesson and delete 1 file in pay"


def test_evidence_names_the_commit_that_only_lengthened_a_line(repo):
    repo.commit(FILES | {"pay/invoices.py": INVOICES, GOTCHAS: gotchas("Invoices lock")})
    repo.commit({"pay/invoices.py": INVOICES.replace("300", "3000")}, "Lock later")
    workspace = repo.open()
    snapshot = workspace.snapshot()
    evidence = EvidenceReader(workspace).read(snapshot, snapshot.document(GOTCHAS).entries[0])
    assert evidence.excerpts[0].commit.subject == "Lock later"
