import pytest

from studio.checks import run
from studio.cli import output
from tests.support.planted import GOTCHAS, REFUNDS, billing, lesson
from tests.support.tokens import github_token


def test_check_fails_only_on_an_error(repo, cli):
    repo.commit(billing(lesson("Again", REFUNDS, related="")))
    result = cli(repo, "check")
    assert (result.code, [row["severity"] for row in result.data]) == (0, ["warning", "hint"])
    assert result.data[0] == {
        "rule": "duplicate",
        "severity": "warning",
        "path": GOTCHAS,
        "line": 21,
        "title": "Gotcha: Again",
        "message": "The same as an existing entry: “Gotcha: Refund order”",
        "related": [{"path": GOTCHAS, "line": 3}],
    }
    assert cli(repo, "check", json=False).out.endswith("[duplicate]\n1 warning, 1 hint (--hints lists them).\n")
    repo.write({"AGENTS.md": f"- Push with {github_token()}\n"})
    result = cli(repo, "check", json=False)
    assert (result.code, github_token() in result.out) == (1, False)
    assert cli(repo, "check", "--agent", "billing").code == 0
    assert [row["rule"] for row in cli(repo, "check", "--rule", "format").data] == ["format"]


def test_two_processes_find_what_one_does(repo, cli, monkeypatch):
    repo.commit(billing(lesson("Again", REFUNDS, related="`src/gone.py`")))
    alone = cli(repo, "check").data
    monkeypatch.setattr(run, "_WORTH_A_PROCESS", 0)
    assert cli(repo, "check").data == alone
    assert len(alone) == 2
    monkeypatch.setattr(run, "_WORTH_KEEPING", 0)
    assert [cli(repo, "check").data for _ in range(2)] == [alone, alone]


def test_a_long_list_is_the_same_json_with_a_key_to_a_line(repo, cli, monkeypatch):
    repo.commit(billing(lesson("Again", REFUNDS, related="")))
    indented = cli(repo, "check")
    monkeypatch.setattr(output, "_MOST_INDENTED", 1)
    plain = cli(repo, "check")
    assert plain.data == indented.data
    assert '  "severity": "warning",' in indented.out
    assert '"severity": "warning",' in plain.out.splitlines()


def test_the_sample_has_findings_but_no_error(sample, cli):
    result = cli(sample, "check")
    assert result.code == 0
    assert {"missing-file", "vanished-name", "duplicate", "drift", "never-loaded"} <= {
        row["rule"] for row in result.data
    }


@pytest.mark.parametrize(
    ("query", "titles"),
    [("ledger cents", ["Gotcha: Cents"]), ("退款", ["Gotcha: 退款", "Gotcha: 顺序"]), ("nothing like it", [])],
)
def test_search_gives_rows_as_list_does(repo, cli, query, titles):
    repo.commit(billing(lesson("顺序", "退款可能先到。"), lesson("退款", "请等待。")))
    rows = cli(repo, "search", query).data
    assert [row["title"] for row in rows] == titles
    assert all(row in cli(repo, "list").data for row in rows)


def test_search_needs_a_word(repo, cli):
    assert cli(repo, "search", " ").code == 1
