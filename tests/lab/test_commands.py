import json

import pytest

from studio.errors import StudioError
from studio.lab.cohort_setup import prepare
from studio.lab.drafted_changes import read_packages
from studio.lab.records import Tier
from studio.lab.sandbox import Sandbox, SandboxFile
from studio.lab.store import LabStore
from tests.support.lab import DONE, FIRST_MESSAGES, LESSON, Cast, Do, direct, needs_bubblewrap
from tests.support.model_server import Fault
from tests.support.tokens import github_token
from tests.support.workspaces import Folder

TIER = ".studio/lab/tiers/tier-1.json"


def change_tier(sample, **fields):
    sample.commit({TIER: json.dumps(json.loads(sample.read(TIER)) | fields)})


def run(cli, sample, server, *more, tier="tier-1", workers=1):
    return cli(sample, "lab", "run", tier, "--workers", workers, *server.options(), *more)


def package_of(folder, cohort):
    workspace = folder.open()
    return read_packages(workspace, LabStore(workspace).ledger(), workspace.snapshot())[cohort]


@needs_bubblewrap
def test_a_cohort_is_run_committed_and_reviewed_and_its_patch_applies_to_the_docs(cli, sample, model_server, tmp_path):
    cast = Cast(model_server, FIRST_MESSAGES)
    done = run(cli, sample, model_server, "--yes", workers=2)
    cohort = done.data["cohort"]
    assert done.data == {"cohort": cohort, "workers": 2, "passed": 2, "stuck_hints": 0, "self_corrections": 2}
    assert sample.git("status", "--porcelain") == ""

    known = [sample.read(f"expert-knowledge/{name}") for name in ("expert-prompt.md", "iteration-3/pitfalls.md")]
    lines = [line for text in known for line in text.splitlines() if len(line) > 40]
    assert lines and not any(line in request.text for line in lines for request in cast.newcomer_requests)
    assert all(line in request.text for line in lines for request in cast.expert_requests)
    assert "Mend the example that people copy" in cast.requests("patches")[0].instructions
    assert "Put what cost the workers most time first" in cast.requests("patterns")[0].instructions

    package = package_of(sample, cohort)
    assert [pattern.runs for pattern in package.cohort.analysis.patterns] == [("worker-1", "worker-2")]
    assert "not a page of the tier's docs" in package.cohort.analysis.left_out[0]
    patch, lesson = (state.draft for state in package.drafts)
    assert lesson.reason == "Two lost time. (Cohort C, tier 1: worker-1, worker-2)"

    docs = Folder(tmp_path / "docs-repository")
    docs.write({"commands.md": sample.read("pigeon/docs/commands.md")})
    shown = cli(sample, "lab", "review", "tier-1-c", "--provider", "none", "--patch", tmp_path / "p", json=False).out
    assert "**Sent before creating** (2 of 2 workers" in shown and f"+{LESSON}" in shown and "- [ ] Approve" in shown
    docs.git("apply", tmp_path / "p")

    assert cli(sample, "approve", patch.proposal).code == 0
    assert docs.read("commands.md") == sample.committed("pigeon/docs/commands.md").decode()
    assert "to a created queue" in docs.read("commands.md") and docs.read("commands.md").endswith("not exist.\n")
    assert LESSON in sample.committed("expert-knowledge/iteration-4/pitfalls.md").decode()
    assert [state.standing for state in package_of(sample, cohort).drafts] == ["approved", "approved"]
    cli(sample, "lab", "review", cohort, "--provider", "none", "--patch", tmp_path / "approved")
    assert (tmp_path / "approved").read_bytes() == (tmp_path / "p").read_bytes()


