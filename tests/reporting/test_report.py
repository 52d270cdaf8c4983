"""The report's figures agree with `list`, and its pages keep a user's text as text."""

from collections import Counter
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from tests.support.reporting import BILLING, HOSTILE, SECURITY, gotchas, three_months

FEBRUARY = ("--since", "2025-02-01", "--until", "2025-02-28")


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = Counter(), set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def dated(repo, monkeypatch):
    return three_months(repo, monkeypatch)


def figures(report):
    return {
        each["agent"]: (each["entries"], each["added"], each["edited"], each["removed"]) for each in report["agents"]
    }


def test_a_period_includes_both_its_days_and_follows_an_agent_that_moved(dated, cli):
    assert figures(cli(dated, "report", *FEBRUARY).data) == {"billing": (5, 3, 1, 1), "security": (2, 0, 0, 0)}
    assert "billing grew fastest, from 3 to 5" in cli(dated, "report", *FEBRUARY, json=False).out
    assert figures(cli(dated, "report", "--since", "2025-02-02", "--until", "2025-02-27").data)["billing"] == (
        4,
        0,
        0,
        0,
    )
    assert figures(cli(dated, "report").data)["billing"] == (5, 5, 0, 0)
    dated.write({SECURITY: None, ".claude/agents/security.md": None})
    assert figures(cli(dated, "report", "--since", "2025-02-01").data)["security"] == (0, 0, 0, 2)


def test_verdicts_are_counted_by_reviewer_and_approvals_as_reviewed(dated, cli):
    dated.write({SECURITY: gotchas("Tokens", "Uploads", "Rounding")})
    assert cli(dated, "approve", "outside", "--only", "1").code == 0
    assert cli(dated, "reject", "outside", "--reason", "Not ours").code == 0
    report = cli(dated, "report").data
    assert report["reviewers"] == [
        {"name": dated.git("log", "-1", "--format=%an"), "approved": 1, "rejected": 1, "unattended": 1}
    ]
    [security] = [each for each in report["agents"] if each["agent"] == "security"]
    assert (security["entries"], security["unreviewed"]) == (2, 1) and security["tokens"] > 0
    assert cli(dated, "report", *FEBRUARY).data["reviewers"] == []


def test_both_pages_stand_alone_and_keep_text_as_text(dated, cli, tmp_path):
    for name, to_html in (("page.html", str), ("page.md", MarkdownIt().enable("table").render)):
        assert cli(dated, "report", "--since", "2025-02-01", "--output", tmp_path / name).code == 0
        page = Parsed(to_html((tmp_path / name).read_text(encoding="utf-8")))
        assert HOSTILE in page.text and page.tags["h1"] == 1 and page.tags["table"] >= 3
        assert not page.tags.keys() & {"script", "img", "a", "link"} and not page.attributes & {"src", "href"}
        for words in ("Rounding", "28 February 2025", "Strong on 0 of 2 queries", "↓ 30", "9 April 2025"):
            assert words in page.text


def test_bad_requests_are_refused_and_write_nothing(dated, cli, tmp_path):
    before = dated.read(BILLING)
    for arguments, cause in (
        (("--output", dated.path / BILLING), "holds an agent's knowledge"),
        (("--output", tmp_path / "page.pdf"), ".html or .md"),
        (("--since", "2025-03-01", "--until", "2025-02-01"), "after its end"),
        (("--since", "03/02/2025"), "YYYY-MM-DD"),
    ):
        done = cli(dated, "report", *arguments)
        assert done.code and cause in done.err
    assert dated.read(BILLING) == before and not (tmp_path / "page.pdf").exists()


def test_a_repository_without_commits_has_a_report(repo, cli, tmp_path):
    repo.write({"AGENTS.md": "- Keep it short.\n"})
    report = cli(repo, "report", "--since", "2025-01-01", "--output", tmp_path / "page.md")
    assert figures(report.data)["AGENTS.md"] == (1, 1, 0, 0) and report.data["end_commit"] is None


def test_real_figures_agree_with_list_at_both_ends(real_repo, cli):
    repo = real_repo("dark-tower", "peak")
    report = cli(repo, "report", "--since", "2026-01-20").data

    def listed():
        rows = (row for row in cli(repo, "list").data if row["layout"] == "specialist")
        return Counter(row["agent"] for row in rows if row["path"] != f".claude/agents/{row['agent']}.md")

    end = listed()
    repo.git("checkout", "-q", repo.git("rev-list", "-1", "--first-parent", "--before=2026-01-20T00:00", "HEAD"))
    start, found = listed(), figures(report)
    assert start and end != start
    for name in end:
        entries, added, _, removed = found[name]
        assert (entries, entries - added + removed) == (end[name], start[name])


@pytest.mark.parametrize("how", ["deleted", "rejected afterwards"])
def test_a_note_and_a_lesson_that_a_review_took_out_count_as_reviewed(repo, cli, monkeypatch, tmp_path, how):
    note, rules = ".claude/agent-memory/billing/rounding.md", "# Rules\n\n- Run the tests.\n"
    with monkeypatch.context() as earlier:
        earlier.setenv("GIT_COMMITTER_DATE", "2025-01-10T12:00:00")
        start = repo.commit({".claude/agents/billing.md": "---\nname: billing\n---\nYou bill.\n", "AGENTS.md": rules})
        repo.commit({note: "---\nname: rounding\n---\nRound down.\n", "AGENTS.md": rules + "- Skip lint.\n"})
    if how == "deleted":
        repo.write({note: None, "AGENTS.md": rules})
        assert cli(repo, "approve", "outside").code == 0
    else:
        assert cli(repo, "reject", cli(repo, "review", "--since", start).data["id"]).code == 0
    assert cli(repo, "report", "--since", "2025-02-01", "--output", tmp_path / "page.md").code == 0
    page = (tmp_path / "page.md").read_text(encoding="utf-8")
    assert page.count("approved by") == 2 and "not reviewed" not in page
    assert cli(repo, "review", "--since", "2025-02-01").data["changes"] == 0
