import threading
from datetime import date

import pytest

from studio.errors import StudioError
from studio.jobs import Control
from studio.learning.involvement import who_was_involved
from studio.learning.task_diff import sides_of, task_diff
from studio.learning.triggers import unfinished
from studio.review import Inbox
from tests.support.model_replies import add, lessons, remove, reword
from tests.support.model_server import Fault
from tests.support.teaching import GOTCHAS, SPECIALISTS, gotcha
from tests.support.tokens import github_token, private_key

RETRY = add("gotchas.md", "Retry with the same key.", title="Retries need a key", related_files=["ledger.py:3"])


@pytest.fixture
def team(repo):
    repo.commit(SPECIALISTS)
    repo.commit({"pay/ledger.py": "RETRIES = 3\n"}, "Retry refunds")
    return repo


@pytest.fixture
def reflect(cli, team, model_server):
    def run(*agents, revisions="HEAD", notes=""):
        named = [word for agent in agents for word in ("--agent", agent)]
        told = ["--task", "Retry refunds", "--range", revisions, "--notes", notes]
        return cli(team, "reflect", *named, *told, *model_server.options())

    return run


def diff_of(repo, revisions):
    workspace = repo.open()
    return task_diff(workspace, workspace.snapshot(), revisions, Control())


def test_the_studio_shapes_dates_and_checks_what_a_specialist_writes(team, reflect, cli, model_server):
    made_up = add("patterns.md", "## Pattern: Keys\n**Added**: 1999-01-01\n\nUse keys.", related_files=["../no.py"])
    model_server.reply(lessons(RETRY, made_up, reword("never retried", "Three tries.", title="Refunds are retried")))
    (filed,) = reflect("billing", notes="A refund went out twice").data
    proposal = Inbox(team.open()).get(filed["id"])
    assert [note.label for note in proposal.skipped] == ["Related file ../no.py"]
    assert sides_of(proposal.attachments["pay/ledger.py"]) == ("RETRIES = 0", "RETRIES = 3")
    assert all(text in model_server.requests[0].text for text in ("+RETRIES = 3", "went out twice", "You implemented"))
    cli(team, "approve", proposal.id)
    today = date.today().isoformat()
    assert team.read(GOTCHAS).endswith(
        f"## Gotcha: Refunds are retried\n**Added**: 2026-03-02 | **Updated**: {today}\n"
        "**Related files**: `pay/ledger.py`\n\nThree tries.\n\n---\n\n"
        + gotcha("Retries need a key", "Retry with the same key.").replace("2026-03-02", today)
    )
    patterns = team.read(".claude/agents/billing/patterns.md")
    assert patterns == f"# Patterns\n\n## Pattern: Keys\n**Added**: {today}\n\nUse keys.\n"


def test_a_specialist_gets_nothing_of_anothers_knowledge(team, reflect, cli, model_server):
    walrus = lessons(add("gotchas.md", "The walrus again.", title="Walrus"), add("patterns.md", "A walrus pattern."))
    model_server.reply(walrus, walrus, lessons(), lessons())
    start, (first,) = team.git("rev-parse", "HEAD^"), reflect("security").data
    cli(team, "reject", first["id"], "--only", "2", "--reason", "Enough of the walrus")
    cli(team, "approve", first["id"])
    reflect("security")
    team.git("mv", ".claude/agents/security/gotchas.md", ".claude/agents/security/traps.md")
    team.commit()
    assert reflect("billing", "storage", revisions=f"{start}..HEAD").code == 0
    for request in model_server.requests[2:]:
        assert "+RETRIES = 3" in request.text
        assert not [word for word in ("walrus", "vault", "security") if word in str(request.body).lower()]
    assert sum("hundred twice" in request.text for request in model_server.requests) == 1


def test_specialists_reflect_side_by_side_and_one_failure_loses_nothing(team, reflect, model_server):
    together = threading.Barrier(2, timeout=60)

    def respond(request):
        together.wait()
        return lessons(RETRY)(request) if "invoices" in request.text else Fault("refused")

    model_server.respond = respond
    ran = reflect("billing", "security")
    assert (ran.code, len(ran.data)) == (1, 1)
    assert "security: scripted refused" in ran.err
    assert [kept.trigger.implemented for kept in unfinished(team.open())] == [False]


