from studio.review import Inbox
from studio.ui.health.finding_strips import FindingStrips
from studio.ui.screen import Place
from tests.support.planted import GOTCHAS, REFUNDS, billing, lesson

SOURCE = "".join(f"line {number}\n" for number in range(20))


def with_a_rename(repo, *more):
    repo.commit(
        billing(lesson("Freeze", "Invoices freeze at midnight.", "`src/old.py`"), *more) | {"src/old.py": SOURCE}
    )
    repo.commit({"src/old.py": None, "src/new.py": SOURCE}, "Rename the job")
    return repo


def groups(window):
    return {row.title: row.badge for row in window.find("Kinds of finding").rows if not row.heading}


def test_a_fix_becomes_a_proposal_and_its_approval_ends_the_finding(repo, open_window):
    window = open_window(with_a_rename(repo))
    window.go("health")
    assert "src/old.py is now src/new.py." in window.text()
    assert "Rename the job" in window.text()
    window.click("Use the new path")
    assert window.find("Review the fix")
    assert "src/old.py" in repo.read(GOTCHAS)
    inbox = Inbox(repo.open())
    [proposal] = inbox.pending().proposals
    inbox.approve(proposal.id)
    window.notice_changes()
    window.until(lambda: "All is well" in window.text())
    assert "`src/new.py`" in repo.read(GOTCHAS)


def test_still_true_is_committed_and_can_be_taken_back(repo, open_window):
    window = open_window(with_a_rename(repo))
    window.go("health")
    assert window.session.findings.worst_of_agent("billing") == "warning"
    window.click("Still true")
    assert groups(window) == {"Start here": "", "Marked as still true": "1"}
    assert window.session.findings.marks(GOTCHAS) == {}
    assert repo.git("log", "-1", "--format=%s") == "Still true: Gotcha: Freeze"
    window.find("Kinds of finding").select("silenced")
    window.click("Remove the mark")
    window.until(lambda: "Missing files" in groups(window))
    assert repo.git("ls-files", ".studio") == ""


def test_it_leads_with_a_few_and_can_fix_many_at_once(repo, open_window):
    more = [lesson(f"Case {n}", f"Rule {chr(0x4E00 + n) * 9}.", "`src/old.py`") for n in range(11)]
    with_a_rename(repo, lesson("Again", REFUNDS), *more).commit({"AGENTS.md": "- Be brief.\n"})
    window = open_window(repo)
    window.go("health")
    assert groups(window) == {"Start here": "8", "Missing files": "12", "Duplicates": "1"}
    window.find("Kinds of finding").select("missing-file")
    window.click("Propose 12 fixes")
    [proposal] = Inbox(repo.open()).pending().proposals
    assert len(proposal.changes) == 12
    window.go("health", Place(agent="AGENTS.md"))
    assert "All is well" in window.text()
    window.click("Tidy…")
    assert window.find("Agent").currentText() == "AGENTS.md"
    window.dialog().reject()


def test_strips_follow_the_background_check(repo, open_window):
    window = open_window(with_a_rename(repo))
    strips = FindingStrips(window.shell)
    window.shell.centralWidget().layout().addWidget(strips)
    strips.show_for(GOTCHAS, repo.open().snapshot().document(GOTCHAS).entries[-1].locator)
    window.until(strips.isVisible)
    window.click("Fix…", strips)
    window.click("Use the new path")
    assert (window.dialogs(), len(Inbox(repo.open()).pending().proposals)) == ([], 1)
    window.click("Still true", strips)
    assert not strips.isVisible()


def test_a_repeated_line_is_not_quoted_below_its_own_title(repo, open_window):
    line = "Run `make lint` before every commit to the billing service."
    repo.commit({"AGENTS.md": f"# Notes\n\n- {line}\n- Use tabs.\n- {line}\n"})
    window = open_window(repo)
    window.go("health")
    assert window.text().count("before every commit") == 2  # The title and the message.
    assert "The other" in window.text() and "This one" not in window.text() and window.find("Show")


def test_a_repeated_line_too_long_for_the_title_is_quoted_once(repo, open_window):
    line = (
        "Run the linter and the type checker before every commit to the billing service, or the build fails at night."
    )
    repo.commit({"AGENTS.md": f"# Notes\n\n- {line}\n- Use tabs.\n- {line}\n"})
    window = open_window(repo)
    window.go("health")
    assert window.text().count(f"- {line}") == 1 and "This one" in window.text() and "The other" in window.text()
