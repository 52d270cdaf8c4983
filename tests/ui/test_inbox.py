import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox

from studio.knowledge.change import edit_entry
from studio.review import Inbox
from studio.ui.extension_points import ChangeAction, ProposalAction, ProposalPanel
from studio.ui.inbox.review_card import ReviewCard
from studio.ui.screen import Place
from studio.ui.widgets.labels import Label
from studio.workspace.records import MY_EDITS, Note, Proposal
from tests.support.knowledge import hook
from tests.support.tokens import github_token

NOTES = "# Notes\n\n- Run the tests first.\n- Keep commits small.\n- Name branches after the ticket.\n"
FILES = {"AGENTS.md": NOTES, "CLAUDE.md": "# Habits\n\n- Answer briefly.\n- Quote your source.\n"}


def add(text, file="AGENTS.md"):
    return {"file": file, "action": "add", "value": f"- {text}", "reasoning": "It came up twice."}


def reword(old, new):
    return {"file": "AGENTS.md", "action": "edit", "target": old, "value": f"- {new}"}


def propose(repo, title, *updates, **fields):
    inbox = Inbox(repo.open())
    proposal = inbox.propose(json.dumps({"title": title, "updates": updates}).encode())
    return inbox.update(proposal.id, lambda filed: filed.model_copy(update=fields))


def titles(window):
    return [row.title for row in window.find("Proposals").rows]


def current(window):
    view = window.shell.page("inbox").view
    return window.find("Proposal").text(), view.index


@pytest.fixture
def notes(repo):
    repo.commit(FILES)
    return repo


def test_escape_leaves_the_reason_and_a_tall_edit_shows_its_buttons(notes, open_window):
    propose(notes, "Long", reword("Keep commits small.", "Keep commits small, " + "and smaller still, " * 45))
    window = open_window(notes)
    window.shell.resize(1024, 640)
    window.press("Shift+R", "Esc", "U")
    assert window.find("Progress").text() == "1 undecided"
    window.press("E")
    save = window.find("Approve my wording")
    window.until(lambda: save.visibleRegion().boundingRect() == save.rect())


def test_the_keyboard_reviews_across_proposals_and_one_commit_lands_it_all(notes, open_window):
    propose(notes, "Older", add("Pin dependency versions."))
    propose(notes, "Newer", add("Lint before pushing."), add("Skip the changelog."), reword("Keep commits small.", "Z"))
    window = open_window(notes)
    assert window.shell.sidebar.count("inbox") == 2
    window.press("J", "J", "J")
    assert current(window) == ("Older", 0)
    window.press("K")
    assert current(window) == ("Newer", 2)
    window.press("K", "K", "A", "Shift+R")
    window.type("Reason for rejecting", "We keep one.")
    window.press("Return", "E")
    window.type("Your wording", "- Keep each commit to one idea.")
    window.press("Ctrl+Return")
    assert current(window) == ("Older", 0) and notes.read("AGENTS.md") == NOTES
    window.press("R", "U", "A")
    assert window.find("Progress").text() == "1 approved · 3 decided in other proposals"
    window.press("Ctrl+Return")

    reworded = NOTES.replace("Keep commits small.", "Keep each commit to one idea.")
    assert notes.committed("AGENTS.md").decode() == reworded + "- Pin dependency versions.\n- Lint before pushing.\n"
    assert notes.git("rev-list", "--count", "HEAD") == "2" and "We keep one." in notes.git("log", "-1")
    assert window.banner == "Committed 3 changes. Rejected 1 change." and "Nothing to review" in window.text()
    window.click("Undo")
    assert notes.read("AGENTS.md") == NOTES and notes.git("rev-list", "--count", "HEAD") == "3"


def test_verdicts_and_a_half_typed_edit_survive_a_restart(notes, open_window):
    propose(notes, "Two", add("Lint before pushing."), add("Pin dependency versions."))
    window = open_window(notes)
    window.press("A", "E")
    window.type("Your wording", "- Pin\xa0every")
    window.close()

    window = open_window(notes)
    assert window.find("Approved") and window.find("Your wording").text() == "- Pin\xa0every"
    window.click("Commit 1 change")
    assert window.find("Your wording").text() == "- Pin\xa0every"
    window.click("Cancel")
    assert window.find("Before and after").after == "- Pin dependency versions."