def test_a_first_reflection_creates_the_folder_and_three_files(team, reflect, cli, model_server):
    model_server.reply(lessons(RETRY))
    cli(team, "approve", reflect("storage").data[0]["id"])
    assert all(text in model_server.requests[0].text for text in ("CREATE TABLE invoices", "first reflection"))
    names = team.git("ls-tree", "--name-only", "HEAD:.claude/agents/storage").split()
    assert names == ["gotchas.md", "integration.md", "patterns.md"]
    assert "## Gotcha: Retries need a key" in team.read(".claude/agents/storage/gotchas.md")


def test_a_specialist_that_keeps_other_files_writes_those(team, reflect, model_server):
    team.commit({".claude/agents/storage/INDEX.md": "# Index\n\n## Tables\n\n- invoices: db/tables\n"})
    model_server.reply(lessons())
    reflect("storage")
    assert [target for target in model_server.requests[0].choices() if "add" in target] == ["add to INDEX.md Tables"]


def test_a_full_file_is_asked_to_make_room(team, reflect, model_server):
    team.commit({GOTCHAS: "# Gotchas\n\n" + "\n".join(gotcha(f"Trap {n}", f"Body {n}.") for n in range(16))})
    model_server.reply(lessons(RETRY), lessons(RETRY, remove("Body 3.")))
    proposal = Inbox(team.open()).get(reflect("billing").data[0]["id"])
    assert "Merge or replace entries before you add one" in model_server.requests[0].text
    assert [change.action for change in proposal.changes] == ["add", "remove"]


def test_secrets_ignored_files_and_links_stay_out(team, reflect, cli, model_server, tmp_path):
    token, key = github_token(), private_key()
    (tmp_path / "outside.py").write_text("OUTSIDE", "utf-8")
    team.commit({"deploy.txt": f"{key}\nold\n", ".gitignore": ".env\n"})
    team.write({".env": "IGNORED", "pay/new.py": f"TOKEN = '{token}'\n", "deploy.txt": f"{key}\nnew\n"})
    (team.path / "db/tables/link.py").symlink_to(tmp_path / "outside.py")
    model_server.reply(lessons(add("gotchas.md", "Mind it.", related_files=[".env"])))
    (filed,) = reflect("storage", revisions="", notes=f"Saw {token}").data
    cli(team, "approve", filed["id"])
    everything = str(model_server.requests[0].body) + team.git("show")
    assert "+TOKEN = " in everything
    assert not [text for text in (token, key.splitlines()[-2], "IGNORED", "OUTSIDE") if text in everything]


def test_ranges(team):
    team.git("mv", "auth/login.py", "auth/entry.py")
    team.commit({"logo.png": b"\x89PNG\0\1\2"})
    renamed = diff_of(team, "HEAD")
    assert [file.patch for file in renamed.files] == ["Renamed from auth/login.py to auth/entry.py"]
    assert renamed.left_out == ("logo.png",)
    assert [file.path for file in diff_of(team, "HEAD~2..").files] == ["auth/entry.py", "pay/ledger.py"]
    assert len(diff_of(team, "HEAD~2").files) == 3
    assert not diff_of(team, "").files
    for revisions, cause in {"--output=x": "not a commit", "HEAD..HEAD~1": "no commits"}.items():
        with pytest.raises(StudioError, match=cause):
            diff_of(team, revisions)


def test_who_was_involved_follows_the_changed_files(team, reflect):
    involved = who_was_involved(team.open().snapshot(), ["db/tables/schema.sql", "pay/ledger.py"])
    assert [(each.agent.name, each.why) for each in involved] == [
        ("billing", "Its lessons cite pay/ledger.py"),
        ("storage", "Its definition covers db/tables/schema.sql"),
        ("security", ""),
    ]
    assert "billing: Its lessons cite pay/ledger.py" in reflect().err
