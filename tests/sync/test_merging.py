import json

import pytest

from studio.sync.choices import ChoicesNeeded
from tests.support.team import (
    CIVIL,
    FIRST,
    GOTCHAS,
    LOG,
    PATTERNS,
    REFUNDS,
    ROUNDING,
    SECOND,
    TOOLS,
    lesson,
    rewording,
)


def the_choice(team):
    team.a.sync(send_all=True)
    before = team.b.state()
    with pytest.raises(ChoicesNeeded) as needed:
        team.b.sync(send_all=True)
    assert team.b.state() == before
    (choice,) = needed.value.choices
    return choice


def test_additions_to_one_list_file_log_and_new_file_all_land(team):
    new = "experience/disciplines/electrical.json"
    for member, word in ((team.a, "Alpha"), (team.b, "Beta")):
        section = lesson(f"## Gotcha: {word}\n\nMind the {word}.", GOTCHAS)
        member.approve(lesson(f"{word} lesson."), lesson("Both saw this."), section, lesson(f"{word} wire.", new))
    team.meet()
    assert team.a.learned() == [FIRST, SECOND, "Alpha lesson.", "Both saw this.", "Beta lesson."]
    assert team.a.learned(new) == ["Alpha wire.", "Beta wire."]
    added = "## Gotcha: Alpha\n\nMind the Alpha.\n\n## Gotcha: Beta\n\nMind the Beta.\n"
    assert team.a.read(GOTCHAS) == f"# Gotchas\n\n{ROUNDING}\n\n{REFUNDS}\n\n{added}"
    assert [record["updates"][0]["added"] for record in json.loads(team.a.read(LOG))] == [
        "Alpha lesson.",
        "Beta lesson.",
    ]


def test_neighbouring_edits_merge_and_keep_the_files_style(team):
    one_line = '\ufeff{"discipline":"Civil","n":1.50,"learned":["%s","%s"]}\r\n'
    team.a.commit({CIVIL: one_line % (FIRST, SECOND)})
    team.meet()
    team.a.approve(rewording(FIRST, FIRST + " Twice."))
    team.b.approve(rewording(SECOND, SECOND + " Mostly."))
    team.meet()
    assert team.a.read(CIVIL) == one_line % (FIRST + " Twice.", SECOND + " Mostly.")


@pytest.mark.parametrize(("side", "kept"), [("mine", ["B"]), ("theirs", ["A"]), ("both", ["A", "B"])])
def test_an_entry_changed_twice_is_a_choice_even_past_recognition(team, side, kept):
    texts = {"A": "Ask the surveyor.", "B": FIRST + " Do it early."}
    team.a.approve(rewording(FIRST, texts["A"]), lesson("Another thing."))
    team.b.approve(rewording(FIRST, texts["B"]))
    choice = the_choice(team)
    assert (choice.mine.text, choice.theirs.text, choice.before) == (texts["B"], texts["A"], FIRST)
    team.meet(answers={choice.id: side})
    assert team.a.learned() == [*(texts[key] for key in kept), SECOND, "Another thing."]


def test_what_git_would_merge_cleanly_and_wrongly_is_a_choice(team):
    long = "## Gotcha: Rounding\n\n{}\n\nb\n\nc\n\nd\n\n{}"
    team.a.commit({GOTCHAS: f"# Gotchas\n\n{long.format('a', 'e')}\n"})
    team.meet()
    team.a.commit({GOTCHAS: f"# Gotchas\n\n{long.format('A', 'e')}\n"})
    team.b.commit({GOTCHAS: f"# Gotchas\n\n{long.format('a', 'E')}\n"})
    team.meet(answers={the_choice(team).id: "mine"})
    team.a.commit({TOOLS: '{\n\t"search_tips": "By sheet.",\n\t"strategy": "Search first."\n}\n'})
    team.b.commit({TOOLS: '{\n\t"strategy": "Search first.",\n\t"search_tips": "By room."\n}\n'})
    team.meet(answers={the_choice(team).id: "mine"})
    assert json.loads(team.a.read(TOOLS), object_pairs_hook=sorted) == [
        ("search_tips", "By room."),
        ("strategy", "Search first."),
    ]
    assert team.a.read(GOTCHAS) == f"# Gotchas\n\n{long.format('a', 'E')}\n"


def test_an_answer_is_void_once_the_text_has_changed_again(team):
    team.a.approve({"file": CIVIL, "action": "remove", "target": FIRST})
    team.b.approve(rewording(FIRST, FIRST + " Early."))
    choice = the_choice(team)
    assert choice.theirs.what == "Removed it"
    team.b.approve(rewording(FIRST + " Early.", FIRST + " Late."))
    with pytest.raises(ChoicesNeeded):
        team.b.sync(answers={choice.id: "theirs"})


def test_an_edit_follows_an_entry_that_moved_and_a_file_that_was_renamed(team):
    renamed = "experience/disciplines/site.json"
    team.a.git("mv", CIVIL, renamed)
    team.a.commit({GOTCHAS: f"# Gotchas\n\n{REFUNDS}\n", PATTERNS: team.a.read(PATTERNS) + f"\n{ROUNDING}\n"})
    team.b.approve(lesson("Beta lesson."), rewording(ROUNDING, ROUNDING + " Always.", GOTCHAS))
    team.meet()
    assert team.a.learned(renamed) == [FIRST, SECOND, "Beta lesson."]
    assert not (team.a.path / CIVIL).exists()
    assert team.a.read(PATTERNS).endswith(f"{ROUNDING} Always.\n")
    assert "Rounding" not in team.a.read(GOTCHAS)


@pytest.mark.parametrize("theirs", [None, '{"learned": ['])
def test_a_file_deleted_or_broken_on_one_side_is_a_choice_of_the_whole_file(team, theirs):
    team.a.commit({CIVIL: theirs})
    team.b.approve(lesson("Beta lesson."))
    choice = the_choice(team)
    assert choice.kind == "file"
    team.meet(answers={choice.id: "mine"})
    assert team.a.learned() == [FIRST, SECOND, "Beta lesson."]


def test_a_workspace_in_a_subfolder_merges_and_receives_the_rest(team):
    for name in ("experience", ".claude", "expert"):
        (team.a.path / "agents").mkdir(exist_ok=True)
        team.a.git("mv", name, "agents")
    team.a.commit()
    team.meet()
    inner = [type(member)(member.path / "agents") for member in (team.a, team.b)]
    team.a.commit({"src/new.py": "three = 3\n"})
    inner[0].approve(lesson("Alpha lesson."))
    inner[1].approve(lesson("Beta lesson."))
    inner[0].sync(send_all=True)
    inner[1].sync()
    assert inner[1].learned() == [FIRST, SECOND, "Alpha lesson.", "Beta lesson."]
    assert team.b.read("src/new.py") == "three = 3\n"
    assert team.b.git("status", "--porcelain") == ""
