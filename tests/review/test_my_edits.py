import random
from functools import partial

import pytest

from studio.errors import StudioError
from studio.knowledge.change import add_entry, edit_entry, file_change, move_entry, remove_entry
from studio.knowledge.document import File
from studio.review import Inbox
from studio.review.edit_folding import fold, lay_over
from studio.review.my_edits import MyEdits
from studio.workspace.records import MY_EDITS, Proposal

NOTES, MEMORY = "AGENTS.md", "MEMORY.md"
FILES = {
    NOTES: "# Notes\r\n\r\n- Alpha one.\r\n- Beta two.\r\n- Gamma three.\r\n",
    MEMORY: "# Memory\n\n- Delta four.\n- Delta four.\n- Epsilon five.\n",
}


@pytest.fixture
def workspace(repo):
    repo.commit(FILES)
    return repo.open()


def reword(place, text, snapshot):
    document = snapshot.target(NOTES)
    return edit_entry(document, document.entries[place], text)


def pending(workspace):
    return MyEdits(workspace).view(workspace.snapshot()).changes


def test_successive_edits_of_one_entry_are_one_change_that_keeps_its_id(workspace):
    edits = MyEdits(workspace)
    edits.make("Edit", partial(reword, 1, "- Nothing alike."))
    (first,) = pending(workspace)
    edits.make("Edit", partial(reword, 1, "- Different again."))
    edits.make("Move", lambda s: move_entry(s.target(NOTES), s.target(NOTES).entries[1], s.target(MEMORY)))
    (change,) = pending(workspace)
    assert (change.id, change.action, change.before, change.after) == (
        first.id,
        "move",
        "- Beta two.",
        "- Different again.",
    )


def test_an_edit_taken_back_by_hand_leaves_no_proposal(workspace):
    edits = MyEdits(workspace)
    edits.make("Edit", partial(reword, 0, "- Other."))
    edits.make("Edit", partial(reword, 0, "- Alpha one."))
    edits.make("Add", lambda s: add_entry(s.target(NOTES), "New."))
    edits.make("Remove", lambda s: remove_entry(s.target(NOTES), s.target(NOTES).entries[-1]))
    assert not Inbox(workspace).pending().proposals


def test_undo_and_redo_outlive_the_object_but_not_a_commit(workspace, repo):
    MyEdits(workspace).make("Edit", partial(reword, 0, "- First."))
    MyEdits(workspace).make("Edit", partial(reword, 2, "- Second."))
    assert MyEdits(repo.open()).undo().after == "- Second." and len(pending(workspace)) == 1
    assert MyEdits(repo.open()).redo().after == "- Second."
    Inbox(workspace).approve(MY_EDITS)
    assert MyEdits(workspace).undo() is None and not pending(workspace)
    assert repo.read(NOTES) == FILES[NOTES].replace("Alpha one", "First").replace("Gamma three", "Second")


def test_an_edit_that_an_outside_change_overtook_is_kept_as_a_conflict(workspace, repo):
    edits = MyEdits(workspace)
    edits.make("Edit", partial(reword, 0, "- Mine."))
    repo.commit({NOTES: FILES[NOTES].replace("Alpha one", "Alpha, theirs")})
    edits.make("Edit", partial(reword, 1, "- Also mine."))
    views = Inbox(workspace).review(Inbox(workspace).get(MY_EDITS)).changes
    assert {view.change.after: bool(view.conflict) for view in views} == {"- Mine.": True, "- Also mine.": False}


@pytest.mark.parametrize("path", ["../out.md", ".git/config", "ignored/AGENTS.md"])
def test_what_cannot_be_committed_is_refused_at_once(workspace, repo, path):
    repo.commit({".gitignore": "ignored/\n"})
    with pytest.raises(StudioError):
        MyEdits(workspace).make("New", lambda _: file_change(path, None, File(b"- One.\n")))
    assert not pending(workspace)


def test_a_newer_history_is_left_untouched(workspace):
    file = workspace.private / "my-edits-steps.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text('{"format": 2}', "utf-8")
    with pytest.raises(StudioError, match="newer"):
        MyEdits(workspace).make("Edit", partial(reword, 0, "- Mine."))
    assert file.read_text("utf-8") == '{"format": 2}' and not Inbox(workspace).pending().proposals


def test_any_run_of_steps_folds_into_changes_with_the_same_outcome(workspace):
    work = workspace.snapshot()
    for seed in range(40):
        chance, changes = random.Random(seed), []
        expected = {path: [entry.text for entry in work.document(path).entries] for path in FILES}
        for turn in range(10):
            seen = lay_over(work, changes).snapshot
            source, target = (seen.target(chance.choice(list(FILES))) for _ in range(2))
            here, there, text = expected[source.path], expected[target.path], f"- Words {seed} {turn}."
            at, to = chance.randrange(len(here)), chance.randrange(len(there))
            action = chance.choice(["add", "edit", "retype", *(["remove", "move"] if len(here) > 1 else [])])
            if action == "add":
                step = add_entry(target, text, before=target.entries[to])
                there.insert(to, text)
            elif action == "edit":
                step = edit_entry(source, source.entries[at], text)
                here[at] = text
            elif action == "retype":
                step = file_change(source.path, File(source.data), File(source.retyped(f"{source.text}{text}\n")))
                here.append(text)
            elif action == "remove":
                step = remove_entry(source, source.entries[at])
                del here[at]
            elif here[at] != there[to]:
                step = move_entry(source, source.entries[at], target, before=target.entries[to])
                moved = here.pop(at)
                there.insert(to - (here is there and at < to), moved)
            else:
                continue
            changes = Proposal(title="", origin="edits").with_changes(fold(work, changes, step)).changes
            laid = lay_over(work, changes)
            assert not laid.conflicting, (seed, turn)
            assert {p: [e.text for e in laid.snapshot.document(p).entries] for p in FILES} == expected, (seed, turn)


def test_an_edit_of_an_uncommitted_entry_takes_only_that_entry_along(workspace, repo):
    repo.write({NOTES: FILES[NOTES] + "- From an agent.\r\n- Not reviewed.\r\n"})
    edits = MyEdits(workspace)
    edits.make("Edit", partial(reword, 3, "- Put right."))
    work = workspace.snapshot()
    review = edits.review(edits.view(work).proposal, work)
    assert [view.change.after for view in review.views] == ["- From an agent.", "- Put right."]
    edits.commit(review)
    assert repo.committed(NOTES).decode() == FILES[NOTES] + "- Put right.\r\n"
    assert repo.read(NOTES) == FILES[NOTES] + "- Put right.\r\n- Not reviewed.\r\n"
