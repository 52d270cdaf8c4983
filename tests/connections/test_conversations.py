from studio.actions import conversations
from studio.actions.conversations import ReadConversations, allow_looking, mark_handled, new_conversations
from studio.jobs import Control
from studio.learning.transcripts.finding import saved_conversations
from tests.support.conversations import RECORDS, codex_records, save_conversation


def test_only_this_workspaces_conversations_are_found(repo, isolated_user, tmp_path):
    repo.commit({"AGENTS.md": "# Rules\n", "web/a.js": ""})
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    ours = [repo.path, repo.path / "web", tmp_path / "linked/web"]
    files = {save_conversation(isolated_user, tool, folder) for tool in RECORDS for folder in ours}
    for tool in RECORDS:
        save_conversation(isolated_user, tool, tmp_path / "workspace-two")
        save_conversation(isolated_user, tool, tmp_path)
        save_conversation(isolated_user, tool, repo.path / "cut").write_bytes(b'{"cwd": \xff')
    by_an_agent = codex_records(repo.path)
    by_an_agent[0]["payload"]["source"] = {"subagent": "review"}
    save_conversation(isolated_user, "codex", repo.path / "sub", by_an_agent)

    for folder in (repo.path, tmp_path / "linked"):
        found = {each.path for each in saved_conversations(type(repo)(folder).open(), Control())}
        assert files <= found and [path.parts[-3].endswith("-cut") for path in found - files] == [True]


def test_nothing_is_opened_without_consent_and_older_ones_follow(repo, isolated_user, monkeypatch):
    repo.commit({"AGENTS.md": "# Rules\n"})
    for tool in RECORDS:
        save_conversation(isolated_user, tool, repo.path)
    workspace, read = repo.open(), ReadConversations()
    with monkeypatch.context() as patch:
        patch.delattr(conversations, "saved_conversations")
        assert new_conversations(workspace, read, Control()) is None

    allow_looking(workspace, True)
    monkeypatch.setattr(conversations, "MOST_LISTED", 2)
    monkeypatch.setattr(conversations, "READ_IN_A_PROCESS", 2_500)
    first = new_conversations(workspace, read, Control())
    assert (len(first.listed), first.older) == (2, 1)
    mark_handled(workspace, first.listed)
    second = new_conversations(workspace, read, Control())
    assert {each.saved.tool for each in (*first.listed, *second.listed)} == {"Claude Code", "Codex", "Gemini CLI"}
    assert (len(second.listed), second.older) == (1, 0)
