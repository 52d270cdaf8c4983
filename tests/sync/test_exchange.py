import os

import pytest

from studio.actions.sharing import comment
from studio.repository.kept import kept_files
from studio.review import Inbox
from studio.sync.fast_forward import Blocked
from studio.sync.outgoing import OtherCommits
from studio.sync.upstream import standing_of
from tests.support.team import CIVIL, FIRST, SECOND, Member, give, lesson, rewording, shared


def test_a_conflict_in_other_files_stops_with_everything_as_it_was(team, cli):
    team.a.commit({"src/app.py": "one = 'a'\n"})
    team.b.commit({"src/app.py": "one = 'b'\n"})
    team.a.approve(lesson("Alpha lesson."))
    team.a.sync(send_all=True)
    before = team.b.state()
    result = cli(team.b, "sync", "--send-all")
    assert result.code == 1 and "src/app.py" in result.err
    assert team.b.state() == before
    standing = standing_of(team.b.open())
    assert (standing.incoming, standing.outgoing) == (2, 1)


def test_uncommitted_work_of_every_kind_in_an_incoming_file_stops_it(team):
    names = ["edited", "staged", "deleted", "hidden"]
    team.a.commit(dict.fromkeys(names, "old\n"))
    team.meet()
    team.a.commit(dict.fromkeys([*names, "untracked", "ignored", "folder", "file/inner"], "theirs\n"))
    team.a.sync(send_all=True)
    team.b.write({"staged": "mine\n"})
    team.b.git("add", "staged")
    team.b.git("update-index", "--assume-unchanged", "hidden")
    team.b.write(dict.fromkeys(["edited", "hidden", "untracked", "ignored", "folder/inner", "file"], "mine\n"))
    team.b.write({"staged": "old\n", "deleted": None, ".git/info/exclude": "ignored\n"})
    before = team.b.state()
    with pytest.raises(Blocked) as stopped:
        team.b.sync()
    assert stopped.value.paths == sorted([*names, "untracked", "ignored", "folder/inner", "file"])
    assert team.b.state() == before


def test_other_work_is_left_alone_while_files_of_every_kind_arrive(team):
    team.a.commit({"swap": "a file\n", "tree/leaf": "x\n"})
    team.meet()
    large = bytes(range(256)) * 36 * 1024
    team.a.write({"swap": None, "tree/leaf": None})
    (team.a.path / "tree").rmdir()
    team.a.write({"swap/now": "a folder\n", "tree": "a file\n", "-é b.bin": large, "run.sh": "true\n"})
    (team.a.path / "run.sh").chmod(0o755)
    team.a.commit()
    team.a.sync(send_all=True)
    team.b.write({"notes.txt": "staged\n"})
    team.b.git("add", "notes.txt")
    team.b.write({"src/app.py": "unstaged\n"})
    team.hook(team.b, "post-merge", "touch .git/merged")
    assert team.b.sync().received == 1
    assert team.b.git("status", "--porcelain") == "A  notes.txt\n M src/app.py"
    assert (team.b.path / "-é b.bin").read_bytes() == large and os.access(team.b.path / "run.sh", os.X_OK)
    assert (team.b.path / ".git/merged").exists()


def test_a_clone_with_windows_habits_keeps_them(team):
    windows = team.join("Curator W", "-c", "core.autocrlf=true", "-c", "core.symlinks=false")
    team.a.approve(lesson("Alpha lesson."))
    (team.a.path / "expert/current").unlink()
    (team.a.path / "expert/current").symlink_to("iteration-0/")
    team.a.commit()
    team.a.sync(send_all=True)
    windows.approve(lesson("Beta lesson."))
    windows.sync()
    assert windows.learned() == [FIRST, SECOND, "Alpha lesson.", "Beta lesson."]
    assert windows.read(CIVIL).count("\r\n") == windows.read(CIVIL).count("\n") and b"\r" not in windows.committed(
        CIVIL
    )
    assert windows.read("expert/current") == "iteration-0/" and windows.git("status", "--porcelain") == ""


