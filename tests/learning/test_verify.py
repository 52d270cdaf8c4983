import re

import pytest

from studio.jobs import Cancelled, Control
from studio.learning.verification import Verification
from tests.support.model_replies import verdicts
from tests.support.model_server import Fault

GOTCHAS, CODE = ".claude/agents/billing/gotchas.md", "sitepay/retainage.py"
RATE = {"path": CODE, "line": 5, "quote": "return 10 if percent_complete < 50 else 5"}
HALVES = RATE | {"verdict": "no longer true", "passage": "to the last", "correction": "to half way, then five"}
ROUNDS_DOWN = {"verdict": "True", "path": CODE, "line": 8, "quote": "9|  return cents * rate_for(percent_complete)"}


def verify(cli, sample, model_server, *options):
    return cli(sample, "verify", "--agent", "billing", *model_server.options(), *options)


def many_lessons(sample, count=18):
    lessons = "".join(f"\n## Gotcha: Rule {n}\n\nAlways mind matter{n} first.\n" for n in range(count))
    sample.commit({GOTCHAS: sample.read(GOTCHAS) + lessons})


def test_verdicts_stand_until_the_lesson_or_its_code_changes(sample, cli, model_server):
    also = HALVES | {"passage": "`RETAINAGE_PERCENT`", "correction": "`rate_for`"}
    invented = HALVES | {"passage": "never copy", "correction": "copy", "quote": "RATE = 10"}
    said = {
        "same retainage": [HALVES, also, invented],
        "rounds down": ROUNDS_DOWN,
        "Say why": {"verdict": "general advice"},
    }
    model_server.respond = verdicts(said)
    first = verify(cli, sample, model_server)
    counts = {key: first.data[key] for key in ("total", "examined", "true", "stale", "unsure", "general")}
    assert counts == {"total": 7, "examined": 7, "true": 1, "stale": 1, "unsure": 4, "general": 1}
    assert "Expect about 2 calls" in first.err and "7 of 7 examined, in 1 call and" in first.err
    assert [each["citation"]["line"] for each in first.data["verdicts"] if each["citation"]] == [9, 5]
    assert verify(cli, sample, model_server).data["unchanged"] == 7 and len(model_server.requests) == 1

    before = sample.read(GOTCHAS).replace("RETAINAGE_PERCENT", "rate_for")
    assert cli(sample, "approve", *first.data["proposals"]).code == 0
    assert sample.read(GOTCHAS) == before.replace("to the last", "to half way, then five")
    model_server.respond = verdicts({})
    assert verify(cli, sample, model_server).data["examined"] == 1
    sample.write({CODE: sample.read(CODE) + "# Changed.\n"})
    assert verify(cli, sample, model_server).data["examined"] == 3
    assert verify(cli, sample, model_server, "--again").data["examined"] == 7


def test_an_invented_citation_is_not_believed(sample, cli, model_server):
    sample.write({".gitignore": "local.py\n", "local.py": "rate = 'five percent'\n"})
    faults = {
        "same retainage": {"quote": "return 7 if percent_complete < 50 else 5"},
        "rounds down": {"line": 1},
        "change order can": {"path": "sitepay/rates.py"},
        "Say why": {"path": "local.py", "line": 1, "quote": "rate = 'five percent'"},
        "Bill the total": {"path": GOTCHAS, "line": 1, "quote": "# Gotchas"},
        "only one file": {"quote": "if"},
        "takes one file": {"quote": "", "verdict": "true"},
    }
    model_server.respond = verdicts({words: HALVES | {"remove": True} | fault for words, fault in faults.items()})
    found = verify(cli, sample, model_server).data
    assert (found["unsure"], found["proposals"]) == (7, [])
    assert all(each["citation"] is None and "The model said" in each["reason"] for each in found["verdicts"])


