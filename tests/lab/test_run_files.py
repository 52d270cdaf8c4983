import json
from datetime import UTC, datetime

import pytest

from studio.errors import StudioError
from studio.lab.cohort_figures import count_runs
from studio.lab.run_file_reader import parse_runs, read_runs
from studio.lab.run_timeline import timeline
from studio.text.times import seconds_in

YAML = """\
worker_id: 010
tier: 2
expert_iteration: iteration-3
started_at: 2026-03-02T09:00:00Z
result: Passed.
runner: in-house
swe:
  wrong_turns:
    - what: Guessed the café's port
      self_corrected: yes
      self_correction_time: 1:30
      doc_that_helped: null
expert_observations:
  - {timestamp: "09:01:00", observed: Read the index}
interventions:
  events:
    - {type: Stuck Hint, timestamp: "2026-03-02T09:05:00Z", hint_level: "2", doc_gap: true}
    - {verdict: not passed, issues: No tests, doc_gap: false}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_yaml_is_read_as_it_was_meant_however_it_was_saved(encoding):
    [run] = parse_runs(YAML.replace("\n", "\r\n").encode(encoding), "w.YML")
    assert (run.worker_id, run.tier, run.expert_iteration, run.result) == ("010", "2", 3, "PASS")
    assert (run.self_corrections[0].what, run.self_corrections[0].doc_that_helped) == ("Guessed the café's port", "")
    assert (run.reviews[0].verdict, run.reviews[0].issues, run.runner) == ("NOT_PASSED", ("No tests",), "in-house")
    figures = count_runs([run], {"010": True})
    assert (figures.hints_by_level, figures.median_correction_seconds, len(figures.doc_gaps)) == ((0, 1, 0), 90, 1)
    assert [event.clock for event in timeline(run)] == ["1:00", "5:00", "", ""]


def test_only_the_worker_id_is_needed_and_no_result_is_not_a_fail():
    [run] = parse_runs(b'{"workerId": 7, "swe": null, "result": ""}', "w.json")
    assert (run.worker_id, run.passed, run.hints) == ("7", None, [])


@pytest.mark.parametrize("written", ["2026-03-14", "14 March 2026", "March 14th, 2026", "03/14/2026", "14.03.2026"])
def test_dates_are_read_in_common_spellings(written):
    [run] = parse_runs(json.dumps({"worker_id": "a", "started_at": written}).encode(), "w.json")
    assert run.started_at == datetime(2026, 3, 14, tzinfo=UTC)


@pytest.mark.parametrize("written", ["14 March 2026 9:20 AM", "2026/03/14 09:20", "1773480000", "09:20:00", "1200s"])
def test_the_time_of_an_event_is_read_in_those_spellings_too(written):
    record = {"worker_id": "a", "started_at": "2026-03-14T09:00Z", "expert_observations": {"timestamp": written}}
    record["expert_observations"]["observed"] = "It read the docs."
    [run] = parse_runs(json.dumps(record).encode(), "w.json")
    assert [event.clock for event in timeline(run)] == ["20:00"]


@pytest.mark.parametrize(
    ("start", "end", "written", "clocks"),
    [
        ("10:00", "10:48", ["10:05", "10:48"], ["5:00", "48:00"]),
        ("10:00:30", None, ["10:00", "11:05"], ["0:00", "65:00"]),
        ("23:50", "", ["23:55", "00:05"], ["5:00", "15:00"]),
        ("13:00", None, ["1:05 PM"], ["5:00"]),
        (None, None, ["10:05", "10:19"], ["0:00", "14:00"]),
        ("09:00", "09:12", ["1:30", "10:05"], ["1:30", "10:05"]),
        (None, None, ["0:45", "2:10"], ["0:45", "2:10"]),
    ],
)
def test_times_of_day_are_clock_times_unless_they_fit_only_as_lengths(start, end, written, clocks):
    record = {"worker_id": "a", "expert_observations": [{"timestamp": time, "observed": "Seen"} for time in written]}
    record |= {key: f"2026-03-14T{time}Z" for key, time in (("started_at", start), ("completed_at", end)) if time}
    [run] = parse_runs(json.dumps(record).encode(), "w.json")
    assert [event.clock for event in timeline(run)] == clocks


def test_structured_issues_read_as_sentences_and_prose_stays_as_it_is():
    issues = [{"category": "lost_message", "description": "No ack; it repeats", "severity": "high"}, "Note: slow"]
    [run] = parse_runs(json.dumps({"worker_id": "a", "interventions": [{"issues": issues}]}).encode(), "w.json")
    assert timeline(run)[0].text == "No ack; it repeats. Category: lost message. Severity: high.\nNote: slow"


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        ("45", 45),
        ("~2 minutes", 120),
        ("1m30s", 90),
        ("at once", None),
        ("1 hr 5 min", 3900),
        ("1,200 seconds", 1200),
        ("1,5 s", 1.5),
        ("500ms", 0.5),
        ("3 tries", None),
    ],
)
def test_durations(written, seconds):
    assert seconds_in(written) == seconds


ALIASES = "worker_id: a\nk0: &k0 [x]\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 9}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("w.json", '{"tier": 1}', "w.json: worker_id is missing"),
        ("w.json", '{"worker_id": "a",', "cannot be read.*line 1"),
        ("w.json", '{"worker_id": "a", "worker_id": "b"}', "twice|repeat"),
        ("w.json", '{"worker_id": "a", "format": 2}', "newer"),
        ("w.json", "[" * 100_000, "64"),
        ("w.yaml", "worker_id: a\nresult: maybe", "“maybe” is neither"),
        ("w.yaml", f"worker_id: a\nstarted_at: 1 Jan {'9' * 30} 10:00", "is not a date"),
        ("w.yaml", "worker_id: a\nstarted_at: 03/02/2026", "day or the month"),
        ("w.yaml", "worker_id: a\ninterventions: [{hint_level: 4}]", "events.1.hint_level"),
        ("w.yaml", "worker_id: a\n  b: [", "not valid YAML.*line 2"),
        ("w.yaml", "```yaml\nworker_id: a\n```", "code fence"),
        ("w.yaml", "tier: 1\nworker_id:\xa0a\nresult: PASS", "line 2 has a no-break space"),
        ("w.yaml", "", "is empty"),
        ("w.yaml", ALIASES, "expands past"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_record_is_refused_with_its_cause(name, text, said):
    with pytest.raises(StudioError, match=said):
        parse_runs(text.encode(), name)


def test_a_folder_of_worker_folders_is_a_cohort_and_a_repeated_worker_is_refused(tmp_path):
    for name in ("w10", "w9"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "run.yaml").write_text(f"worker_id: {name}", "utf-8")
    assert [run.worker_id for run in read_runs(tmp_path)] == ["w9", "w10"]
    (tmp_path / "w9" / "run.json").write_text('{"worker_id": "w9"}', "utf-8")
    with pytest.raises(StudioError, match="both hold the worker “w9”"):
        read_runs(tmp_path)
    with pytest.raises(StudioError, match="cannot be read"):
        read_runs(tmp_path / "absent")
