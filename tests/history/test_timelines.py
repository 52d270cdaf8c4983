import json
import pickle
from datetime import date

import pytest

from studio.actions.history import timeline_of
from studio.history import Filter, History, kept_wordings
from studio.review import Inbox
from tests.support.lessons import GOTCHAS, KEYS, MINOR, ORDER, PATTERNS, expert, sections
from tests.support.workspaces import Folder

LONGER = ORDER + " Hold a refund until its charge is known."


def timeline(repo, path, words):
    workspace = repo.open()
    snapshot = workspace.snapshot()
    entry = next(entry for entry in snapshot.document(path).entries if words in entry.text)
    return History(workspace).of_entry(snapshot, entry)


def story(repo, path, words):
    return [(event.headline, event.commit.id) for event in timeline(repo, path, words).events]


def told(repo, **only):
    return [(e.difference.kind, e.difference.title) for e in History(repo.open()).timeline(Filter(**only)).events]


def test_an_entry_is_followed_through_rewording_retitling_a_move_and_a_rename(repo):
    added = repo.commit({GOTCHAS: sections(MINOR, ORDER), PATTERNS: sections(KEYS)})
    repo.commit({GOTCHAS: sections(ORDER, MINOR + " Really.")})
    reworded = repo.commit({GOTCHAS: sections(LONGER, MINOR)})
    titled = LONGER.replace("Gotcha: Order", "Gotcha: Late webhooks")
    retitled = repo.commit({GOTCHAS: sections(titled, MINOR)})
    moved = repo.commit({GOTCHAS: sections(MINOR), PATTERNS: sections(KEYS, titled)})
    (repo.path / "docs").mkdir()
    repo.git("mv", ".claude/agents", "docs/specialist-knowledge")
    renamed = repo.commit()
    assert story(repo, "docs/specialist-knowledge/payments/patterns.md", "Webhooks") == [
        ("Moved with its file", renamed),
        ("Moved from Gotchas", moved),
        ("Retitled", retitled),
        ("Reworded", reworded),
        ("Added", added),
    ]
    assert told(repo, path="docs/specialist-knowledge/payments/patterns.md") == [
        ("moved", ""),
        ("moved", "Gotcha: Late webhooks"),
        ("added", "Gotcha: Keys"),
    ]


def test_a_merge_credits_the_commit_on_the_branch(repo):
    added = repo.commit({GOTCHAS: sections(MINOR, KEYS, ORDER)})
    repo.git("switch", "-qc", "side")
    reworded = repo.commit({GOTCHAS: sections(MINOR, KEYS, LONGER)})
    repo.git("switch", "-q", "main")
    other = repo.commit({GOTCHAS: sections(MINOR + " Always.", KEYS, ORDER)})
    repo.git("merge", "-q", "--no-edit", "side")
    assert story(repo, GOTCHAS, "Webhooks") == [("Reworded", reworded), ("Added", added)]
    assert story(repo, GOTCHAS, "cents") == [("Reworded", other), ("Added", added)]
    assert {commit.id for commit, _ in History(repo.open()).commits()} == {added, reworded, other}


def test_an_entry_keeps_its_timeline_when_an_older_branch_is_merged(repo):
    repo.commit({"app.py": "x = 1\n"})
    repo.git("switch", "-qc", "side")
    repo.commit({"app.py": "x = 2\n"})
    repo.git("switch", "-q", "main")
    added = repo.commit({GOTCHAS: sections(MINOR, ORDER)})
    repo.git("merge", "-q", "--no-edit", "side")
    assert story(repo, GOTCHAS, "Webhooks") == [("Added", added)]
    reworded = repo.commit({GOTCHAS: sections(MINOR, LONGER)})
    assert story(repo, GOTCHAS, "Webhooks") == [("Reworded", reworded), ("Added", added)]


def test_a_merge_that_settles_a_conflict_is_an_event_after_both_sides(repo):
    added = repo.commit({GOTCHAS: sections(ORDER)})
    repo.git("switch", "-qc", "side")
    theirs = repo.commit({GOTCHAS: sections(ORDER + " Theirs.")})
    repo.git("switch", "-q", "main")
    ours = repo.commit({GOTCHAS: sections(ORDER + " Ours.")})
    repo.git("merge", "side", check=False)
    merge = repo.commit({GOTCHAS: sections(ORDER + " Both.")})
    commits = [commit for _, commit in story(repo, GOTCHAS, "Webhooks")]
    assert (commits[0], set(commits[1:3]), commits[3:]) == (merge, {ours, theirs}, [added])
    assert told(repo)[0] == ("edited", "Gotcha: Order")


