"""Work is counted here, never timed. The benchmark's `growth` group has the times."""

from contextlib import closing

import pytest
from rapidfuzz import process

from studio.checks import repeats
from studio.history import History, reasons
from studio.knowledge.change import add_entry
from studio.review import Inbox
from studio.text.ranking import FEW, WordIndex
from studio.workspace import Workspace
from studio.workspace.records import OUTSIDE, Proposal
from tests.benchmarks import growing

MANY = FEW + 50


@pytest.fixture
def calls_of(monkeypatch):
    def watch(owner, name):
        calls, real = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args, **options: calls.append(args) or real(*args, **options))
        return calls

    return watch


def test_the_index_finds_a_short_twin_among_long_texts_and_among_siblings():
    short = {"pour", "concrete", "early"}
    index = WordIndex(
        [*({*short, *(f"{n}{letter}" for letter in "abcdefgh")} for n in range(100)), short, *[{"x"}] * MANY]
    )
    assert 100 in index.near(short)
    assert 100 not in index.near(short, lambda place: place != 100)
    index = WordIndex({*short, str(number)} for number in range(5000))
    assert 4321 in index.near({*short, "4321", "really"})
    assert len(index.near(short)) == 20


def test_a_full_inbox_finds_its_repeats_without_comparing_every_pair(tmp_path, calls_of):
    with closing(Workspace(growing.with_proposals(tmp_path / "full", MANY))) as workspace:
        inbox, snapshot = Inbox(workspace), workspace.snapshot()
        texts = growing.sentences(MANY)
        inbox.reject(next(each.id for each in inbox.pending().proposals if each.title == "Lesson 9"), reason="Wrong.")
        wordings = (texts[7], f"{texts[8]} today", f"never {texts[240]}", f"{texts[9]} today")
        changes = [add_entry(snapshot.document(growing.LESSONS), text, group="learned") for text in wordings]
        again = inbox.file(Proposal(title="Again", origin="script").with_changes(changes))
        compared, listed = calls_of(repeats, "compare"), calls_of(inbox, "rejections")
        pending = inbox.pending(snapshot)
        said = [view.notices[0].message for view in inbox.review(again, snapshot, pending).changes]
        assert said[0].startswith("The same as a pending change in “Lesson 7”")
        assert said[1].startswith("Close to a pending change in “Lesson 8”")
        assert said[2].startswith("Differs by a negation from a pending change in “Lesson 240”")
        assert said[3].startswith("Close to a change rejected") and "Wrong." in said[3]
        assert len(compared) < 25 * len(changes)
        assert not inbox.review(pending.proposals[3], snapshot, pending).changes[0].notices
        assert len(listed) == 1


def test_each_rewording_of_a_large_batch_is_paired_and_explained_by_a_few_comparisons(tmp_path, calls_of):
    scored, fitted = calls_of(process, "extract"), calls_of(reasons, "_fit")
    gone_through = calls_of(reasons, "overrulings")
    with closing(Workspace(growing.with_rewordings(tmp_path / "batch", MANY))) as workspace:
        Inbox(workspace).approve(OUTSIDE)
        events = History(workspace).timeline(most=1).events
    assert [event.difference.before for event in events] == growing.sentences(MANY)
    assert all(event.difference.after.replace(" really", "") == event.difference.before for event in events)
    assert {event.reason.origin for event in events} == {"outside"}
    assert (len(fitted), len(gone_through)) == (MANY, 1)
    assert max(len(choices) for _, choices in scored) == 20


def test_a_log_that_grows_with_every_commit_is_read_once(tmp_path, calls_of):
    read = calls_of(reasons, "_updates")
    with closing(Workspace(growing.with_commits(tmp_path / "long", 40))) as workspace:
        events = History(workspace).timeline(most=40).events
    assert [event.reason.reasoning for event in events] == ["It was unclear."] * 40
    assert len(read) == 40
