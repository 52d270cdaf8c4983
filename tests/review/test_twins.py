"""Repeats are decided once, and a removal settles an edit to what it removes."""

import json

import pytest

from studio.errors import StudioError
from studio.review.intake import read_proposal
from studio.review.precedents import offer_lesson
from studio.review.twins import wording
from studio.workspace.records import Verdict
from tests.support.knowledge import add, edit, hook, inbox_of, propose

NOTES, FERRIES = "AGENTS.md", "- Ferries leave from pier two."
BICYCLES = "Bicycles ride on the stern deck."
REMOVAL = {"file": NOTES, "action": "remove", "target": FERRIES}


@pytest.fixture
def harbour(repo):
    repo.commit({NOTES: f"# Harbour\n\n{FERRIES}\n- Tickets are sold on board.\n- Dogs need a lead.\n"})
    return repo


def test_only_the_same_words_make_twins():
    assert wording("- The bicycles ride on **stern** deck") == wording(BICYCLES)
    section = "## Pier\n\n**Added**: {}\n\nUse it."
    assert wording(section.format("2026-01-02")) == wording(section.format("2026-03-04"))
    for one, other in (
        ("Retry 3 times.", "Retry 4 times."),
        ("Wait 1.5 s.", "Wait 15 s."),
        ("Set it to -1.", "Set it to 1."),
        ("Always retry the upload.", "Never retry the upload."),
        ("Lock before reading.", "Lock after reading."),
        ("Copy staging to live.", "Copy live to staging."),
        ("Pass `-f`.", "Pass `-F`."),
        ("Check x != y.", "Check x == y."),
        ("Follow plan A first.", "Follow plan first."),
        ("要重试上传", "不要重试上传"),
        ("Retry.", "Re\u200btry."),
    ):
        assert wording(one) != wording(other)


def test_approving_one_twin_settles_the_others_in_its_record(harbour):
    first, second = propose(harbour, add(NOTES, BICYCLES)), propose(harbour, add(NOTES, "bicycles ride on stern deck"))
    mixed = propose(harbour, add(NOTES, BICYCLES), add(NOTES, "Bicycles never ride on the stern deck."))
    inbox = inbox_of(harbour)
    cards = inbox.pending().cards
    assert [(each.id, len(each.changes)) for each in cards.proposals] == [(mixed, 1), (first, 1)]
    assert cards.times(cards.proposals[1], cards.proposals[1].changes[0]) == 3
    receipt = inbox.approve(first)
    assert (receipt.approved, receipt.rejected, receipt.also_settled) == (1, 0, "That also settled 2 repeats.")
    assert harbour.read(NOTES).lower().count("bicycles") == 1
    assert [change.number for each in inbox.pending().proposals for change in each.changes] == [2]
    repeats = [each for part in inbox.decisions()[0].proposals for each in part.changes if each.repeat_of == first]
    assert {each.change.after for each in repeats} == {f"- {BICYCLES}", "- bicycles ride on stern deck"}
    assert not inbox.rejections()
    with pytest.raises(StudioError, match="It repeats a change that was approved"):
        inbox.approve(second)


def test_twins_that_are_both_approved_land_once_and_a_rejected_card_takes_its_twins(harbour):
    inbox = inbox_of(harbour)
    ids = [propose(harbour, add(NOTES, text)) for text in (BICYCLES, BICYCLES, *["Cats roam."] * 3)]
    inbox.reject(ids.pop())
    assert len(inbox.pending().proposals) == 4  # By its id, a proposal stands for itself alone.
    for proposal, state in zip(map(inbox.get, ids), ("approved", "approved", "rejected"), strict=False):
        inbox.set_verdicts(proposal, {proposal.changes[0].id: Verdict(state=state)})
    receipt = inbox.commit()
    assert (receipt.approved, receipt.rejected, receipt.repeats) == (1, 1, 2)
    assert harbour.read(NOTES).count("Bicycles") == 1
    assert not inbox.pending().proposals


