import json

from studio.lab.store import LabStore
from tests.support.lab import MARKDOWN_LAB, read_review
from tests.support.workspaces import Folder


def ledger(repo):
    return LabStore(repo.open()).ledger()


def test_assignment_files_become_tiers_whose_criteria_the_newcomer_is_not_shown(cli, repo):
    repo.commit(MARKDOWN_LAB | {"assignments/ideas.md": "# Ideas\n\nNone yet.\n"})
    saved = repo.path / "assignments/tier-1b-taking.md"
    saved.write_bytes(saved.read_text("utf-8").replace("\n", "\r\n").encode("utf-16"))
    made = cli(repo, "lab", "import-tiers", repo.path / "assignments")
    assert made.data == {"tiers": ["tier-1", "tier-1b"]} and "ideas.md was left out" in made.err
    first, second = (record.tier for record in ledger(repo).tiers)
    assert (first.title, first.criteria) == ("Tier 1: Sending", ("Three are queued", "None is lost"))
    assert first.assignment.endswith("# Pass criteria\n```\n\n## Notes\n\nTake your time.")
    assert (second.title, second.assignment) == ("Tier 1b: Taking", "# Taking\n\nTake them.")
    assert (second.docs, second.source) == ("https://docs.example.invalid/pigeon", "assignments/tier-1b-taking.md")
    assert "already a tier tier-1b" in cli(repo, "lab", "import-tiers", saved).err


def test_no_break_spaces_from_a_word_processor_hide_neither_the_tier_nor_its_criteria(cli, repo):
    repo.commit({"task.md": "# Tier\xa02\xa0- Taking\n\nTake them.\n\n## Done\xa0when\n\n- None is lost\n"})
    cli(repo, "lab", "import-tiers", repo.path / "task.md")
    [record] = ledger(repo).tiers
    assert (record.tier.title, record.tier.criteria) == ("Tier 2: Taking", ("None is lost",))


def test_written_reviews_are_drafted_confirmed_corrected_and_withdrawn(cli, repo, model_server, tmp_path):
    head, draft = repo.commit(MARKDOWN_LAB), tmp_path / "figures.json"
    model_server.respond = read_review
    first, second = cli(repo, "lab", "read-reviews", repo.path / "reviews", draft, *model_server.options()).data[
        "reviews"
    ]
    assert (second["tier"], second["date"], second["quote"]) == ("Tier 1b", "2026-02-04", "Result: 2/3 passed")
    assert "exists" in cli(repo, "lab", "read-reviews", repo.path / "reviews", draft).err

    def enter(rows, *more):
        draft.write_text(json.dumps(rows), "utf-8")
        return cli(repo, "lab", "enter", draft, *more)

    assert "tier1b-20260204.md: 4 cannot have passed" in enter([first, second | {"passed": 4}]).err
    assert "result 2: pased" in enter([first, second | {"pased": 1}]).err
    assert repo.git("rev-parse", "HEAD") == head
    rows = [first, second | {"tier": "1", "without_verdict": 1, "hints": None, "hints_by_level": [0, 0, 0]}]
    earlier, later = enter(rows).data["cohorts"]
    assert enter(rows).data == {"cohorts": []} and later.startswith("tier-1-b")
    assert "4 of 5 passed, 1 unjudged, goal not stated, at least 2 hints, 12 min each" in (
        cli(repo, "lab", "grid", json=False).out
    )

    [moved] = enter(second | {"passed": 3}, "--correct", later).data["cohorts"]
    cli(repo, "lab", "withdraw", earlier, "--reason", "Wrong image")
    [cell] = cli(repo, "lab", "grid").data["cells"]
    assert (cell["tier"], cell["passed"], cell["stuck_hints"], cell["minutes"]) == ("tier-1b", 3, 2, 12)
    assert "– self-corrections (not stated)" in cli(repo, "lab", "review", moved, json=False).out
    assert "Wrong image" in repo.git("log", "-1")
    assert ledger(repo).cohort(moved).header.entered.written_review == "reviews/tier1b-20260204.md"

    assert "3 of 3 passed" in cli(repo, "lab", "graduate", "1b").err
    assert cli(repo, "lab", "graduate", "1b", "--reason", "All pass").data["graduated"]
    assert cli(repo, "lab", "graduate", "1b", "--undo").code == 0 and not ledger(repo).tier("1b").graduated


def test_a_review_from_outside_the_workspace_is_copied_in_so_that_its_link_holds_for_everyone(cli, repo, tmp_path):
    outside, draft = Folder(tmp_path / "elsewhere"), tmp_path / "figures.json"
    outside.write({"tier-2 2026-02-03.md": "# Went well\n"})
    [row] = cli(repo, "lab", "read-reviews", outside.path, draft).data["reviews"]
    assert "how many passed" in cli(repo, "lab", "enter", draft).err
    draft.write_text(json.dumps(row | {"workers": 1, "passed": 1}), "utf-8")
    [name] = cli(repo, "lab", "enter", draft).data["cohorts"]
    assert repo.committed(ledger(repo).cohort(name).header.entered.written_review) == b"# Went well\n"
    assert "imported already" in cli(repo, "lab", "read-reviews", outside.path, tmp_path / "again.json").err
