import re
from pathlib import Path

import pytest

from tests.support.model_replies import add, lessons, remove, restructure, reword

GOTCHAS, PATTERNS = ".claude/agents/billing/gotchas.md", ".claude/agents/billing/patterns.md"
INTEGRATION = ".claude/agents/billing/integration.md"


def tidy(cli, sample, model_server, agent="billing", *options):
    return cli(sample, "tidy", "--agent", agent, *options, *model_server.options("compatible"))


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
    (sample.path / "link.py").symlink_to(Path("../outside.py"))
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


def batch_in(request):
    return request.messages[0].rpartition("The batch to examine ===\n")[2]


def test_every_lesson_is_examined_with_its_neighbours_and_a_capped_run_goes_on(sample, cli, model_server):
    filler = "".join(f"\n## Rule {n}\n\nMind matter{n}.\n" for n in range(24))
    against = "\n## Bank files\n\nThe bank collects payments at 16:00, and takes several files in a day.\n"
    sample.commit({PATTERNS: sample.read(PATTERNS) + filler, GOTCHAS: sample.read(GOTCHAS) + against + filler})

    def answer(request):
        mine = [words for words in ("rounds down", "Bank files") if words in batch_in(request)]
        return lessons(*(remove(words, source="contradiction") for words in mine))(request)

    model_server.respond = answer
    whole = tidy(cli, sample, model_server)
    assert "56 of 56 examined, in 6 calls" in whole.err and len(pending(cli, sample, whole)["changes"]) == 2
    assert sum(len(batch_in(request).splitlines()) for request in model_server.requests) == 56
    (asked,) = (request for request in model_server.requests if "Bank files" in batch_in(request))
    assert "at 14:00" in asked.text and "only one file" not in batch_in(asked)

    model_server.respond = lessons()
    assert "10 of 56 examined, in 1 call" in tidy(cli, sample, model_server, "billing", "--max-tokens", 5000).err
    assert "46 of 56 examined and 10 earlier" in tidy(cli, sample, model_server).err


def test_each_way_to_restructure(sample, cli, model_server):
    dead = "\n## Gotcha: Paths\n**Related files**: `sitepay/invoices.py`, `gone.py`\n\nMind the paths.\n"
    sample.commit({GOTCHAS: sample.read(GOTCHAS) + dead})
    grounds = {"source": "too long"}
    model_server.reply(
        lessons(
            restructure("merge", reword("takes one file", ""), "only one file", **grounds),
            restructure("replace passage", reword("same retainage", "five percent"), passage="ten\npercent", **grounds),
            restructure("shorten", reword("rounds down", "It rounds down by line."), **grounds),
            restructure("move", add("integration.md", ""), "Say why", **grounds),
            restructure("split", reword("Bill the total", "Subtract what was paid."), "Bill the total", **grounds),
            restructure("split", add("gotchas.md", "Refuse a month's figure.", title="Months"), "Bill the", **grounds),
            restructure("drop path", reword("Mind the paths", ""), passage="`gone.py`", **grounds),
            restructure("replace passage", reword("Mind the paths", "Check"), passage="Mind", **grounds),
        )
    )
    before = sample.read(GOTCHAS).replace("Mind the", "Check the")
    proposal = pending(cli, sample, filed := tidy(cli, sample, model_server))
    assert proposal["skipped"] == []
    assert [c["action"] for c in proposal["changes"]] == ["remove", "edit", "edit", "move", "edit", "add", "edit"]
    assert cli(sample, "approve", proposal["id"], "--only", "2,7").code == 0
    assert sample.read(GOTCHAS) == before.replace("is ten percent", "is five percent").replace(", `gone.py`", "")
    assert cli(sample, "approve", proposal["id"], "--only", "6").code == 0
    assert len(pending(cli, sample, filed)["changes"]) == 3 and "Subtract what was paid" in sample.read(PATTERNS)
    assert cli(sample, "approve", proposal["id"]).code == 0
    assert "Say why" in sample.read(INTEGRATION) and "Say why" not in sample.read(PATTERNS)


def test_no_half_of_a_faulty_restructuring_is_proposed(sample, cli, model_server):
    faulty = {
        "is not in that entry": restructure("replace passage", reword("same retainage", "x"), passage="nine"),
        "and does not": restructure("shorten", reword("rounds down", "Long. " * 90)),
        "still exists": restructure("drop path", reword("change order", ""), passage="sitepay/invoices.py"),
        "two parts": restructure("split", reword("Bill the total", "Half."), "Bill the total"),
        "must name": restructure("merge", reword("takes one file", "Both.")),
        "adds no lessons": add("gotchas.md", "Something new."),
    }
    model_server.reply(lessons(*faulty.values()))
    result = tidy(cli, sample, model_server)
    assert result.data == [] and all(cause in result.err for cause in faulty)


def test_towards_the_budget_each_batch_is_told_its_share(sample, cli, model_server):
    long = "".join(f"\n## Rule {n}\n\n{f'Mind matter{n} well. ' * 160}\n" for n in range(20))
    sample.commit({GOTCHAS: sample.read(GOTCHAS) + long})
    model_server.reply(lessons(remove("matter0 ", source="budget")))
    model_server.respond = lessons()
    result = tidy(cli, sample, model_server, "billing", "--to-budget")
    sizes = [re.search(r"always loads ([\d,]+) tokens.* save about", each.text) for each in model_server.requests[:2]]
    first, second = (int(size[1].replace(",", "")) for size in sizes)
    assert first - second > 600
    assert f"{first:,} tokens now and {second:,} if all is approved" in " ".join(
        pending(cli, sample, result)["evidence"]
    )


def test_lessons_that_are_to_load_on_demand_share_one_signpost(sample, cli, model_server):
    seldom = ("rounds down", "change order can")
    model_server.reply(lessons(*(restructure("load on demand", reword(w, ""), source="budget") for w in seldom)))
    proposal = pending(cli, sample, tidy(cli, sample, model_server, "billing", "--to-budget"))
    assert [change["action"] for change in proposal["changes"]] == ["move", "add", "move"]
    assert cli(sample, "approve", proposal["id"], "--only", "3").code == 0
    prompt = cli(sample, "prompt", "billing").data["text"]
    assert "on-demand/gotchas.md" in prompt and "rounds down" not in prompt
    assert "rounds down" in sample.read(GOTCHAS.replace("gotchas", "on-demand/gotchas"))
