from datetime import UTC, datetime, timedelta

import pytest

from studio.lab.grid import grid_of
from studio.lab.ledger import as_file, cohort_path, note_path, read_ledger, run_path, tier_path
from studio.lab.records import CohortHeader, LabNote
from studio.lab.runs import Run
from tests.support.tokens import random_text


def day(number):
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number)


def cohort(number, iteration, runs, tier="t"):
    name = f"{tier}-{number}"
    header = CohortHeader(tier=tier, letter="A", iteration=iteration, started_at=day(number), source="run")
    records = {run_path(name, at): as_file(Run(worker_id=f"w{at}", **run)) for at, run in enumerate(runs, 1)}
    return {cohort_path(name): as_file(header)} | records


def history(iterations, workers=3):
    cohorts = [cohort(number, iteration, [{"result": "PASS"}] * workers) for number, iteration in enumerate(iterations)]
    return {path: data for files in cohorts for path, data in files.items()}


def note(number, **fields):
    written = LabNote(at=day(number), tier="t", **fields)
    return {note_path(written): as_file(written)}


def test_figures_count_workers_and_follow_a_persons_verdict():
    hints = [{"hint_level": 1, "doc_gap": "No port."}, {"hint_level": 2, "doc_gap": "no  port"}]
    files = cohort(
        0,
        0,
        [
            {"result": "PASS", "swe": {"wrong_turns": [{"what": "a", "self_corrected": True}, {"what": "b"}]}},
            {"result": "PASS", "interventions": hints},
            {"result": "FAIL", "interventions": hints[:1]},
            {"stopped_because": "Cancelled."},
        ],
    )
    figures = read_ledger(files).cohort("t-0").figures
    assert (figures.passed_text, figures.workers, figures.at_goal) == ("2 of 3 passed", 4, 1)
    assert (figures.hints_by_level, figures.self_corrections) == ((2, 1, 0), 1)
    assert [(gap.text, figures.share(len(gap.workers))) for gap in figures.doc_gaps] == [("No port.", "2 of 4 workers")]

    overruled = read_ledger(files | note(1, kind="verdict", cohort="t-0", worker="w1", value="FAIL"))
    assert (overruled.tier("t").results[0].passed_text, overruled.tier("t").results[0].at_goal) == ("1 of 3 passed", 0)
    assert [run.worker_id for run in overruled.cohort("t-0").awaiting_review] == ["w2", "w3", "w4"]


@pytest.mark.parametrize(
    ("hints", "said"),
    [
        ([], "No worker needed a hint."),
        ([{"hint_level": 1}], "Hints reached level 1. The records do not say whether"),
        (
            [{"hint_level": 1, "fact_in_docs": False}],
            "The expert says that the docs lack what a newcomer needed, in 1 ",
        ),
        ([{"hint_level": level, "topic": "a", "fact_in_docs": True} for level in (1, 2, 3)], "signpost, in 1 case."),
    ],
)
def test_only_the_experts_answer_says_whether_a_fact_is_in_the_docs(hints, said):
    assert said in read_ledger(cohort(0, 0, [{"interventions": hints}])).cohort("t-0").figures.reading


def test_a_graduated_tier_gets_spot_checks_until_that_is_undone_whatever_else_is_decided():
    files = history([0] * 201) | note(0.5, kind="decision", value="graduate", cohort="t-0", id="g")
    files |= note(0.6, kind="decision", value="new_experiment", cohort="t-1")
    record = read_ledger(files).tier("t")
    assert record.graduated and record.phase.title == "Spot checks" and len(record.cohorts[0].picked) == 3
    assert sum(len(found.picked) for found in record.cohorts[1:]) / 600 == pytest.approx(0.1, abs=0.04)
    undone = read_ledger(files | note(199.5, kind="decision", value="ungraduate", cohort="t-0", replaces="g")).tier("t")
    assert (undone.graduated, undone.cohorts[0].decision, len(undone.cohorts[-1].picked)) == (False, None, 3)


def test_the_grid_keeps_a_variant_apart_and_counts_agreement_by_iteration():
    timed = {"result": "PASS", "started_at": "2026-01-01T10:00Z"}
    runs = [timed | {"completed_at": f"2026-01-01T10:{minute}Z"} for minute in (10, 20)]
    files = cohort(0, 0, [*runs, {"result": "FAIL", "assignment_variant": "Terse"}]) | cohort(1, 2, runs)
    files |= note(3, kind="verdict", cohort="t-0", worker="w1", value="FAIL")
    files |= note(4, kind="verdict", cohort="t-0", worker="w3", value="FAIL")
    grid = grid_of(read_ledger(files))
    own, variant = grid.rows
    assert own.cells[0].brief == ["1 of 2 passed", "1 of 2 met the goal", "0 hints", "15 min each"]
    assert (grid.iterations, variant.group, variant.cells[0].passed_text) == ((0, 2), "Terse", "0 of 1 passed")
    assert [(number, each.agreed, each.checked) for number, each in grid.agreement[""].items()] == [(0, 1, 2)]
    assert "failed 1 that the expert had passed" in grid.overall.agreement


@pytest.mark.parametrize(
    ("iterations", "phase"),
    [
        ([], "cold_start"),
        ([20, 21, 22, 22, 22], "cold_start"),
        (range(4), "calibrating"),
        (range(7), "calibrating"),
        (range(8), "reliable"),
    ],
)
def test_a_tier_counts_its_own_iterations(iterations, phase):
    files = history(iterations) | {tier_path("t"): b'{"format": 1, "title": "T"}'}
    assert read_ledger(files).tier("t").phase.name == phase


def test_the_share_of_runs_picked_falls_with_the_phase():
    picked = [len(found.picked) for found in read_ledger(history([0, 1, 2, *[3] * 100, 4, 5, 6, *[7] * 100])).cohorts]
    assert picked[:3] == [3, 3, 3]
    assert sum(picked[3:103]) / 300 == pytest.approx(0.5, abs=0.05)
    assert sum(picked[-100:]) / 300 == pytest.approx(0.2, abs=0.05)


def test_an_autonomous_tier_is_audited_and_a_new_one_is_reviewed_in_full_even_so():
    declared = history(range(7)) | note(-1, kind="phase", value="autonomous")
    record = read_ledger(declared).tier("t")
    assert record.phase.name == "autonomous"
    assert [len(found.picked) for found in record.cohorts] == [3, 0, 0, 0, 0, 3, 0]
    assert read_ledger(declared | note(9, kind="phase")).tier("t").phase.name == "calibrating"


def test_a_broken_or_newer_file_is_named_and_hides_nothing():
    found = read_ledger(history([0]) | {tier_path("a"): b"{", tier_path("b"): b'{"format": 2, "title": "B"}'})
    assert len(found.cohort("t-0").runs) == 3
    assert "a.json cannot be read" in found.problems[0] and "newer" in found.problems[1]


def test_a_record_loses_the_secrets_that_json_would_disguise():
    secret = random_text(32)
    run = Run(worker_id="w", stopped_because=f"Sent:\nBearer {secret}", assignment=f"token:\t{secret}", api_key=secret)
    assert secret not in as_file(run).decode() and b'"api_key": "[redacted' in as_file(run)
