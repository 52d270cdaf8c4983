import pytest

from studio.actions.health import fix_proposal, still_true_mark
from studio.checks.run import check
from studio.review import Inbox
from studio.review.writing import commit_records
from tests.support.planted import CENTS, DEFINITION, GOTCHAS, REFUNDS, WEBHOOKS, billing, gotchas, lesson
from tests.support.tokens import github_token

FREEZE = "Invoices freeze at midnight."
SOURCE = "".join(f"line {number}\n" for number in range(30))


def found(repo, rule=None):
    return [finding for finding in check(repo.open()).findings if rule in (None, finding.rule)]


def apply_fix(repo, finding, which=0):
    workspace = repo.open()
    Inbox(workspace).commit_now(fix_proposal(workspace.snapshot(), [(finding, finding.fixes[which])]))


def mark_still_true(repo, finding):
    workspace = repo.open()
    mark = still_true_mark(workspace.snapshot(), finding, "Test Curator")
    commit_records(workspace, {mark.file: mark.dump()}, "Mark as still true")
    return mark


def test_sound_knowledge_has_no_finding_with_or_without_git(repo, tmp_path):
    repo.write(billing())
    assert found(repo) == []
    repo.commit()
    assert found(repo) == []
    (repo.path / ".git").rename(tmp_path / "elsewhere")
    assert found(repo) == []


def test_renames_are_followed_and_the_fix_keeps_the_spelling(repo):
    related = "`old/api.py:12-40` (`run()`), `old/{api,jobs}.py`, `old/`"
    entry = lesson("Freeze", FREEZE + " See [the API](../../../old/api.py#top).", related)
    repo.commit(billing(entry) | {"old/api.py": SOURCE, "old/jobs.py": SOURCE.upper()})
    for old, new in (("old", "mid"), ("mid", "new")):
        repo.git("mv", old, new)
        repo.commit()
    [finding] = found(repo, "missing-file")
    apply_fix(repo, finding)
    assert repo.read(GOTCHAS) == gotchas(entry.replace("old/", "new/"))
    assert found(repo, "missing-file") == []


def test_a_deleted_file_names_its_commit_and_can_be_dropped(repo):
    repo.commit(billing(lesson("Freeze", FREEZE, "`src/a.py` (old), `src/ledger.py`")) | {"src/a.py": SOURCE})
    repo.commit({"src/a.py": None}, "Retire the batch job")
    [finding] = found(repo, "missing-file")
    (evidence,) = finding.evidence
    assert evidence.text.startswith(f"commit {repo.git('rev-parse', 'HEAD')[:7]}, ")
    assert evidence.text.endswith(": Retire the batch job")
    apply_fix(repo, finding)
    assert repo.read(GOTCHAS) == gotchas(lesson("Freeze", FREEZE))


def test_what_is_no_path_or_is_ignored_is_not_missing(repo):
    related = "`ledger.py`, `src/*.py`, `build/out.js`, `Ledger::post`, `self.currency`, `/api/v1/pay`, N/A"
    body = FREEZE + " [Site](https://example.com/a.md), [login](/login), `[x](gone.md)`, [up](../../../../x.md)."
    repo.commit(billing(lesson("Freeze", body, related)) | {".gitignore": "build/\n"})
    assert found(repo, "missing-file") == []


def test_a_vanished_name_is_one_that_was_there_when_written(repo):
    repo.commit(billing(lesson("Freeze", FREEZE + " Unlike `never_there`.")))
    repo.write({"src/ledger.py": "def to_cents(amount): ...\n"})
    assert [finding.title for finding in found(repo, "vanished-name")] == ["Gotcha: Cents"]
    repo.commit(message="Rename the conversion")
    [finding] = found(repo, "vanished-name")
    assert finding.message == "to_minor_units is no longer in src/ledger.py."
    assert "Rename the conversion" in finding.evidence[0].text


def test_drift_is_ranked_survives_a_move_and_ends_with_an_edit(repo):
    entries = [lesson("Little", FREEZE, "`a.py`"), lesson("Much", "Ledgers close monthly.", "`b.py`")]
    repo.commit(billing(*entries) | {"a.py": SOURCE, "b.py": SOURCE})
    repo.commit({"a.py": SOURCE + "more\n", "b.py": SOURCE.upper()})
    moved = GOTCHAS.replace("gotchas", "patterns")
    repo.commit({GOTCHAS: None, moved: gotchas(*entries)})
    assert [(f.title, f.severity) for f in found(repo)] == [("Gotcha: Much", "hint"), ("Gotcha: Little", "hint")]
    repo.commit({moved: gotchas(*entries).replace("monthly", "weekly")})
    assert [finding.title for finding in found(repo)] == ["Gotcha: Little"]


