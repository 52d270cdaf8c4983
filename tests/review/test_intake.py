"""Updates as scripts and models really write them."""

import pytest

from studio.errors import StudioError
from tests.support.knowledge import CIVIL, GOTCHAS, TREE, add, edit, fill, inbox_of, propose

SKILL = "---\nname: pricing\ndescription: Prices a trench\n---\n\n# Pricing\n\nRound up.\n"
TONE = f"{TREE}/tone.json"


def land(repo, *updates):
    inbox_of(repo).approve(propose(repo, *updates))


@pytest.mark.parametrize(
    ("named", "text", "written"),
    [
        ("skills/pricing/SKILL.md", SKILL, None),
        (".claude/agent-memory/clerk/pricing.md", SKILL, None),
        ("docs/solutions/rock.md", "# Rock in the trench\n\n## Cause\n\nNo borings.\n", None),
        ("expert/current/skills/pricing.md", SKILL, "expert/iteration-2/skills/pricing.md"),
    ],
)
def test_a_new_file_that_is_one_entry_is_written_as_given(repo, named, text, written):
    land(fill(repo), add(named, text))
    assert repo.committed(written or named).decode() == text


def test_a_skill_is_edited_with_its_front_matter_and_keeps_its_line_ends(repo):
    fill(repo, {"pricing/SKILL.md": SKILL.replace("\n", "\r\n")})
    land(repo, edit("pricing/SKILL.md", "pricing", SKILL.replace("a trench", "any dig")))
    assert repo.read("pricing/SKILL.md") == SKILL.replace("a trench", "any dig").replace("\n", "\r\n")


@pytest.mark.parametrize("form", ["### Gotcha: Cents\n\nNew.", "## Gotcha: Cents\r\n\r\nNew.\r\n  \r\n---\r\n"])
def test_an_edit_may_bring_another_heading_level_or_the_rule_below_it(repo, form):
    before = fill(repo).read(GOTCHAS)
    land(repo, edit(GOTCHAS, "Gotcha: Cents", form))
    assert repo.read(GOTCHAS) == before.replace("**Added**: 2026-03-02\n\nMind the cents.", "\nNew.")


def test_only_a_specialist_is_kept_from_moving_a_lesson_to_another(repo):
    other = ".claude/agents/storage/gotchas.md"
    fill(repo).commit({other: "# Gotchas\n"})
    move = {"file": GOTCHAS, "action": "move", "target": "Gotcha: Cents", "to": other}
    with pytest.raises(StudioError, match="never writes another's"):
        propose(repo, move, agent="billing")
    land(repo, move)
    assert "Cents" in repo.read(other)
    assert "Cents" not in repo.read(GOTCHAS)


def test_an_update_that_changes_nothing_does_not_cost_the_others(repo):
    same = {"file": TONE, "action": "set_field", "field": "style", "value": "Brief"}
    filed = inbox_of(fill(repo)).get(propose(repo, same, add(CIVIL, "Rock costs more", "learned")))
    assert ([change.after for change in filed.changes], len(filed.skipped)) == (["Rock costs more"], 1)


@pytest.mark.parametrize(
    ("update", "cause"),
    [
        (add(TONE, float("nan"), "principles"), "NaN"),
        (add(TONE, "A", "limits..words"), 'Give the "field"'),
        (add(f"{TREE}/tools.json", "A"), 'Give the "field"'),
        (add("identity/patterns.json", "A", "learned"), "not one of an agent's"),
        (add("AGENTS.md", "- " * 70 + "deep"), "limit of 64"),
        ({"file": TONE, "action": "set_field", "field": "principles", "value": ["A"]}, "takes one value"),
        ({"file": CIVIL, "action": "move", "target": "Inverts are in feet", "to": "tone.json"}, 'Give the "field"'),
    ],
)
def test_an_update_with_no_sound_result_names_the_cause(repo, update, cause):
    fill(repo).commit({f"{TREE}/tools.json": '"Only a text"'})
    with pytest.raises(StudioError, match=cause):
        propose(repo, update)


def test_a_reason_typed_in_another_encoding_is_still_kept(repo):
    proposal = propose(fill(repo), add(CIVIL, "Rock costs more", "learned"))
    inbox_of(repo).reject(proposal, reason="D\udce9j\udce0 vu")
    assert inbox_of(repo).rejections()[0].reason == "D?j? vu"


def test_folders_with_any_kind_of_space_are_found(repo):
    path = "笔记\u3000一/a\u00a0b/AGENTS.md"
    land(fill(repo, {path: "- One\n"}), add(path, "Two"))
    assert repo.committed(path) == b"- One\n- Two\n"


@pytest.mark.parametrize("data", ["- Проверь уклон\n".encode("cp1251"), "- Café\n".encode() + b"- Cut \xff\n"])
def test_a_file_whose_encoding_was_guessed_wrongly_takes_only_what_cannot_garble(repo, data):
    fill(repo, {"AGENTS.md": data})
    with pytest.raises(StudioError, match="encoding is unknown"):
        propose(repo, add("AGENTS.md", "Mind the façade"))
    land(repo, add("AGENTS.md", "Mind the front"))
    assert repo.committed("AGENTS.md") == data + b"- Mind the front\n"


def test_a_file_that_ends_in_an_open_fence_is_named_as_the_cause(repo):
    fill(repo).commit({GOTCHAS: "## Gotcha: Shell\n\n```sh\nset -e\n"})
    with pytest.raises(StudioError, match="ends inside an open code fence"):
        propose(repo, add(GOTCHAS, "## Gotcha: Rock\n\nIt costs more."))


def test_even_a_short_exact_repeat_is_flagged(repo, cli):
    propose(fill(repo), add("AGENTS.md", "Use tabs"))
    assert len(cli(repo, "inbox").data[0]["changes"][0]["warnings"]) == 1


def test_a_large_document_is_parsed_once_however_many_updates_aim_at_it(repo):
    snapshot = fill(repo, {"AGENTS.md": "## Note: Long\n\n" + "word " * 60_000}).open().snapshot()
    assert snapshot.target("AGENTS.md") is snapshot.target("AGENTS.md")