@needs_bubblewrap
def test_commands_are_shown_and_accepted_before_the_first_run_and_after_a_change(cli, sample, model_server):
    Cast(model_server, [FIRST_MESSAGES[1], FIRST_MESSAGES[2], DONE])
    refused = run(cli, sample, model_server)
    assert refused.code == 1 and "pigeon count orders" in refused.err and not model_server.requests
    assert run(cli, sample, model_server, "--yes").code == 0
    change_tier(sample, assignment="Other words.")
    assert run(cli, sample, model_server).code == 0
    change_tier(sample, service="sleep 600")
    refused = run(cli, sample, model_server)
    assert refused.code == 1 and "sleep 600" in refused.err


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"docs": "../outside"}, "outside the workspace"),
        ({"starter": "ABSOLUTE"}, "outside the workspace"),
        ({"programs": ".git/hooks"}, "git's own folder"),
        ({"docs": "linked"}, "no files for a newcomer"),
        ({"docs": "expert-knowledge/iteration-3"}, "no files for a newcomer"),
        ({"assignment": " "}, "needs an assignment"),
        ({"expert": "nobody"}, "no expert in nobody"),
        pytest.param({"docs": "https://docs.example.invalid"}, "allow the network", marks=needs_bubblewrap),
    ],
)
def test_a_tier_that_cannot_run_is_refused_with_the_cause(cli, sample, model_server, fields, said):
    outside = sample.path.parent / "outside"
    Folder(outside).write({"page.md": "Outside"})
    (sample.path / "linked").symlink_to(outside)
    change_tier(sample, **{key: value.replace("ABSOLUTE", str(outside)) for key, value in fields.items()})
    refused = run(cli, sample, model_server, "--yes")
    assert refused.code == 1 and said in refused.err and not model_server.requests


@needs_bubblewrap
def test_the_whole_workspace_as_docs_still_hides_knowledge_and_ignored_files_and_no_secret_is_committed(
    cli, sample, model_server
):
    sample.commit({".gitignore": ".env\n", ".env": "x", "CLAUDE.md": "House rule for experts"})
    change_tier(sample, docs=".", check="")
    look = "find /lab/docs -type f | grep -e expert-knowledge -e .studio -e '\\.env' -e CLAUDE -e commands.md"
    cast = Cast(model_server, [Do(look), Do(f"echo {github_token()}"), DONE])
    cohort = run(cli, sample, model_server, "--yes").data["cohort"]
    assert package_of(sample, cohort).cohort.runs[0].shell_steps[0].output == "/lab/docs/pigeon/docs/commands.md"
    assert "House rule" in cast.expert_requests[0].text and "House rule" not in cast.newcomer_requests[-1].text
    assert github_token() not in sample.git("log", "-p", "-3")


@needs_bubblewrap
def test_records_outlast_a_refused_commit(cli, sample, model_server):
    Cast(model_server, FIRST_MESSAGES)
    hook = sample.path / ".git/hooks/pre-commit"
    sample.write({".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n"})
    hook.chmod(0o755)
    assert "records are kept as tier-1-c" in run(cli, sample, model_server, "--yes").err
    hook.unlink()
    assert cli(sample, "lab", "review", "tier-1-c", "--provider", "none").data["passed"] == 1
    assert "runs/worker-1.json" in sample.git("show", "--stat=200")
    assert LabStore(sample.open()).ledger().cohort("tier-1-c").committed


@needs_bubblewrap
def test_a_cohort_that_cannot_start_leaves_nothing(cli, sample, model_server):
    model_server.fail(401)
    assert "No worker could start" in run(cli, sample, model_server, "--yes").err
    assert len(LabStore(sample.open()).ledger().tier("tier-1").cohorts) == 2


@needs_bubblewrap
@pytest.mark.parametrize(
    ("start", "order", "passed"),
    [("pigeon recover orders", "store; ack", 1), ("pigeon recover orders", "ack; store", 0), (":", "store; ack", 0)],
)
def test_the_samples_second_check_passes_only_a_consumer_that_loses_nothing(sample, start, order, passed):
    consumer = f"""{start}
store() {{ ./store.sh "$(echo "$line" | cut -f2-)"; }}
ack() {{ pigeon ack orders "$(echo "$line" | cut -f1)"; }}
while line=$(pigeon take orders); do {order}; done
"""
    plan = prepare(sample.open(), "2")
    with Sandbox(plan.backends(network=False)[0]) as sandbox:
        sandbox.put([*plan.setup.files, SandboxFile("work/consume.sh", consumer.encode())])
        result = sandbox.run(plan.setup.tier.check, seconds=60, output_bytes=500)
    assert (result.exit_status == 0) == passed, result.output


