"""The learning log's size never stops an approval."""

import json

import pytest

from studio.checks.run import check
from tests.support.knowledge import CIVIL, LOG, add, fill, inbox_of, propose

SECOND = LOG.replace(".json", "_2.json")
MB = 2**20


def log_of(size):
    return '[{"trigger": "' + "a" * (size - 18) + '"}]\n'


def approve(repo, text):
    inbox_of(repo).approve(propose(repo, add(CIVIL, text, "learned")))


def lessons_in(log):
    return [record["updates"][0]["added"] for record in json.loads(log)]


@pytest.mark.parametrize(
    ("make_log", "severity"),
    [
        (lambda: log_of(8 * MB - 50), "hint"),
        (lambda: log_of(9 * MB), "warning"),
        (lambda: "[" + "1," * 1_000_001 + "1]", "warning"),
    ],
    ids=["nearly at the limit", "past the limit", "too many values"],
)
def test_a_full_log_is_left_alone_and_continued_beside_it(repo, make_log, severity):
    fill(repo).commit({LOG: (full := make_log())})
    approve(repo, "Rock costs more")
    approve(repo, "Clay swells")
    assert repo.read(LOG) == full == repo.committed(LOG).decode()
    assert lessons_in(repo.committed(SECOND)) == ["Rock costs more", "Clay swells"]
    assert repo.git("status", "--porcelain") == "" and repo.open().at().info(SECOND).access == "log"
    (finding,) = (f for f in check(repo.open(), rules=["format", "over-budget"]).findings if f.path == LOG)
    assert finding.severity == severity and "numbered log" in finding.message


def test_a_log_that_is_full_only_on_disk_keeps_its_uncommitted_records(repo):
    fill(repo).write({LOG: log_of(9 * MB)})
    approve(repo, "Rock costs more")
    assert repo.read(LOG) == log_of(9 * MB) and lessons_in(repo.committed(SECOND)) == ["Rock costs more"]


def test_a_record_that_would_fill_a_log_names_the_places_only(repo):
    approve(fill(repo), lesson := "é " * 1_000_000 + "end")
    record = json.loads(repo.committed(LOG))[-1]
    assert record["abridged"] and record["updates"] == [{"file": "disciplines/civil.json", "field": "learned"}]
    assert json.loads(repo.committed(CIVIL))["learned"][-1] == lesson


def test_what_continues_an_ignored_log_stays_out_of_git(repo):
    fill(repo).commit({LOG: None, ".gitignore": "learning_log.json\n"})
    repo.write({LOG: log_of(9 * MB)})
    approve(repo, "Rock costs more")
    (kept,) = (repo.open().private / "log-records").iterdir()
    assert lessons_in(f"[{kept.read_text('utf-8')}]") == ["Rock costs more"] and not (repo.path / SECOND).exists()
    repo.commit({".gitignore": "learning_log*.json\n"})
    approve(repo, "Clay swells")
    assert lessons_in(repo.read(SECOND)) == ["Clay swells"] and repo.read(LOG) == log_of(9 * MB)
    assert (repo.git("ls-files", LOG, SECOND), repo.git("status", "--porcelain")) == ("", "")


def test_history_finds_a_reason_in_a_numbered_log(repo, cli):
    fill(repo).commit({CIVIL: '{"learned": ["Rock costs more"]}'})
    repo.commit({SECOND: json.dumps([{"updates": [{"added": "Rock costs more", "reasoning": "The quarry said so"}]}])})
    assert "The quarry said so" in cli(repo, "history", CIVIL, "--json").out
