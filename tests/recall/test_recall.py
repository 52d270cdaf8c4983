import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from studio import api
from studio.actions.recalling import closest_lessons
from studio.serving.index import with_index
from tests.support.planted import GOTCHAS, billing, gotchas, lesson

SECURITY = {".claude/agents/security/gotchas.md": "# Gotchas\n\n" + lesson("Refund fraud", "Cap each refund.", "")}


def titles(repo, task, **options):
    return [each.title.removeprefix("Gotcha: ") for each in api.recall(repo.path, task, **options)]


def test_only_committed_lessons_are_served(repo, cli):
    assert titles(repo, "anything") == []
    repo.commit(billing())
    update = {"file": GOTCHAS, "action": "add"}
    waiting, refused = (
        api.file_proposal(repo.path, [update | {"value": lesson(name, "Zebras kick.")}]) for name in ("Waits", "No")
    )
    cli(repo, "reject", refused)
    repo.write({GOTCHAS: gotchas(lesson("Typed", "Zebras bite.")), "AGENTS.md": "- Zebras run.\n"})
    repo.git("add", "AGENTS.md")
    assert titles(repo, "zebra") == titles(repo, "idempotency") == []
    assert cli(repo, "approve", waiting).code == 0
    [row] = cli(repo, "recall", "zebra").data
    assert row.keys() == cli(repo, "list").data[0].keys() | {"id", "warnings"}
    assert row["title"] == "Gotcha: Waits"
    repo.git("reset", "-q", "--hard", "HEAD~")
    assert titles(repo, "zebra") == []


def test_an_expert_is_served_its_current_iteration(sample):
    paths = {each.path for each in api.recall(sample.path, "pigeon consumer queue message", agent="expert-knowledge")}
    assert {path.split("/")[1] for path in paths} == {(sample.path / "expert-knowledge/current").readlink().name}


def test_tasks_find_lessons_in_any_script_and_by_file(repo):
    repo.commit(
        billing(
            lesson("顺序", "退款可能先于扣款到达。", ""),
            lesson("Склад", "Перед отгрузкой проверяйте накладную.", ""),
            lesson("배포", "배포하기 전에 마이그레이션을 실행하세요.", ""),
            lesson("भुगतान", "भुगतान से पहले बिल जाँचें।", ""),
            lesson("Menu", "The café calls `parseOrderLine`.", "`web/menu/*.ts`"),
        )
    )
    for task, title in {
        "处理退款的代码": "顺序",
        "проверка накладной": "Склад",
        "마이그레이션 추가": "배포",
        "बिल": "भुगतान",
        "CAFE": "Menu",
        "parsing lines": "Menu",
        'verifying "signature" NOT (x* OR \ud800': "Signatures",
    }.items():
        assert titles(repo, task)[0] == title
    assert titles(repo, "", files=[repo.path / "web/menu/list.ts"]) == ["Menu"]


def test_an_agent_a_limit_and_a_budget_narrow_it(repo, cli):
    repo.commit(billing(lesson("Long", "Zebras graze. " * 900)) | SECURITY)
    assert sorted(titles(repo, "refund")) == ["Refund fraud", "Refund order"]
    assert titles(repo, "refund", agent="SECURITY") == ["Refund fraud"]
    assert len(titles(repo, "refund", limit=1)) == len(titles(repo, "refund", tokens=80)) == 1
    [cut] = api.recall(repo.path, "zebra", tokens=500)
    assert 200 < len(cut.text) < 2000
    assert "only its start" in cut.warnings[0]
    for arguments, cause in {("--agent", "nobody"): "No agent", ("--limit", "0"): "from 1 to"}.items():
        refused = cli(repo, "recall", "refund", *arguments)
        assert (refused.code, cause in refused.err) == (1, True)


def test_a_lesson_that_health_doubts_is_marked(repo):
    repo.commit(billing(lesson("Freeze", "Invoices freeze at midnight.", "`src/old.py`")) | {"src/old.py": "x = 1\n"})
    assert api.recall(repo.path, "freeze")[0].warnings == ()
    repo.commit({"src/old.py": None})
    assert "src/old.py" in api.recall(repo.path, "freeze")[0].warnings[0]


@pytest.mark.parametrize("damage", [b"rubbish" * 999, b"", "cut", "folder", "no table"])
def test_a_broken_index_is_built_again(repo, damage):
    repo.commit(billing())
    assert titles(repo, "webhook") == ["Signatures"]
    [file] = (repo.path / ".git/studio").glob("lessons-*.sqlite")
    if damage == "folder":
        file.unlink()
        file.mkdir()
    elif damage == "no table":
        with closing(sqlite3.connect(file)) as database:
            database.execute("DROP TABLE lessons")
    else:
        file.write_bytes(file.read_bytes()[:9000] if damage == "cut" else damage)
    assert titles(repo, "webhook") == ["Signatures"]


def test_reading_that_runs_out_of_time_resumes_and_serves_nothing_stale(repo):
    repo.commit(billing() | SECURITY)
    assert len(titles(repo, "refund")) == 2
    repo.commit({GOTCHAS: "# Gotchas\n\n" + lesson("New", "Refund twice.")})
    assert with_index(repo.open(), lambda index: (index.size, index.is_whole), seconds=1e-9) == (1, False)
    assert sorted(titles(repo, "refund")) == ["New", "Refund fraud"]


def test_tasks_find_their_real_lessons_and_small_talk_finds_none(real_repo):
    workspace = real_repo("dark-tower", "peak").open()
    cases = json.loads((Path(__file__).parent / "tasks.json").read_text("utf-8"))

    def found(**options):
        return sum(
            (case["path"], case["title"])
            in [(e.path, e.title) for e in closest_lessons(workspace, case["task"], **options)]
            for case in cases["tasks"]
        )

    assert found(limit=5) >= 24
    assert found(limit=4, fitting=True) >= 22
    assert [closest_lessons(workspace, message, 4, fitting=True) for message in cases["unrelated"]] == [[]] * 10