def test_a_rename_on_one_side_of_a_merge_and_an_edit_on_the_other(repo):
    added = repo.commit({GOTCHAS: sections(MINOR, KEYS, ORDER)})
    repo.git("switch", "-qc", "side")
    reworded = repo.commit({GOTCHAS: sections(MINOR, KEYS, LONGER)})
    repo.git("switch", "-q", "main")
    repo.git("mv", GOTCHAS, PATTERNS)
    renamed = repo.commit()
    repo.git("merge", "-q", "--no-edit", "side")
    commits = [commit for _, commit in story(repo, PATTERNS, "Webhooks")]
    assert (set(commits[:2]), commits[2:]) == ({reworded, renamed}, [added])


def test_an_entry_that_came_back_keeps_its_earlier_life(repo):
    added = repo.commit({GOTCHAS: sections(MINOR, ORDER)})
    removed = repo.commit({GOTCHAS: None})
    restored = repo.commit({GOTCHAS: sections(ORDER)})
    assert story(repo, GOTCHAS, "Webhooks") == [("Restored", restored), ("Removed", removed), ("Added", added)]
    assert told(repo, path=GOTCHAS)[0] == ("restored", "Gotcha: Order")


def test_a_broken_version_removes_nothing(repo):
    soul, path = {"identity/soul.json": '{"name": "A"}'}, "identity/patterns.json"
    added = repo.commit(soul | {path: '{"project_specific": ["Use the north gate."]}'})
    repo.commit({path: '{"project_specific": ["Use the no'})
    repo.commit({path: '{"project_specific": ["Use the north gate.", "Other."]}'})
    assert story(repo, path, "north") == [("Added", added)]
    workspace = repo.open()
    assert History(workspace).deleted(workspace.snapshot()) == []


def test_an_entry_is_followed_from_one_iteration_to_the_next(repo):
    versions = [sections(ORDER), sections(ORDER, KEYS), sections(LONGER, KEYS)]
    expert(repo, *({"pitfalls.md": text} for text in versions), current=2)
    events = timeline(repo, "expert/iteration-2/pitfalls.md", "Webhooks").events
    assert [(event.headline, event.difference.path.split("/")[1]) for event in events] == [
        ("Reworded", "iteration-2"),
        ("Carried from iteration 0", "iteration-1"),
        ("Added", "iteration-0"),
    ]
    assert [size.entries for size in History(repo.open()).sizes("expert")] == [1, 2, 2]


def test_uncommitted_wording_shows_the_committed_past_and_a_new_entry_none(repo):
    added = repo.commit({GOTCHAS: sections(ORDER)})
    repo.write({GOTCHAS: sections(LONGER, KEYS)})
    assert story(repo, GOTCHAS, "Webhooks") == [("Added", added)]
    assert story(repo, GOTCHAS, "refund needs") == []


def test_a_decision_record_gives_reason_trigger_and_reviewer(repo):
    repo.commit({GOTCHAS: sections(MINOR)})
    inbox = Inbox(repo.open())
    updates = [{"file": GOTCHAS, "action": "add", "value": v, "reasoning": v[:15]} for v in (ORDER, KEYS)]
    inbox.approve(inbox.propose(json.dumps({"trigger": "new_pattern", "updates": updates}).encode()).id)
    reason = timeline(repo, GOTCHAS, "refund needs").events[0].reason
    assert (reason.reasoning, reason.trigger, reason.reviewer) == (KEYS[:15], "new_pattern", "Test Curator")
    assert [title for _, title in told(repo, origin="script")] == ["Gotcha: Order", "Gotcha: Keys"]
    assert told(repo, origin="git") == [("added", "Gotcha: Minor units")]


def test_an_unreviewed_edit_beside_a_staged_one_is_not_called_approved(repo):
    repo.commit({GOTCHAS: sections(ORDER)})
    inbox = Inbox(repo.open())
    update = {"file": GOTCHAS, "action": "add", "value": KEYS}
    inbox.approve(inbox.propose(json.dumps({"updates": [update]}).encode()).id, stage=True)
    repo.commit({GOTCHAS: sections(LONGER, KEYS)})
    reviewers = [timeline(repo, GOTCHAS, words).events[0].reason.reviewer for words in ("Webhooks", "refund needs")]
    assert reviewers == ["", "Test Curator"]


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize(
    "record",
    [
        {"model": "m", "updates": [{"file": "patterns.json", "added": "Ring first.", "reasoning": "Why."}]},
        {"model": "m", "updates": [{"action": "append_to_list", "value": "Ring first.", "reasoning": "Why."}]},
        {"model": "m", "tool": "update_experience", "value": "Ring first.", "reasoning": "Why.", "timestamp": "soon"},
    ],
)
def test_the_learning_log_gives_the_reason_in_any_of_its_shapes(repo, record, apart):
    repo.commit({"identity/soul.json": '{"name": "A"}', "identity/patterns.json": '{"project_specific": []}'})
    repo.write({"identity/patterns.json": '{"project_specific": ["Ring first."]}'})
    if apart:
        repo.commit()
    repo.commit({"identity/learning_log.json": json.dumps([7, record])})
    reason = timeline(repo, "identity/patterns.json", "Ring").events[0].reason
    assert (reason.reasoning, reason.model) == ("Why.", "m")