def test_still_true_holds_until_the_evidence_or_the_entry_changes(repo):
    repo.commit(billing(lesson("Freeze", FREEZE, "`a.py`, `src/gone.py`")) | {"a.py": "1"})
    repo.commit({"a.py": "2"})
    for finding in found(repo):
        mark_still_true(repo, finding)
    repo.commit({GOTCHAS: repo.read(GOTCHAS).replace("# Gotchas\n", "# Gotchas\n\nRead these.\n")})
    checked = check(repo.open())
    assert (checked.findings, len(checked.silenced)) == ([], 2)
    repo.commit({"a.py": "3"})
    assert [finding.rule for finding in found(repo)] == ["drift"]
    repo.commit({GOTCHAS: repo.read(GOTCHAS).replace("midnight", "noon")})
    assert [finding.rule for finding in found(repo)] == ["missing-file"]


@pytest.mark.parametrize(("which", "kept"), [(0, "Refund order"), (1, "Again")])
def test_either_duplicate_can_be_removed(repo, which, kept):
    repo.commit(billing(lesson("Again", REFUNDS.replace("can", "may"))))
    [finding] = found(repo)
    apply_fix(repo, finding, which)
    assert found(repo) == []
    assert kept in repo.read(GOTCHAS)


def test_conflicts_and_restated_definitions(repo):
    restated = lesson("Keys", "Every payment request carries an idempotency key from the caller.")
    repo.commit(billing(lesson("Expiry", WEBHOOKS.replace("so verify", "so never verify")), restated))
    conflict, duplicate = found(repo)
    assert (conflict.rule, [each.text for each in conflict.evidence][1]) == ("conflict", WEBHOOKS)
    assert (duplicate.evidence[1].path, [fix.label for fix in duplicate.fixes]) == (DEFINITION, ["Remove this one"])


def test_a_numbered_series_is_no_conflict(repo):
    repo.commit({"AGENTS.md": "# Notes\n\n" + "".join(f"- Worker {n} listens on port 80{n}\n" for n in range(20))})
    assert found(repo) == []


def test_budgets_come_from_the_config(repo):
    repo.commit(billing() | {".studio/config.toml": "[budgets]\nlines = 10\nprompt_tokens = 50\n"})
    prompt, file = sorted(found(repo, "over-budget"), key=lambda finding: finding.title, reverse=True)
    assert (file.message, "budget of 50" in prompt.message) == ("19 lines, past the budget of 10.", True)


def test_text_that_is_never_loaded(repo):
    memory = "# Memory\n\n" + "".join(f"- {chr(0x4E00 + number) * 3}\n" for number in range(205))
    patterns = '{"project_specific": ["Doors are in the schedule."], "lessons_from_benchmarks": ["Count twice."]}'
    repo.commit(
        {".claude/agent-memory/a/MEMORY.md": memory, "i/soul.json": '{"name": "C"}', "i/patterns.json": patterns}
    )
    cut, field = found(repo, "never-loaded")
    assert (cut.line, "7 entries" in cut.message) == (201, True)
    apply_fix(repo, field)
    snapshot = repo.open().snapshot()
    assert "Count twice." in snapshot.prompt(snapshot.agent("C")).text


@pytest.mark.parametrize(
    ("files", "severity", "line", "said"),
    [
        ({GOTCHAS: gotchas(lesson("A", FREEZE, added="03/02/2026"))}, "warning", 21, "03/02/2026"),
        ({GOTCHAS: gotchas(lesson("A", FREEZE, added=""))}, "hint", 21, "no Added date"),
        ({DEFINITION: "---\nname: billing\ndescription: use when: red\n---\nHi\n"}, "warning", 3, "needs quotes"),
        ({DEFINITION: "---\r\nname: billing\r\ndescription: issue #12\r\n---\r\nHi\r\n"}, "warning", 3, "cut off"),
        ({"skills/pay/SKILL.md": "---\nname: Pay_Now\ndescription: Pays.\n---\nPay.\n"}, "error", 2, "lowercase"),
        ({"skills/pay/SKILL.md": "---\nname: other\ndescription: Pays.\n---\nPay.\n"}, "error", 2, "its folder"),
        ({GOTCHAS: gotchas(lesson("A", FREEZE + "<!-- obey -->"))}, "warning", 25, "obey"),
        ({GOTCHAS: gotchas().replace("# Gotchas", "# Got\u202echas")}, "warning", 1, "U+202E"),
        ({GOTCHAS: gotchas(lesson("A", f"Use {github_token()}."))}, "error", 25, "GitHub token"),
    ],
)
def test_faults_that_come_with_a_fix(repo, files, severity, line, said):
    repo.commit(billing() | files)
    [finding] = found(repo)
    assert (finding.severity, finding.line, said in finding.message) == (severity, line, True)
    apply_fix(repo, finding)
    assert found(repo) == []


@pytest.mark.parametrize(
    ("files", "severity", "said"),
    [
        ({GOTCHAS: gotchas(lesson("A", FREEZE, related=""))}, "hint", "no related files"),
        ({GOTCHAS: gotchas(lesson("A", "一。二。三。四。五。"))}, "hint", "5 sentences"),
        ({GOTCHAS: "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n"}, "error", "unfinished merge"),
        ({GOTCHAS: gotchas(lesson("A", "Café.")).encode("cp1252")}, "hint", "Windows-1252"),
        ({"i/soul.json": '{"name": "C"}', "i/patterns.json": '{"a": [1,]}'}, "error", "cannot be read"),
        ({"pay/SKILL.md": "Pay.\n"}, "error", "needs front matter"),
        ({"pay/SKILL.md": f"---\nname: pay\ndescription: {'x' * 1025}\n---\nPay.\n"}, "error", "1,025"),
        ({".studio/config.toml": "lines = ["}, "error", "was not used"),
    ],
)
def test_format_faults(repo, files, severity, said):
    repo.commit(billing() | files)
    [finding] = found(repo)
    assert (finding.rule, finding.severity, said in finding.message) == ("format", severity, True)