def test_bulk_approval_skips_a_secret_which_needs_an_override(notes, open_window):
    propose(notes, "Mixed", add(f"Deploy with {github_token()}"), add("Lint before pushing."))
    window = open_window(notes)
    window.click("Approve all without warnings")
    assert window.banner == "Approved 1 change. 1 change needs a look from you." and "Blocked" in window.text()
    window.press("A")
    window.click("Cancel")
    assert window.find("Progress").text() == "1 approved · 1 undecided"
    window.click("Approve anyway…")
    window.click("Approve anyway")
    window.press("Ctrl+Return")
    assert github_token() in notes.read("AGENTS.md")


def test_an_edit_that_brings_a_warning_is_pointed_out(notes, open_window):
    propose(notes, "One", add("Lint before pushing."))
    window = open_window(notes)
    window.press("E")
    window.type("Your wording", f"- Use {github_token()}")
    window.press("Ctrl+Return")
    assert "has a warning" in window.banner
    window.press("Ctrl+Return")
    assert "is blocked" in window.banner and notes.read("AGENTS.md") == NOTES


def test_a_repeat_can_be_compared_with_its_match(notes, open_window):
    propose(notes, "Again", add("Name branches after the ticket!"))
    window = open_window(notes)
    window.click("Compare")
    assert "Name branches after the ticket." in window.find("This change").before
    window.click("Close")


def test_a_conflict_shows_three_texts_and_is_resolved(notes, open_window):
    propose(notes, "Late", reword("Run the tests first.", "Run the unit tests first."))
    window = open_window(notes)
    notes.commit({"AGENTS.md": NOTES.replace("tests first.", "tests first, always.")})
    window.notice_changes()
    window.press("A")
    now, proposed = window.find("Now"), window.find("Proposed")
    assert now.before == proposed.before == "- Run the tests first."
    assert (now.after, proposed.after) == ("- Run the tests first, always.", "- Run the unit tests first.")
    assert window.find("Final wording").text() == "- Run the unit tests first, always."
    window.type("Final wording", "- Always run the unit tests first.")
    window.click("Approve this wording")
    window.press("Ctrl+Return")
    assert notes.read("AGENTS.md") == NOTES.replace("Run the tests", "Always run the unit tests")


def test_a_lesson_in_a_persons_own_words_can_go_elsewhere(notes, open_window):
    propose(notes, "Mine", add("Say when you are unsure."), origin="feedback")
    window = open_window(notes)
    assert "Not written by a model" in window.text()
    window.click("Change place…")
    window.find("Agent", QComboBox).setCurrentText("CLAUDE.md")
    window.idle()
    window.click("Put it there")
    window.press("A", "Ctrl+Return")
    assert notes.read("CLAUDE.md") == FILES["CLAUDE.md"] + "- Say when you are unsure.\n"
    assert notes.read("AGENTS.md") == NOTES


def test_outside_edits_are_kept_or_discarded_and_can_be_brought_back(notes, open_window):
    window = open_window(notes)
    notes.write({"AGENTS.md": NOTES + "- Lint before pushing.\n- Force push freely.\n"})
    window.notice_changes()
    assert titles(window) == ["Edits made outside the studio"]
    window.press("A", "R", "Ctrl+Return")
    assert notes.read("AGENTS.md") == notes.committed("AGENTS.md").decode() == NOTES + "- Lint before pushing.\n"
    window.click("Rejected and discarded")
    window.type("Find rejected text", "nothing like it")
    assert window.find_all("Bring back") == []
    window.type("Find rejected text", "force")
    window.click("Bring back")
    window.press("A", "Ctrl+Return")
    assert notes.read("AGENTS.md").endswith("- Force push freely.\n")


def test_a_verdict_on_outside_text_that_has_since_changed_is_void(notes, open_window):
    notes.write({"AGENTS.md": NOTES + "- Lint before pushing.\n"})
    window = open_window(notes)
    window.press("A")
    notes.write({"AGENTS.md": NOTES + "- Never lint.\n"})
    window.notice_changes()
    assert window.find("Progress").text() == "1 undecided"