def test_changes_to_one_entry_show_each_other_and_a_removal_settles_the_edit(harbour):
    inbox = inbox_of(harbour)
    reworded, removed = (
        propose(harbour, edit(NOTES, FERRIES, "Ferries leave from pier six.")),
        propose(harbour, REMOVAL),
    )
    (of_edit,), (of_removal,) = (inbox.review(inbox.get(each)).changes[0].warnings for each in (reworded, removed))
    assert "removes the same entry. Approving the removal settles the edit." in of_edit.message
    assert of_removal.match == "- Ferries leave from pier six."
    assert inbox.approve(removed).overtaken == 1
    assert not inbox.pending().proposals
    assert [each.change.after for each in inbox.rejections()] == [of_removal.match]


def test_an_offered_lesson_is_known_pending_or_rejected(harbour):
    inbox = inbox_of(harbour)

    def offer(text, why=""):
        data = json.dumps({"updates": [add(NOTES, text) | {"reasoning": why}]}).encode()
        return offer_lesson(inbox, read_proposal(inbox.workspace.snapshot(), data))

    assert offer("ferries leave from pier two").status == "known"
    first = offer(BICYCLES)
    again = [offer(BICYCLES, "Seen on Monday.") for _ in range(2)][-1]
    assert (first.status, again.status, again.proposal_id, again.times) == ("filed", "pending", first.proposal_id, 3)
    (waiting,) = inbox.pending().proposals
    assert [note.text for note in waiting.evidence] == ["Seen on Monday."]
    inbox.reject(waiting.id, reason="They go below.")
    assert offer(BICYCLES).status == "rejected"
    assert offer(BICYCLES).message.endswith("Reason: “They go below.”")
    opposite = offer("Ferries never leave from pier two.")
    assert opposite.status == "filed" and "negation" in opposite.message


def test_the_commands_say_what_waits_and_each_budget_once(harbour, cli):
    harbour.commit({".studio/config.toml": "format = 1\n[budgets]\nlines = 4\n"})
    ids = [propose(harbour, add(NOTES, text)) for text in (BICYCLES, BICYCLES, "Winter sailings stop at dusk.")]
    assert "2 proposals wait for review" in cli(harbour, "check", json=False).out
    listing = cli(harbour, "inbox", json=False).out
    assert (listing.count("past the budget"), listing.count("waiting since")) == (1, 2)
    assert f"Proposed 2 times, also in {ids[1]}." in listing
    rows = cli(harbour, "inbox").data
    assert [(row["id"], row["changes"][0]["times_proposed"]) for row in rows] == [(ids[2], 1), (ids[1], 2), (ids[0], 2)]


def test_a_lesson_that_has_landed_meanwhile_is_not_added_again(harbour, cli):
    before = harbour.read(NOTES)
    said = cli(harbour, "approve", propose(harbour, add(NOTES, "Dogs need a lead")), json=False)
    assert (said.code, harbour.read(NOTES)) == (0, before) and "nothing was added" in said.out
    inbox = inbox_of(harbour)
    receipt = inbox.approve(propose(harbour, add(NOTES, FERRIES), add(NOTES, BICYCLES)))
    assert (receipt.approved, receipt.repeats, harbour.read(NOTES)) == (1, 1, f"{before}- {BICYCLES}\n")
    inbox.approve(propose(harbour, REMOVAL, add(NOTES, FERRIES)))
    assert harbour.read(NOTES).count(FERRIES) == 1
    assert not inbox.pending().proposals and not inbox.rejections()


def test_twins_wait_on_when_the_commit_fails(harbour):
    ids = [propose(harbour, add(NOTES, BICYCLES)) for _ in range(2)]
    hook(harbour, "pre-commit", "exit 1")
    with pytest.raises(StudioError):
        inbox_of(harbour).approve(ids[0])
    assert {proposal.id for proposal in inbox_of(harbour).pending().proposals} == set(ids)