def test_excerpts_are_around_the_cited_names(sample, cli, model_server):
    filler = "".join(f"filler_{n} = {n}\n" for n in range(400))
    code = f"from far import late_fee\n{filler}def late_fee(days):\n    return 3 * days\n{filler}"
    lesson = "\n## Gotcha: Fees\n**Related files**: `fees.py`, `sitepay/`\n\n"
    lesson += "`late_fee` is two a day, unlike `early_bonus`.\n"
    sample.commit({"fees.py": code, GOTCHAS: sample.read(GOTCHAS) + lesson})
    model_server.respond = verdicts({})
    verify(cli, sample, model_server)
    (sent,) = model_server.requests[0].messages
    assert "402| def late_fee(days):\n403|     return 3 * days" in sent and "filler_100 " not in sent
    assert re.search("nowhere in the repository ===\n.*early_bonus", sent)
    assert re.search("folders hold ===\nsitepay/: .*retainage.py", sent)


def test_a_cap_a_failure_and_cancel_keep_the_finished_batches(sample, cli, model_server):
    many_lessons(sample, 38)
    model_server.respond = verdicts({"same retainage": HALVES})
    expected = cli(sample, "verify", "--agent", "billing", "--estimate").data
    assert (expected["lessons"], expected["calls"], expected["most_calls"]) == (45, 10, 20)
    assert "would pass the cap of 100" in verify(cli, sample, model_server, "--max-tokens", "100").err
    assert model_server.requests == []

    capped = verify(cli, sample, model_server, "--max-tokens", "4,200")
    assert (capped.code, capped.data["examined"], len(capped.data["proposals"])) == (0, 10, 1)
    assert capped.data["tokens"] <= 4200 and "cap of 4,200" in capped.data["stopped"]

    model_server.reply(verdicts({}), Fault(401))
    failed = verify(cli, sample, model_server)
    assert (failed.code, failed.data["examined"], failed.data["unchanged"]) == (1, 10, 10)

    workspace = sample.open()
    snapshot = workspace.snapshot()
    control = Control(lambda progress: progress.done and control.cancel())
    cancelled = Verification(workspace, snapshot, snapshot.agent("billing")).run(model_server.model(), control)
    assert cancelled.account.in_words.startswith("10 of 45 examined and 20 earlier, in 1 call")
    with pytest.raises(Cancelled):
        Verification(workspace, snapshot, snapshot.agent("billing")).run(model_server.model(), control)
    assert verify(cli, sample, model_server).data["examined"] == 15


def test_ctrl_c_files_the_corrections_so_far(sample, cli, model_server, monkeypatch):
    def interrupt(line):
        if line.endswith("examined"):
            raise KeyboardInterrupt

    many_lessons(sample)
    monkeypatch.setattr("studio.cli.long_jobs.tell", interrupt)
    model_server.respond = verdicts({"same retainage": HALVES})
    result = verify(cli, sample, model_server)
    assert (result.code, result.data["examined"], len(result.data["proposals"])) == (130, 10, 1)


def test_a_lesson_that_the_model_passes_over_is_not_counted(sample, cli, model_server):
    model_server.reply({"verdicts": [{"lesson": 1, "verdict": "unsure"}, {"lesson": 80}, "what"]}, {"verdicts": []})
    result = verify(cli, sample, model_server)
    assert (result.data["examined"], result.err.count("passed over it")) == (1, 6)


def test_an_experts_correction_lands_in_its_draft(sample, cli, model_server):
    model_server.respond = verdicts({"No route": HALVES | {"passage": "No route", "correction": "No handler"}})
    found = cli(sample, "verify", "--agent", "expert-knowledge", *model_server.options()).data
    assert found["examined"] == found["total"] and cli(sample, "approve", *found["proposals"]).code == 0
    assert "No route" in sample.read("expert-knowledge/iteration-3/pitfalls.md")
    assert "No handler" in sample.read("expert-knowledge/iteration-4/pitfalls.md")
