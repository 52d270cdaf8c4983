import pytest

from tests.support.model_replies import lessons, remove, reword

INTEGRATION = ".claude/agents/billing/integration.md"


def tidy(cli, sample, model_server, agent="billing"):
    return cli(sample, "tidy", "--agent", agent, *model_server.options("compatible"))


def pending(cli, sample, filed):
    return next(proposal for proposal in cli(sample, "inbox").data if proposal["id"] == filed.data[0]["id"])


def test_a_merge_and_a_correction_become_one_proposal_with_a_reason_each(sample, cli, model_server):
    model_server.reply(
        lessons(
            remove("only one file a day", justification="It repeats the entry above it.", source="duplicate"),
            reword("ten percent", "The rate halves at 50 percent.", justification="See `rate_for`.", source="untrue"),
        )
    )
    proposal = pending(cli, sample, tidy(cli, sample, model_server))
    assert proposal["origin"] == "tidy"
    reasons = [change["reasoning"] for change in proposal["changes"]]
    assert reasons == ["It repeats the entry above it. (A duplicate.)", "See `rate_for`. (No longer true.)"]
    assert sample.git("status", "--porcelain") == ""
    assert cli(sample, "approve", proposal["id"]).code == 0
    assert sample.read(INTEGRATION).count("## Integration") == 1
    assert "The rate halves" in cli(sample, "prompt", "billing").data["text"]


@pytest.mark.parametrize(
    "merged",
    ["Only one file a day: the bank collects at 14:00, and a second replaces the first.", "Send a single daily batch."],
    ids=["closely", "freely"],
)
@pytest.mark.parametrize("verdict", ["approve", "reject"])
def test_the_halves_of_a_merge_get_one_verdict(sample, cli, model_server, merged, verdict):
    model_server.reply(
        lessons(
            remove("only one file a day", justification="It repeats the entry above it.", source="duplicate"),
            reword("ten percent", "The rate halves at 50 percent.", justification="See `rate_for`.", source="untrue"),
            reword("takes one file a day", merged, justification="It keeps the facts of both.", source="duplicate"),
        )
    )
    proposal = pending(cli, sample, filed := tidy(cli, sample, model_server))
    removal = proposal["changes"][2]
    assert removal["action"] == "remove" and "one verdict" in removal["reasoning"]
    assert cli(sample, verdict, proposal["id"], "--only", removal["number"]).code == 0
    assert (merged in sample.read(INTEGRATION)) == (verdict == "approve")
    (left,) = pending(cli, sample, filed)["changes"]
    assert "The rate halves" in left["after"]


def test_the_model_gets_findings_code_and_records_but_no_other_agents_knowledge(sample, cli, model_server):
    model_server.reply(lessons())
    assert tidy(cli, sample, model_server).data == []
    (request,) = model_server.requests
    for expected in (
        "- vanished-name",
        "- duplicate",
        "def rate_for",
        "pocket calculator",
        "whole cents",
        "Decision 1",
    ):
        assert expected in request.text
    assert "two logins" not in request.text
    assert not [target for target in request.choices() if target.startswith("add")]


def test_a_renamed_file_is_sent_and_an_ignored_or_outside_one_is_not(sample, cli, model_server):
    related = "`local.py`, `../outside.py`, `link.py`, `.git/config`, `.claude/agents/billing/gotchas.md`"
    lesson = f"# Integration\n\n## Integration: Local\n**Added**: 2026-05-01\n**Related files**: {related}\n\nLook.\n"
    sample.write({"local.py": "PRIVATE_TEXT", "../outside.py": "PRIVATE_TEXT", ".gitignore": "local.py\n"})
    (sample.path / "link.py").symlink_to("../outside.py")
    sample.commit({".claude/agents/security/integration.md": lesson})
    model_server.reply(lessons())
    tidy(cli, sample, model_server, "security")
    sent = model_server.requests[0].text
    assert "def may_pay" in sent
    assert not [text for text in ("PRIVATE_TEXT", "autocrlf", "rounds down") if text in sent]


def test_pins_hold_and_age_alone_is_no_reason(sample, cli, model_server):
    model_server.reply(
        lessons(
            remove("two logins", justification="It repeats the definition.", source="in the definition"),
            remove("Name uploads", justification="This was added nine months ago and is old.", source="untrue"),
            remove("Ring back", justification="", source="untrue"),
            remove("photograph", justification="I do not care for it.", source="taste"),
        )
    )
    result = tidy(cli, sample, model_server, "security")
    assert (result.code, result.data) == (0, [])
    for cause in ("pinned", "Age alone", "no reason", "did not say whether"):
        assert cause in result.err


def test_an_experts_tidying_lands_in_its_draft(sample, cli, model_server):
    model_server.reply(lessons(remove("No route", justification="The docs now say so.", source="untrue")))
    cli(sample, "approve", tidy(cli, sample, model_server, "expert-knowledge").data[0]["id"])
    assert "No route" in sample.read("expert-knowledge/iteration-3/pitfalls.md")
    assert "No route" not in sample.read("expert-knowledge/iteration-4/pitfalls.md")


def test_it_needs_a_model_and_something_to_tidy(sample, cli, model_server):
    assert "needs a model" in cli(sample, "tidy", "--agent", "billing").err
    assert "Nothing can be proposed" in tidy(cli, sample, model_server, "database").err
    assert model_server.requests == []
