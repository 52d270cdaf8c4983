import pytest

from studio.actions import undoing
from studio.actions.restoring import undo_event
from studio.errors import StudioError
from studio.history import Filter, History
from studio.review import Inbox
from tests.support.lessons import GOTCHAS, KEYS, MINOR, ORDER, sections

PATTERNS = GOTCHAS.replace("gotchas", "patterns")


def approve(cli, repo, *arguments):
    filed = cli(repo, "undo", *arguments)
    assert filed.code == 0, filed.err
    approved = cli(repo, "approve", filed.data["id"])
    assert approved.code == 0, approved.err
    return filed.data


@pytest.mark.parametrize("most", [2000, 1], ids=["by lesson", "by file"])
def test_undoing_a_commit_gives_back_its_knowledge_and_leaves_its_code(repo, cli, monkeypatch, most):
    monkeypatch.setattr(undoing, "MAX_CHANGES", most)
    odd = sections(MINOR, ORDER).replace("\n", "\r\n") + "\r\n\r\n"
    repo.commit({GOTCHAS: odd, "AGENTS.md": "- Be kind.\n", "app.py": "x = 1\n"})
    files = {GOTCHAS: None, PATTERNS: sections(KEYS), "AGENTS.md": "- Be very kind.\n", "app.py": "x = 2\n"}
    commit = repo.commit(files, "Start over\n\nThey had gone stale.")
    first = cli(repo, "undo", commit).data["id"]
    assert repo.git("status", "--porcelain") == "" and repo.git("rev-parse", "HEAD") == commit
    assert Inbox(repo.open()).get(first).evidence[1].text == "They had gone stale."
    assert approve(cli, repo, commit[:7])["id"] == first
    assert repo.git("diff", "--name-only", f"{commit}^", "HEAD", "--", ":!.studio") == "app.py"
    assert "Nothing of that commit is left" in cli(repo, "undo", commit).err


def test_undoing_an_old_commit_keeps_what_happened_since(repo, cli):
    rules = "- Run the tests on Monday before you push.\n- Name each branch after its ticket.\n"
    repo.commit({GOTCHAS: sections(MINOR, ORDER), "AGENTS.md": rules})
    rules = rules.replace("Monday", "Friday").replace("ticket", "author")
    commit = repo.commit({GOTCHAS: sections(ORDER), "AGENTS.md": rules})
    rules = rules.replace("push", "merge").replace("author", "purpose")
    repo.commit({GOTCHAS: None, PATTERNS: sections(ORDER), "AGENTS.md": rules})
    repo.commit({PATTERNS: sections(ORDER, KEYS)})
    (skipped,) = approve(cli, repo, commit)["skipped"]
    assert "Name each branch" in skipped and repo.read(PATTERNS) == sections(MINOR, ORDER, KEYS)
    assert repo.read("AGENTS.md") == rules.replace("Friday", "Monday")


def test_an_agent_returns_to_a_day_or_a_commit_and_the_others_stay(repo, cli, monkeypatch):
    commits = []
    for day, files in enumerate(
        (
            {"AGENTS.md": "- One.\n"},
            {GOTCHAS: sections(MINOR, ORDER)},
            {GOTCHAS: sections(KEYS), PATTERNS: sections(ORDER), "AGENTS.md": "- Two.\n"},
        ),
        start=1,
    ):
        repo.write(files)
        repo.git("add", "-A")
        repo.git("commit", "-qm", "Learn", f"--date=2026-03-0{day}T23:30:00-06:00")
        commits.append(repo.git("rev-parse", "HEAD"))
    agent = repo.open().at().owner(GOTCHAS).name
    for point, cause in (("2026-03-01", "did not exist"), ("2020-01-01", "as early as"), ("HEAD", "nothing to take")):
        assert cause in cli(repo, "undo", "--agent", agent, "--to", point).err
    assert "go together" in cli(repo, "undo", "--agent", agent).err
    assert "not a commit" in cli(repo, "undo", "nonsense").err
    approve(cli, repo, "--agent", agent, "--to", "2026-03-02")
    assert repo.git("diff", "--name-only", commits[1], "HEAD", "--", ":!.studio") == "AGENTS.md"
    approve(cli, repo, "--agent", agent, "--to", commits[2])
    assert repo.git("diff", "--name-only", commits[2], "HEAD", "--", ":!.studio") == ""