def test_my_edits_need_no_approving_and_take_nothing_else_along(notes, open_window):
    inbox, document = Inbox(notes.open()), notes.open().snapshot().document("AGENTS.md")
    change = edit_entry(document, document.entries[0], "- Run all tests first.")
    mine = Proposal(id=MY_EDITS, title="My edits", origin="edits", rights="person", changes=(change,))
    inbox.file(mine)
    propose(notes, "Other", add("Lint before pushing."))
    window = open_window(notes)
    window.press("A")
    assert current(window) == ("My edits", 0) and window.find("Commit 1 change")
    window.go("inbox", Place(proposal=MY_EDITS))
    window.press("Ctrl+Return")
    assert notes.read("AGENTS.md") == NOTES.replace("the tests", "all tests") and titles(window) == ["Other"]


def test_staging_leaves_the_commit_to_the_developer(notes, open_window):
    propose(notes, "One", add("Lint before pushing."))
    window = open_window(notes)
    window.press("A")
    window.click("More ways to commit")
    window.menu("Stage for My Next Commit")
    assert "+- Lint before pushing." in notes.git("diff", "--cached")
    assert notes.git("rev-list", "--count", "HEAD") == "1" and "Nothing to review" in window.text()


def test_a_refused_commit_keeps_the_verdicts_and_the_typed_message(notes, open_window):
    propose(notes, "One", add("Lint before pushing."))
    hook = notes.path / ".git/hooks/pre-commit"
    notes.write({".git/hooks/pre-commit": "#!/bin/sh\necho not today >&2\nexit 1\n"})
    hook.chmod(0o755)
    window = open_window(notes)
    window.press("A", "Ctrl+Shift+Return")
    assert window.find("Message").text().startswith("One\n\n- Add")
    window.type("Message", "docs: lint first")
    window.click("Commit")
    assert window.shell.banner.tone == "danger" and window.find("Approved")
    hook.unlink()
    window.menu("Review", "Commit with My Message…")
    window.click("Commit")
    assert notes.git("log", "-1", "--format=%s") == "docs: lint first"


def test_a_name_is_asked_for_once(notes, isolated_user, open_window):
    (isolated_user / ".gitconfig").write_text("", "utf-8")
    propose(notes, "Two", add("Lint before pushing."), add("Pin dependency versions."))
    window = open_window(notes)
    window.press("A", "Ctrl+Return")
    window.click("Cancel")
    assert "Nothing was saved" in window.text() and "git config" not in window.text()
    window.click("Commit 1 change")
    window.click("Continue")
    assert "Enter your name" in window.text()
    window.type("Your name", "Test Reviewer")
    window.press("Return")
    assert window.dialog().focusWidget() is window.find("Your email")
    window.type("Your email", "reviewer@example.com")
    window.press("Return", "A", "Ctrl+Return")
    assert notes.git("log", "-2", "--format=%an") == "Test Reviewer\nTest Reviewer"


def test_proposals_are_filtered_and_decided_together(notes, open_window):
    propose(notes, "First", add("Lint before pushing."), origin="benchmark")
    propose(notes, "Second", add("Say when you are unsure.", "CLAUDE.md"))
    propose(notes, "Third", add("Pin dependency versions."))
    window = open_window(notes)

    def narrow(choice):
        menu = window.find("Filter").menu()
        menu.popup(window.shell.pos())
        window.menu(choice)

    narrow("Benchmark (1)")
    assert titles(window) == ["First"]
    narrow("Any origin")
    narrow("AGENTS.md (2)")
    assert titles(window) == ["Third", "First"]
    window.find("Proposals").selectAll()
    window.click("Approve all without warnings")
    assert window.find("Progress").text() == "2 approved"
    window.click("Clear verdicts")
    window.click("Reject all…")
    window.type("Reason", "Out of date")
    window.click("Reject")
    window.click("Confirm 2 rejections")
    assert titles(window) == ["Second"]
    assert {rejection.reason for rejection in Inbox(notes.open()).rejections()} == {"Out of date"}


def test_the_evidence_and_the_whole_file_are_there_on_request(notes, open_window):
    facts = {"model": "test-model", "input_tokens": 1200, "output_tokens": 34, "query": "How do I push?"}
    notes_ = {"sent": (Note(label="AGENTS.md", text="20 tokens"),), "skipped": (Note(label="Update 2", text="Gone"),)}
    propose(notes, "Two", add("Lint before pushing."), add("Skip the changelog."), **facts, **notes_)
    window = open_window(notes)
    assert "How do I push?" in window.text() and "Drafted by test-model · 1,234 tokens used" in window.text()
    for link, expected in (("What was sent", "AGENTS.md: 20 tokens"), ("See why", "Update 2: Gone")):
        window.click(link)
        assert expected in window.text()
        window.click("Close")
    window.press("J", "R", "W")
    whole = window.find("Whole file")
    assert (whole.before, whole.after) == (NOTES, NOTES + "- Lint before pushing.\n")
    window.press("A")
    assert window.find("Progress").text() == "1 rejected · 1 undecided", "A verdict needs its change in sight"