@pytest.mark.parametrize(
    "later",
    [
        {"timestamp": "2026-03-01T10:00:00Z", "updates": [{"added": "Ring first.", "reasoning": "Restored."}]},
        {"updates": [{"removed": "Ring first."}, {"added": "Ring first.", "reasoning": "Moved."}]},
    ],
)
def test_a_later_record_of_the_same_text_is_not_the_reason_for_adding_it(repo, monkeypatch, later):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-01-05T10:00:00+00:00")
    repo.commit({"identity/soul.json": '{"name": "A"}', "identity/patterns.json": '{"a": ["Ring first."]}'})
    repo.commit({"identity/learning_log.json": json.dumps([later])})
    assert timeline(repo, "identity/patterns.json", "Ring").events[-1].reason.reasoning == ""


def test_filters_by_agent_person_and_date(repo, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-01-05T10:00:00+00:00")
    repo.commit({GOTCHAS: sections(MINOR), "src/main.py": "pass\n", "README.md": "## Usage: none\n"})
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-03-05T10:00:00+00:00")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Другой")
    repo.commit({"-заметки é/AGENTS.md": "# Notes\n\n- Урок.\n"})
    first, second = [("added", "Gotcha: Minor units")], [("added", "Урок.")]
    assert told(repo) == second + first
    assert told(repo, agent=".claude/agents/payments") == told(repo, until=date(2026, 1, 5)) == first
    assert told(repo, person="Другой") == told(repo, since=date(2026, 2, 1)) == told(repo, path="-заметки é") == second


def test_deleted_entries_leave_out_what_moved_or_came_back(repo):
    repo.commit({GOTCHAS: sections(MINOR, ORDER, KEYS), PATTERNS: sections()})
    repo.commit({GOTCHAS: sections(), PATTERNS: sections(KEYS)})
    workspace = repo.open()
    history = History(workspace)
    assert [d.entry.text for d in history.deleted(workspace.snapshot())] == [MINOR, ORDER]
    repo.commit({GOTCHAS: sections(MINOR)})
    assert [d.entry.text for d in history.deleted(workspace.snapshot())] == [ORDER]
    assert [size.entries for size in history.sizes(".claude/agents/payments")] == [3, 1, 2]


def test_a_deleted_entry_travels_without_the_other_files_of_its_commit(repo):
    others = {f".claude/agents/payments/topic-{number}.md": sections(f"## Gotcha: {number}") for number in range(100)}
    repo.commit({GOTCHAS: sections(MINOR, ORDER)})
    repo.commit({GOTCHAS: sections(MINOR)} | others)
    history = History(repo.open())
    (deleted,) = history.deleted(history.workspace.snapshot())
    packed = pickle.dumps(deleted)
    assert b"topic-" not in packed
    arrived = pickle.loads(packed)
    assert (arrived.agent.name, arrived.entry, arrived.event) == ("payments", deleted.entry, deleted.event)
    assert history.of_deleted(arrived.event) == history.of_deleted(deleted.event)


def test_two_points_are_compared_in_either_direction_with_reasons(repo):
    old = repo.commit({GOTCHAS: sections(MINOR, ORDER)})
    edit = repo.commit({GOTCHAS: sections(MINOR, LONGER)})
    new = repo.commit({GOTCHAS: sections(LONGER, KEYS)})
    history = History(repo.open())
    forwards = history.between(old, new)
    assert [(d.kind, d.after or d.before) for d in forwards] == [
        ("edited", LONGER),
        ("added", KEYS),
        ("removed", MINOR),
    ]
    assert [event.commit.id for event in history.explain(forwards, Filter())] == [edit, new, new]
    assert {(d.kind, d.after or d.before) for d in history.between(new, old)} == {
        ("edited", ORDER),
        ("added", MINOR),
        ("removed", KEYS),
    }