def test_commits_that_the_studio_did_not_make_are_listed_first(team, cli):
    team.a.approve(lesson("Alpha lesson."))
    team.a.sync()
    team.b.commit({"src/app.py": "wip\n"}, "Half done\n\nReviewed-by: Curator B <curator-b@example.com>")
    team.b.approve(lesson("Beta lesson."))
    team.b.write({"src/extra.py": "slipped in\n"})
    team.b.git("add", "src")
    team.b.git("commit", "--amend", "--no-edit")
    team.b.approve(lesson("Gamma lesson."))
    published = team.server.git("rev-parse", "main")
    with pytest.raises(OtherCommits) as asked:
        team.b.sync()
    assert [commit.id for commit in asked.value.commits] == team.b.git("rev-parse", "HEAD~1", "HEAD~2").split()
    assert "Half done" in cli(team.b, "sync").err
    assert cli(team.b, "sync", "--receive-only").data["received"] == 1
    assert team.server.git("rev-parse", "main") == published
    assert team.b.sync(commits=frozenset(commit.id for commit in asked.value.commits)).sent == 4


def test_a_colleague_who_sends_in_between_is_merged_not_overwritten(team):
    team.a.approve(lesson("Alpha lesson."))
    team.b.approve(lesson("Beta lesson."))
    team.hook(team.b, "pre-push", f'rm "$0"; env -u GIT_DIR git -C "{team.a.path.as_posix()}" push -q')
    assert team.b.sync().received == 1
    assert team.b.learned() == [FIRST, SECOND, "Alpha lesson.", "Beta lesson."]
    assert team.server.git("rev-parse", "main") == team.b.git("rev-parse", "HEAD")


def test_a_protected_branch_gets_a_review_branch(team, cli):
    team.protect()
    published = team.server.git("rev-parse", "main")
    team.b.approve(lesson("Beta lesson."))
    assert "--review-branch" in cli(team.b, "sync").err
    assert cli(team.b, "sync", "--review-branch").data["review_branch"] == "review/curator-b-main"
    assert team.server.git("rev-parse", "main", "review/curator-b-main").split() == [published, team.b.state()[0]]
    squashed = team.server.git("commit-tree", "review/curator-b-main^{tree}", "-p", "main", "-m", "Accept the review")
    team.server.git("update-ref", "refs/heads/main", squashed)
    assert (team.b.sync().sent, standing_of(team.b.open()).outgoing) == (0, 0)
    assert team.b.learned() == [FIRST, SECOND, "Beta lesson."]


def test_a_choice_can_be_given_on_the_command_line(team, cli):
    team.a.approve(rewording(FIRST, FIRST + " Early."))
    team.b.approve(rewording(FIRST, FIRST + " Late."))
    team.a.sync()
    listed = cli(team.b, "sync")
    (choice,) = listed.data["choices"]
    assert listed.code == 1 and f"--choose {choice['id']}=" in listed.err and CIVIL in listed.err
    assert "Early." in cli(team.b, "sync", json=False).out
    assert cli(team.b, "sync", "--choose", "nonsense").code == 2
    assert cli(team.b, "sync", "--choose", f"{choice['id']}=mine").code == 0
    assert team.b.learned() == [FIRST + " Late.", SECOND]


def test_no_remote_and_no_upstream_get_a_next_step_that_works(team, repo, cli):
    repo.commit({"AGENTS.md": "- Be brief.\n"})
    assert "--connect" in cli(repo, "sync").err
    assert "different workspace" in cli(repo, "sync", "--connect", team.server.path).err
    assert "No workspace was found" in cli(repo, "sync", "--connect", team.folder / "absent").err
    repo.git("init", "-q", "--bare", team.folder / "new.git")
    assert cli(repo, "sync", "--connect", team.folder / "new.git", "--send-all").data["sent"] == 1
    assert cli(repo, "sync", json=False).out == "Up to date.\n"

    team.b.git("switch", "-c", "trying", "--track", "origin/main")
    team.b.approve(lesson("Beta lesson."))
    assert "--publish" in cli(team.b, "sync").err
    assert cli(team.b, "sync", "--publish").code == 0
    assert team.server.git("rev-list", "--count", "main..trying") == "1"
    team.b.git("switch", "--detach")
    assert "git switch" in cli(team.b, "sync").err