def test_going_back_with_a_reason_quiets_health_until_a_newer_iteration(repo, cli):
    def argues():
        return [each for each in cli(repo, "check").data if "still points" in each["message"]]

    repo.commit({f"expert/iteration-{n}/pitfalls.md": sections(*[MINOR, ORDER][: n + 1]) for n in (0, 1)})
    assert "--reason" in cli(repo, "promote", "0").err and argues()
    start = repo.git("rev-parse", "HEAD")
    cli(repo, "promote", "1")
    approve(cli, repo, "--agent", "expert", "--to", start)
    assert repo.committed("expert/current") == b"iteration-0" and not argues()
    repo.commit({"expert/iteration-2/pitfalls.md": sections(KEYS)})
    assert argues()
    assert cli(repo, "promote", "1", "--reason", "Two forgot the order.").code == 0 and not argues()
    assert cli(repo, "history", "expert").data[0]["reasoning"].startswith("Two forgot the order.")


def test_a_later_review_is_credited_and_leaves_the_unreviewed_filter(repo, cli):
    def waiting():
        return [row["after"] for row in cli(repo, "history", ".", "--unreviewed").data]

    repo.commit({"AGENTS.md": "- Old and plain.\n"})
    repo.write({"AGENTS.md": "- Old and plain.\n- Round half up.\n- Skip the tests.\n"})
    repo.git("commit", "-qam", "Learn\n\nFrom the outage.", "--author", "Agent <agent@example.com>")
    learned, history = repo.git("rev-parse", "HEAD"), History(repo.open())
    assert waiting() == ["- Round half up.", "- Skip the tests.", "- Old and plain."]
    assert [commit.id for commit, _ in history.commits(Filter(unreviewed=True, person="Agent"))] == [learned]
    review = cli(repo, "review", "--since", "HEAD^").data["id"]
    cli(repo, "approve", review, "--only", "1")
    cli(repo, "reject", review, "--only", "2", "--reason", "Unsafe.")
    assert waiting() == ["- Old and plain."] and not history.commits(Filter(unreviewed=True, person="Agent"))
    assert learned in [commit.id for commit, _ in history.commits(Filter(person="Test Curator"))]
    removed, kept, dropped = cli(repo, "history", "AGENTS.md").data[:3]
    assert (removed["event"], removed["reviewer"], removed["reasoning"]) == ("removed", "Test Curator", "Unsafe.")
    assert (kept["author"], kept["reviewer"], kept["message"]) == ("Agent", "Test Curator", "Learn\n\nFrom the outage.")
    assert kept["reviewed"] and (dropped["reviewer"], dropped["reviewed"]) == ("", None)
    cli(repo, "review", "--starting-point")
    head = repo.open().at()
    old, new = (history.of_entry(head, entry).events[0].reason.approval for entry in head.entries())
    assert "starting point by Test Curator on " in old and "Test Curator on " in new and not waiting()


def test_a_sampled_chart_finds_the_very_commit_of_a_drop(repo, monkeypatch):
    monkeypatch.setattr("studio.history.sizes._EVEN_POINTS", 1)
    counts = (30, 31, 32, 2, 2, 3)
    ids = [repo.commit({"AGENTS.md": f"- Rule {at}.\n" * count}) for at, count in enumerate(counts)]
    sizes = {size.commit.id: size.entries for size in History(repo.open()).sizes("AGENTS.md")}
    assert (sizes[ids[2]], sizes[ids[3]]) == (32, 2) and len(sizes) < len(ids)


def test_the_real_commit_that_deleted_every_lesson_is_undone_byte_for_byte(real_repo, cli):
    repo = real_repo("dark-tower")
    commit = repo.git("log", "-1", "--format=%H", "--diff-filter=D", "--", "docs/specialist-knowledge/*/gotchas.md")
    repo.git("checkout", "-q", "-B", "undoing", commit)
    parent = repo.open().at(f"{commit}^")
    assert approve(cli, repo, commit)["skipped"] == []
    head = repo.open().at()
    assert {path: head.listing[path] for path in head.catalogue.documents} == {
        path: parent.listing[path] for path in parent.catalogue.documents
    }
    assert repo.git("status", "--porcelain") == ""


def test_undoing_a_repeat_that_has_gone_leaves_the_lesson_that_it_repeated(repo, cli):
    repo.commit({GOTCHAS: sections(MINOR, ORDER)})
    commit = repo.commit({GOTCHAS: sections(MINOR, ORDER, ORDER + " Really.")})
    repo.commit({GOTCHAS: sections(MINOR, ORDER)})
    assert "Nothing of that commit is left" in cli(repo, "undo", commit).err
    history = History(repo.open())
    [added] = history.events(history.commit_index().commits[commit])
    with pytest.raises(StudioError, match="has been removed since"):
        undo_event(history, added)