def test_other_features_plug_in(notes, open_window):
    window, heard = open_window(notes), []
    extensions = window.shell.extensions
    extensions.proposal_actions.append(ProposalAction("Count", lambda shown: heard.append(len(shown.standing))))
    extensions.proposal_panels.append(ProposalPanel(lambda shown: Label(f"About {shown.proposal.title}")))
    extensions.change_actions.append(ChangeAction("Look", lambda _, change: heard.append(change.after)))
    extensions.after_commit.append(lambda committed: ("Follow up", lambda: heard.append(committed.commit)))
    propose(notes, "One", add("Lint before pushing."))
    window.notice_changes()
    assert "About One" in window.text()
    window.press("R")
    window.click("Count")
    window.press("U", "A")
    window.click("More")
    window.menu("Look")
    window.press("Ctrl+Return")
    window.click("Follow up")
    assert heard == [0, "- Lint before pushing.", notes.git("rev-parse", "HEAD")]


def test_a_double_click_approves_one_change(notes, open_window):
    propose(notes, "Older", add("Pin dependency versions."))
    propose(notes, "Newer", add("Lint before pushing."))
    window = open_window(notes)
    button = window.find("Approve")
    spot = button.mapTo(window.shell, button.rect().center())
    QTest.mouseDClick(window.shell.windowHandle(), Qt.MouseButton.LeftButton, pos=spot)
    window.idle()
    assert window.find("Progress").text() == "1 undecided · 1 decided in other proposals"


def test_a_huge_proposal_builds_only_the_cards_in_view(notes, open_window):
    proposal = propose(notes, "Many", *(add(f"Lesson number {number}.") for number in range(300)))
    window = open_window(notes)
    window.go("inbox", Place(proposal=proposal.id, change=proposal.changes[-1].id))
    cards = window.shell.findChildren(ReviewCard)
    assert len(cards) < 20
    assert "- Lesson number 299." in [card.diff.after for card in cards if not card.visibleRegion().isEmpty()]


def test_a_proposal_that_cannot_be_read_hides_no_other(notes, open_window):
    propose(notes, "Sound", add("Lint before pushing."))
    (notes.open().private / "proposals" / "later.json").write_text('{"format": 2}', "utf-8")
    window = open_window(notes)
    assert titles(window) == ["Sound"] and "newer Knowledge Studio" in window.text()


@pytest.mark.parametrize("name, branch", [("dark-tower", "peak"), ("harper-lab", None)])
def test_a_real_workspace_is_reviewed(real_repo, open_window, name, branch):
    real = real_repo(name, branch)
    path = "docs/specialist-knowledge/security/gotchas.md" if branch else "expert-knowledge/current/pitfalls.md"
    propose(real, "One", {"file": path, "action": "add", "value": "## Clocks drift\n\nCompare with a margin."})
    window = open_window(real)
    window.press("A", "Ctrl+Return")
    assert window.banner == "Committed 1 change." and "+Compare with a margin." in real.git("show")
    assert real.git("status", "--porcelain") == ""


def test_the_current_change_stays_in_sight_when_those_above_it_are_committed(repo, open_window):
    repo.commit(FILES)
    propose(repo, "Many", *(add(f"Lesson {word}.") for word in "abcdefghijklmnop"))
    window = open_window(repo)
    window.press(*"AAAAAAAA", "Ctrl+Return")
    view = window.shell.page("inbox").view
    assert (len(view.proposal.changes), view.index) == (8, 0) and view.in_sight()