def test_a_clone_with_no_commit_yet_receives_everything(team):
    team.server.git("init", "-q", team.folder / "empty")
    empty = Member(team.folder / "empty")
    empty.git("remote", "add", "origin", team.server.path)
    assert empty.sync(publish=True).received == 1
    assert empty.learned() == [FIRST, SECOND] and empty.git("status", "--porcelain") == ""


def test_a_refusal_shows_the_servers_lines_and_only_protection_is_called_so(team, cli):
    team.b.approve(lesson("Beta lesson."))
    for lines, protected in (
        (["Subject lacks a ticket: Add protected fields", "See the handbook."], False),
        (["GH013: Repository rule violations found", "GITHUB PUSH PROTECTION", "Push cannot contain secrets"], False),
        (["GH013: Repository rule violations found", "Changes must be made through a pull request."], True),
        (["GitLab: You are not allowed to push code to protected branches on this project."], True),
    ):
        team.hook(team.server, "pre-receive", "".join(f'echo "{line}"\n' for line in lines) + "exit 1")
        refused = cli(team.b, "sync")
        assert refused.code == 1 and "\n".join(lines) in refused.err
        assert ("is protected" in refused.err) == ("--review-branch" in refused.err) == protected
    assert lines[0] in cli(team.b, "sync", "--review-branch").err
    team.hook(team.b, "pre-push", "echo Run the linter first >&2; exit 1")
    assert "Run the linter first" in cli(team.b, "sync").err


def test_every_commit_of_a_sync_passes_a_conventional_commits_rule(team):
    for subject in ("feat: add a thing", "fix: mend the thing"):
        team.a.git("commit", "-q", "--allow-empty", "-m", subject)
    team.meet()
    check = 'head -n 1 "$1" | grep -Eq "^(docs|feat|fix): [^A-Z].*[^.]$" && ! grep -Eq ".{101}" "$1"'
    for member in (team.a, team.b):
        team.hook(member, "commit-msg", check)
    each = "for c in $(git rev-list $2..$3); do git log -1 --format=%B $c >m; ok m || { cat m; exit 1; }; done"
    team.hook(team.server, "update", f"ok() {{ {check}; }}\n{each}")
    proposal = shared(team, lesson("One."), lesson("Two."))
    comment(team.b.open(), proposal, "Is this so?")
    give(team.b, proposal, {"state": "rejected", "reason": "No. " * 40})
    Inbox(team.b.open()).reject(proposal, [2])
    Inbox(team.a.open()).approve(proposal)
    team.meet(answers={"all": "mine"})
    assert team.a.learned() == [FIRST, SECOND]
    assert team.server.git("log", "--merges", "--format=%s", "main") == "docs: merge the team's changes"


def test_text_that_a_filter_hides_from_git_is_kept_before_it_is_replaced(team):
    team.b.git("config", "filter.private.clean", "sed /PRIVATE/d")
    (team.b.path / ".git/info").mkdir(exist_ok=True)
    (team.b.path / ".git/info/attributes").write_text("*.py filter=private\n", "utf-8", newline="\n")
    mine = team.b.read("src/app.py") + "# PRIVATE note\n"
    team.b.write({"src/app.py": mine})
    team.a.commit({"src/app.py": "one = 11\n"})
    team.meet()
    assert team.b.read("src/app.py") == "one = 11\n"
    assert [each.was.data.decode() for each in kept_files(team.b.open().repository)] == [mine]