def test_a_shallow_clone_says_where_history_stops(repo, tmp_path, cli):
    repo.commit({GOTCHAS: sections(ORDER)})
    boundary = repo.commit({GOTCHAS: sections(ORDER, KEYS)})
    repo.commit({GOTCHAS: sections(LONGER, KEYS)})
    repo.git("clone", "-q", "--depth", "2", repo.path.as_uri(), tmp_path / "shallow")
    shallow = Folder(tmp_path / "shallow")
    assert [headline for headline, _ in story(shallow, GOTCHAS, "Webhooks")] == ["Reworded", "Already there"]
    assert f"history stops at commit {boundary[:7]}" in cli(shallow, "history", GOTCHAS).err
    workspace = shallow.open()
    history = History(workspace)
    assert history.stops_at().id == boundary
    shallow.git("fetch", "-q", "--unshallow")
    assert history.stops_at() is None


def test_a_workspace_in_a_subfolder_and_a_rewritten_branch(repo):
    added = repo.commit({f"app/{GOTCHAS}": sections(ORDER), "AGENTS.md": "# Notes\n\n- Outside.\n"})
    repo.commit({f"app/{GOTCHAS}": sections(LONGER)})
    inner = Folder(repo.path / "app")
    history = History(inner.open())
    assert [event.difference.kind for event in history.timeline().events] == ["edited", "added"]
    assert len(story(inner, GOTCHAS, "Webhooks")) == 2
    repo.git("reset", "-q", "--hard", added)
    repo.commit({f"app/{GOTCHAS}": sections()})
    assert [event.difference.kind for event in history.timeline().events] == ["removed", "added"]


def test_the_command_finds_deleted_entries_and_explains_bad_input(repo, cli):
    assert cli(repo, "history", ".").data == []
    repo.commit({GOTCHAS: sections(MINOR, MINOR + " Twice.", ORDER)})
    repo.commit({GOTCHAS: sections(MINOR, MINOR + " Twice.")})
    rows = cli(repo, "history", GOTCHAS, "--entry", "Gotcha: Order").data
    assert [row["event"] for row in rows] == ["removed", "added"]
    assert {"commit", "date", "author", "event", "path", "reasoning"} <= rows[0].keys()
    for arguments, complaint in [
        ((GOTCHAS, "--entry", "Gotcha: Minor units"), "Several entries"),
        ((GOTCHAS, "--entry", "Nothing"), "no entry called"),
        (("missing.md",), "holds no knowledge"),
        (("../elsewhere.md",), "outside the workspace"),
    ]:
        result = cli(repo, "history", *arguments)
        assert result.code == 1 and complaint in result.err


def test_the_known_entry_of_a_real_repository_has_its_three_events(real_repo, cli):
    path, title = "docs/specialist-knowledge/security/gotchas.md", "Gotcha: Rate Limit Testing May Not Trigger"
    rows = cli(real_repo("dark-tower", "peak"), "history", path, "--entry", title).data
    assert [(row["event"], row["commit"][:7]) for row in rows] == [
        ("edited", "279af38"),
        ("moved", "5e54ac7"),
        ("added", "f20185c"),
    ]


def test_a_long_timeline_is_kept_until_the_next_commit(repo, monkeypatch):
    text = "".join(f"## Lesson {number}\n\nCheck part {number} first.\n\n" for number in range(200))
    repo.commit({"AGENTS.md": text})
    first = timeline_of(repo.open(), "AGENTS.md")
    with monkeypatch.context() as patch:
        patch.delattr(History, "timeline")
        assert timeline_of(repo.open(), "AGENTS.md") == first
    repo.commit({"AGENTS.md": text + "## Refunds\n\nHold a refund until its charge is known.\n"})
    assert timeline_of(repo.open(), "AGENTS.md").events[0].difference.title == "Refunds"


def test_what_awaits_review_is_found_again_without_reading_the_old_versions(repo, cli, monkeypatch):
    monkeypatch.setattr(kept_wordings, "_WORTH_KEEPING", 1)

    def unreviewed():
        history = History(repo.open())
        found = [commit.id for commit, _ in history.commits(Filter(unreviewed=True))]
        return found, history.versions.document.cache_info().misses

    first = repo.commit({GOTCHAS: sections(MINOR, ORDER)})
    second = repo.commit({GOTCHAS: sections(MINOR, LONGER)})
    assert unreviewed() == ([second, first], 2)
    assert cli(repo, "approve", cli(repo, "review", "--since", first).data["id"]).code == 0
    assert unreviewed() == ([first], 0)
