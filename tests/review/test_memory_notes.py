import json

import pytest

from studio.actions import editing
from studio.actions.curating import CuratingPass
from studio.actions.lesson_table import TableScope, listed_rows
from studio.errors import StudioError
from studio.review import Inbox
from studio.review.my_edits import MyEdits

FOLDER = ".claude/agent-memory/pay"
INDEX, TABS, MAKE = (f"{FOLDER}/{name}.md" for name in ("MEMORY", "tabs", "make"))
OWN_WORDS = "- Never mix them with spaces, as [this](tabs.md) explains.\n"
REST = "- [Make](./make.md) — needed\n" + OWN_WORDS


@pytest.fixture
def memory(repo):
    notes = {f"{FOLDER}/{name}.md": f"---\nname: {name}\n---\n\nUse {name}.\n" for name in ("tabs", "make")}
    definition = {".claude/agents/pay.md": "---\nname: pay\n---\nPay.\n"}
    repo.commit({**definition, INDEX: "- [Tabs](tabs.md) — use them\n" + REST, **notes})
    return repo


def rows(workspace, path=""):
    work = workspace.snapshot()
    return listed_rows(MyEdits(workspace).view(work).laid, TableScope(work.agent("pay").id, path))


def commit(workspace):
    edits, work = MyEdits(workspace), workspace.snapshot()
    edits.commit(edits.review(edits.view(work).proposal, work))


def test_a_note_and_its_index_line_count_as_one_lesson(memory, cli):
    workspace = memory.open()
    assert [row.entry.path for row in rows(workspace)] == [INDEX, MAKE, TABS]
    assert len(rows(workspace, INDEX)) == 3
    [agent] = json.loads(cli(memory, "report", "--since", "2000-01-01", "--json").out)["agents"]
    assert (agent["entries"], agent["added"]) == (3, 3)
    memory.commit({TABS: None})
    assert [row.entry.path for row in rows(workspace)] == [INDEX, INDEX, MAKE]  # A line to nowhere needs a look.


def test_a_note_deleted_by_hand_takes_its_line_along_in_one_step(memory):
    edits = MyEdits(workspace := memory.open())
    edits.make("Remove", lambda snapshot: editing.deletion(snapshot, TABS))
    edits.undo()
    assert not edits.view(workspace.snapshot()).changes
    edits.redo()
    commit(workspace)
    assert memory.read(INDEX) == REST and not (memory.path / TABS).exists()
    assert memory.git("log", "-1", "--format=%s") == "Remove 1 lesson in pay"


def test_a_proposed_removal_of_a_note_leaves_no_empty_file_and_no_line(memory):
    inbox = Inbox(memory.open())
    update = {"file": TABS, "action": "remove", "target": "tabs"}
    inbox.approve(inbox.propose(json.dumps({"updates": [update]}).encode()).id, [1])
    assert memory.read(INDEX) == REST and not (memory.path / TABS).exists()


def test_two_merged_notes_are_told_as_two(memory):
    _, make, tabs = rows(workspace := memory.open())
    curating = CuratingPass(workspace, TableScope(workspace.snapshot().agent("pay").id))
    curating.merge([make.key, tabs.key], make.entry.text + " And tabs.")
    commit(workspace)
    message = memory.git("log", "-1", "--format=%B")
    assert message.startswith("Merge 2 into 1 lesson in pay\n") and "Merged into “make”." in message
    assert memory.read(INDEX) == REST


def test_a_note_is_not_cut_off_by_putting_its_line_away(memory):
    line, *_ = rows(workspace := memory.open(), INDEX)
    curating = CuratingPass(workspace, TableScope(workspace.snapshot().agent("pay").id, INDEX))
    with pytest.raises(StudioError, match=r"tabs\.md is read only when needed already"):
        curating.load_on_demand([line.key])