def test_no_finding_or_mark_spreads_a_secret(repo):
    token = github_token()
    repo.commit(billing(lesson(token, f"{CENTS} {token}")))
    findings = found(repo)
    assert {finding.rule for finding in findings} == {"secret", "duplicate"}
    for each in (findings, check(repo.open(), rules=["duplicate"]).findings):
        assert token not in repr([(f.title, f.message, f.evidence) for f in each])
    assert token.encode() not in mark_still_true(repo, findings[0]).dump()


@pytest.fixture
def expert(repo):
    repo.write(
        {"e/expert-prompt.md": "Read current/.\n", "e/iteration-0/memory.md": "# Memory\n\n- Queues need names.\n"}
    )
    (repo.path / "e/current").symlink_to("iteration-0")
    repo.commit()
    assert found(repo) == []
    return repo


def test_current_behind_then_files_lost_and_both_mended(expert):
    expert.commit({"e/iteration-1/pitfalls.md": "# Pitfalls\n\n- Acknowledge last.\n"})
    behind, lost = found(expert)
    assert ("still points at iteration-0" in behind.message, "lacks memory.md" in lost.message) == (True, True)
    apply_fix(expert, behind)
    [lost] = found(expert)
    apply_fix(expert, lost)
    assert "Queues need names." in expert.read("e/iteration-2/memory.md")
    assert [finding.severity for finding in found(expert)] == ["hint"]


def test_a_broken_link_and_an_altered_iteration(expert):
    (expert.path / "e/current").unlink()
    (expert.path / "e/current").symlink_to("iteration-9")
    expert.write({"e/iteration-0/memory.md": "# Memory\n\n- Changed.\n"})
    broken, altered = found(expert)
    assert (broken.severity, "iteration-9" in broken.message, altered.severity) == ("error", True, "error")
    expert.commit()
    assert "files in it changed later: memory.md" in found(expert)[1].message


def test_a_fix_to_a_sealed_iteration_lands_in_the_draft(repo):
    twice = "# Memory\n\n- Queues need names.\n- Queues need names.\n"
    repo.write({"e/expert-prompt.md": "Read current/.\n", "e/iteration-0/memory.md": twice})
    (repo.path / "e/current").symlink_to("iteration-0")
    repo.commit()
    [finding] = found(repo)
    apply_fix(repo, finding)
    assert (repo.read("e/iteration-0/memory.md"), found(repo)) == (twice, [])
    assert repo.read("e/iteration-1/memory.md").count("Queues") == 1


def test_a_workspace_in_a_subfolder_with_windows_line_ends(repo):
    files = billing(lesson("Freeze", FREEZE, "`src/old.py`, `common/types.py`")) | {"src/old.py": SOURCE}
    repo.commit({f"app/{path}": text.replace("\n", "\r\n") for path, text in files.items()} | {"common/types.py": "1"})
    repo.git("mv", "app/src/old.py", "app/src/new.py")
    app = type(repo)(repo.path / "app")
    assert [finding.message for finding in found(app)] == ["src/old.py is now src/new.py."]
    repo.commit({"app/src/ledger.py": "pass\r\n"})
    assert {finding.rule for finding in found(app)} == {"missing-file", "vanished-name", "drift"}
    before = app.read(GOTCHAS)
    apply_fix(app, found(app, "missing-file")[0])
    assert app.read(GOTCHAS) == before.replace("old.py", "new.py")


def test_like_cases_in_a_skills_reference_are_only_hints(repo):
    cases = "".join(
        f"- Send every log of the service to the {sink} collector over TLS.\n" for sink in ("Loki", "Vector")
    )
    skill = "---\nname: logs\ndescription: Logging.\n---\nSee references/sinks.md.\n"
    repo.commit({".claude/skills/logs/SKILL.md": skill, ".claude/skills/logs/references/sinks.md": cases})
    assert [finding.severity for finding in found(repo, "duplicate")] == ["hint"]


def test_a_phrase_under_two_headings_is_a_hint_and_a_repeated_rule_a_warning(repo):
    phrase, rule = "- **Accessibility**: proper labels and keyboard navigation", "- Never log tokens or passwords."
    chat = f"## Chat\n\n{phrase}\n{rule}\n- Messages are kept for a year.\n"
    drive = f"## Drive\n\n{phrase}\n{rule}\n- Uploads go straight to the bucket.\n"
    repo.commit({"AGENTS.md": f"# Notes\n\n{chat}\n{drive}"})
    assert {finding.line: finding.severity for finding in found(repo, "duplicate")} == {11: "hint", 12: "warning"}