def test_a_formatters_version_takes_one_look_and_a_refused_message_can_be_rewritten(notes, open_window):
    hook(notes, "pre-commit", "rewrite 's/[*]/_/g' AGENTS.md; git add AGENTS.md")
    hook(notes, "commit-msg", 'grep -q ^KB "$1" || { echo Start with KB; exit 1; }')
    propose(notes, "Linting", add("Lint *always*."))
    window = open_window(notes)
    window.press("A", "Ctrl+Return")
    assert current(window)[0] == "Linting (as the commit hook rewrote it)"
    window.press("A", "Ctrl+Return")
    assert window.banner == "The commit-msg hook refused the commit: Start with KB"
    window.click("Write the message…")
    window.type("Message", "KB lint")
    window.click("Commit")
    assert window.banner == "Committed 1 change."
    assert (notes.committed("AGENTS.md").decode(), titles(window)) == (NOTES + "- Lint _always_.\n", [])


def test_repeats_are_one_card_and_a_budget_holds_nothing_back(notes, open_window):
    notes.commit({".studio/config.toml": "format = 1\n[budgets]\nlines = 4\n"})
    twins = [propose(notes, title, add("Pin dependency versions.")) for title in ("First", "Second", "Third")]
    propose(notes, "Hidden", add("Lint before\u200b pushing."))
    window = open_window(notes)
    rows = window.find("Proposals")
    window.until(lambda: rows.rows[0].icon == "triangle-alert")
    assert titles(window) == ["Hidden", "First"] and window.shell.sidebar.count("inbox") == 2
    assert rows.rows[0].warnings == ("Hidden text",) and rows.rows[1].detail.startswith("Proposed 3 times")
    assert window.find("1 budget exceeded")
    window.press("R")
    assert (rows.rows[0].icon, rows.rows[0].tone) == ("x", "danger")
    window.click("Filter")
    window.menu("Without warnings (1)")
    assert titles(window) == ["First"]
    window.go("inbox", Place(proposal=twins[2].id))
    assert current(window) == ("First", 0) and "Proposed 3 times." in window.text()
    window.press("Shift+A")
    window.click("Commit 2 decisions")
    assert "That also settled 2 repeats." in window.banner
    assert notes.read("AGENTS.md").count("Pin dependency") == 1 and not titles(window)


def test_space_reads_a_long_change_to_its_end_and_then_goes_on(notes, open_window):
    propose(notes, "Short", add("Pin dependency versions."))
    propose(notes, "Long", add("Steps:" + "".join(f"\n  step `{number}`" for number in range(200))), add("Rest."))
    window = open_window(notes)
    view = window.shell.page("inbox").view
    diff = next(card.diff for card in view.findChildren(ReviewCard) if card.index == 0)
    rendered, seen, tallest = diff.grab().toImage(), [], 0
    window.press("Ctrl+U")
    assert diff.grab().toImage() != rendered and window.find("Raw text", QAbstractButton).isChecked()
    window.press("Ctrl+U")
    window.find("Proposals").setFocus()
    for key in ("Space", "PgDown") * 8:
        if current(window)[0] == "Long":
            seen.append(view.index)
            tallest = max(tallest, diff.height())
            assert not diff.verticalScrollBar().maximum()
            window.press(key)
    assert current(window) == ("Short", 0) and len(seen) > 5 and tallest > 200 * 19


def test_a_commit_hooks_version_cannot_be_shared(notes, open_window):
    propose(notes, "Lesson", add("Pin versions."))
    hook(notes, "pre-commit", "perl -pi -e 's/Pin versions/Pin  versions/' AGENTS.md; git add AGENTS.md")
    window = open_window(notes)
    assert window.find("Share with the team")
    window.press("A", "Ctrl+Return")
    window.until(lambda: "commit hook" in current(window)[0])
    window.settle()
    assert not window.find_all("Share with the team")


def test_advice_on_style_is_shown_and_holds_nothing_back(notes, open_window):
    path, lesson = ".claude/agents/pay/gotchas.md", "## Gotcha: {}\n**Added**: 2026-01-02\n\n{}\n"
    notes.commit({".claude/agents/pay.md": "Pay.\n", path: lesson.format("Cents", "Hold whole cents.")})
    propose(
        notes, "Wordy", {"file": path, "action": "add", "value": lesson.format("Long", "One. Two. Three. Four. Five.")}
    )
    window = open_window(notes)
    window.until(lambda: "It has 5 sentences" in window.text())
    assert "Commit saves your decisions" in window.text() and "token" not in window.text()
    window.click("Approve all without warnings")
    assert window.find("Progress").text() == "1 approved"
