import os

import pytest

from studio.actions import iterations as review
from studio.sync.choices import ChoicesNeeded
from tests.support.team import lesson

MEMORY = "expert/current/memory.md"


def promote(member, number):
    review.promote(member.open(), f"expert/iteration-{number}")


def iterations(member):
    """Each iteration after the first: its new lessons, and whether it is current or a draft."""
    found = {}
    for folder in sorted(member.path.glob("expert/iteration-[1-9]")):
        role = "current" if os.readlink(folder.parent / "current") == folder.name else "sealed"
        lessons = [line[2:] for line in (folder / "memory.md").read_text("utf-8").splitlines()[3:]]
        found[int(folder.name[-1])] = ("draft" if (folder / "DRAFT").exists() else role, lessons)
    return found


def test_two_people_start_the_same_draft(team):
    team.a.approve(lesson("Alpha", MEMORY), lesson("## Pitfall: A\n\nOne.", "expert/current/pitfalls.md"))
    team.b.approve(lesson("Beta", MEMORY), lesson("## Pitfall: B\n\nTwo.", "expert/current/pitfalls.md"))
    team.meet()
    assert iterations(team.a) == {1: ("draft", ["Alpha", "Beta"])}
    assert team.a.read("expert/iteration-1/pitfalls.md").count("## Pitfall") == 2


@pytest.mark.parametrize("sealer", ["a", "b"])
@pytest.mark.parametrize("draft_was_shared", [True, False])
def test_a_lesson_that_missed_the_promotion_goes_to_the_next_draft(team, sealer, draft_was_shared):
    sealing, adding = (team.a, team.b) if sealer == "a" else (team.b, team.a)
    sealing.approve(lesson("Alpha", MEMORY))
    if draft_was_shared:
        sealing.sync()
        adding.sync()
    promote(sealing, 1)
    sealed = sealing.git("rev-parse", "HEAD:expert/iteration-1")
    adding.approve(lesson("Beta", MEMORY))
    outcome = team.meet()
    found = iterations(team.a)
    assert (found[1], found[2][0], sorted(found[2][1])) == (("current", ["Alpha"]), "draft", ["Alpha", "Beta"])
    assert team.a.git("rev-parse", "HEAD:expert/iteration-1") == sealed
    assert "iteration-2" in outcome.notes[0]


def test_the_late_lesson_joins_a_draft_that_the_promoter_has_begun(team):
    team.a.approve(lesson("Alpha", MEMORY))
    promote(team.a, 1)
    team.a.approve(lesson("Gamma", MEMORY))
    team.b.approve(lesson("Beta", MEMORY))
    team.meet()
    assert iterations(team.a) == {1: ("current", ["Alpha"]), 2: ("draft", ["Alpha", "Gamma", "Beta"])}


@pytest.mark.parametrize(
    ("side", "expected"),
    [
        ("theirs", {1: ("current", ["Alpha"]), 2: ("draft", ["Alpha", "Beta"])}),
        ("mine", {1: ("sealed", ["Alpha"]), 2: ("current", ["Beta"]), 3: ("draft", ["Alpha", "Beta"])}),
    ],
)
def test_two_promotions_are_a_choice_and_never_blend(team, side, expected):
    for member, word in ((team.a, "Alpha"), (team.b, "Beta")):
        member.approve(lesson(word, MEMORY))
        promote(member, 1)
    team.a.sync()
    with pytest.raises(ChoicesNeeded) as needed:
        team.b.sync()
    (choice,) = needed.value.choices
    assert choice.kind == "promotion" and "Beta" in choice.mine.text and "Alpha" in choice.theirs.text
    team.meet(answers={choice.id: side})
    assert iterations(team.a) == expected


def test_the_same_promotion_twice_is_one_and_going_back_against_going_on_is_a_choice(team):
    team.a.approve(lesson("Alpha", MEMORY))
    team.meet()
    promote(team.a, 1)
    promote(team.b, 1)
    team.meet()
    assert iterations(team.a) == {1: ("current", ["Alpha"])}
    team.a.approve(lesson("Gamma", MEMORY))
    promote(team.a, 2)
    promote(team.b, 0)
    team.a.sync()
    with pytest.raises(ChoicesNeeded):
        team.b.sync()
    team.meet(answers={"all": "mine"})
    assert iterations(team.a) == {1: ("sealed", ["Alpha"]), 2: ("sealed", ["Alpha", "Gamma"])}