@pytest.fixture
def records(tmp_path):
    folder = Folder(tmp_path / "records")
    hint = "interventions: {events: [{type: stuck_hint, hint_level: 3, doc_gap: No port, fact_in_docs: no}]}"
    first = {"worker_id": "worker-1", "result": "PASS", "swe": {"wrong_turns": [{"self_corrected": True}]}}
    folder.write({"a.json": json.dumps(first), "b.yaml": f"worker_id: worker-2\ntier: 2\nresult: FAIL\n{hint}"})
    return folder


def test_imported_records_are_a_cohort_once_and_are_reviewed_without_a_model(cli, repo, records):
    imported = cli(repo, "lab", "import", records.path).data
    assert imported | {"cohort": ""} == {
        "cohort": "",
        "workers": 2,
        "passed": 1,
        "stuck_hints": 1,
        "self_corrections": 1,
    }
    assert cli(repo, "lab", "import", records.path).data == imported
    assert repo.git("rev-list", "--count", "HEAD") == "1"
    assert cli(repo, "lab", "review", imported["cohort"]).data == imported
    shown = cli(repo, "lab", "review", "tier-2-a", json=False).out
    assert "the docs lack what a newcomer needed" in shown and "No port (1 of 2 workers)" in shown


def test_one_bad_record_or_two_tiers_import_nothing(cli, repo, records):
    assert "count from 0" in cli(repo, "lab", "import", records.path, "--iteration=-3").err
    records.write({"c.json": '{"worker_id": "c", "tier": 3}'})
    assert "tier-2 and tier-3" in cli(repo, "lab", "import", records.path).err
    records.write({"c.json": "{"})
    assert "c.json" in cli(repo, "lab", "import", records.path).err
    assert not (repo.path / ".studio").exists()
    assert "does not name one cohort" in cli(repo, "lab", "review", "x").err


def test_a_failed_part_of_the_review_spares_the_rest_and_a_second_review_repeats_nothing(
    cli, sample, records, model_server
):
    cohort = cli(sample, "lab", "import", records.path).data["cohort"]
    model_server.respond = lambda request: Fault(401) if "patches" in request.schema["properties"] else direct(request)
    assert cli(sample, "lab", "review", cohort, *model_server.options()).code == 0
    package = package_of(sample, cohort)
    assert [state.draft.kind for state in package.drafts] == ["knowledge"]
    assert package.cohort.analysis.left_out[0].startswith("Doc patches: ")
    model_server.respond = direct
    cli(sample, "lab", "review", cohort, *model_server.options())
    assert [state.draft.kind for state in package_of(sample, cohort).drafts] == ["knowledge", "docs"]


@needs_bubblewrap
def test_a_real_labs_assignment_runs_with_its_expert(cli, real_repo, model_server):
    lab = real_repo("harper-lab")
    assignment = lab.read("assignments/tier-1-bookmark-manager.md")
    tier = Tier(title="Tier 1: Bookmarks", assignment=assignment, criteria=("It works",), docs="assignments/")
    assert LabStore(lab.open()).save_tier(tier) == "tier-1"
    Cast(model_server, [Do("ls /lab/docs"), DONE])
    cohort = run(cli, lab, model_server, "--yes").data["cohort"]
    assert [state.draft.kind for state in package_of(lab, cohort).drafts] == ["knowledge"]


def test_a_review_or_tier_in_a_newer_format_is_left_untouched(cli, sample):
    newer = {".studio/lab/cohorts/tier-2-d/analysis.json": '{"format": 2}', TIER: '{"format": 2}'}
    head = sample.commit(newer)
    assert "newer Knowledge Studio" in cli(sample, "lab", "review", "tier-2-d").err
    with pytest.raises(StudioError, match="newer Knowledge Studio"):
        LabStore(sample.open()).save_tier(Tier(id="tier-1", title="T", assignment="A", check="true", docs="pigeon"))
    assert sample.git("rev-parse", "HEAD") == head
