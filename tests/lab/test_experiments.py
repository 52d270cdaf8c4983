from studio.lab.ledger import tier_path
from tests.lab.test_commands import package_of, run
from tests.support.lab import DONE, FIRST_MESSAGES, Cast, Do, needs_bubblewrap
from tests.support.workspaces import Folder

pytestmark = needs_bubblewrap


def test_every_second_worker_gets_the_variant_and_each_side_has_its_figures(cli, sample, model_server, tmp_path):
    cast, variant = Cast(model_server, FIRST_MESSAGES), tmp_path / "terse.md"
    variant.write_text("Queue things, tersely.\n\n## Pass criteria\n\n- SECRET\n", "utf-8", newline="\n")
    assert "two workers or more" in run(cli, sample, model_server, "--yes", "--variant", variant).err
    done = run(cli, sample, model_server, "--variant", variant, workers=3).data
    assert [(side["variant"], side["passed"]) for side in done["variants"]] == [("", 2), ("terse", 1)]
    package = package_of(sample, done["cohort"])
    own, asked = package.tier.tier.assignment, [request.text for request in cast.newcomer_requests]
    assert [sum(text in each for each in asked) for text in (own, "tersely", "SECRET")] == [8, 4, 0]
    assert package.tier.results[3].workers == 2 and "terse: 1 of 1 passed" in cast.requests("patterns")[0].text


def test_a_patch_is_tried_in_a_rerun_and_once_approved_goes_on_a_branch(cli, sample, model_server, tmp_path):
    page = sample.read("pigeon/docs/commands.md")
    Cast(model_server, FIRST_MESSAGES)
    first = run(cli, sample, model_server, "--yes").data["cohort"]
    Cast(model_server, [Do("grep -c 'to a created queue' /lab/docs/commands.md"), *FIRST_MESSAGES[1:], DONE])
    assert "no patch to other.md" in run(cli, sample, model_server, "--with-patches", first, "--page", "other.md").err
    rerun = package_of(sample, run(cli, sample, model_server, "--with-patches", first).data["cohort"])
    assert rerun.cohort.runs[0].shell_steps[0].output == "1" and sample.read("pigeon/docs/commands.md") == page
    assert [(name, side.self_corrections) for name, side in rerun.reruns] == [
        ("Cohort C, iteration 3, before the patches", 1),
        ("Cohort D, iteration 3, with commands.md patched", 0),
    ]
    assert rerun.tier.results[3].workers == 1

    docs = Folder(tmp_path / "docs")
    docs.write({"site/commands.md": ""})
    docs.git("init")
    (docs.path / "site/commands.md").write_bytes(f"Moved on.\n\n{page}".replace("\n", "\r\n").encode())
    head = docs.commit()
    docs.write({"site/commands.md": "Half written"})
    assert "no approved doc patches" in cli(sample, "lab", "branch", first, docs.path).err
    cli(sample, "approve", package_of(sample, first).drafts[0].draft.proposal)
    tier = package_of(sample, first).tier.tier
    sample.commit({tier_path(tier.id): tier.model_copy(update={"docs": f"./{tier.docs}/"}).dump().decode()})
    assert f"such as {docs.path / 'site'}" in cli(sample, "lab", "branch", first, docs.path).err
    assert "cannot be the name" in cli(sample, "lab", "branch", first, docs.path / "site", "--name", "a b").err
    made = cli(sample, "lab", "branch", first, docs.path / "site").data
    assert "already a branch" in cli(sample, "lab", "branch", first, docs.path / "site").err
    assert (docs.git("rev-parse", "HEAD"), docs.read("site/commands.md")) == (head, "Half written")
    docs.git("checkout", "-qf", made["branch"])
    patched = "Moved on.\n\n" + sample.read("pigeon/docs/commands.md")
    assert docs.committed("site/commands.md") == patched.replace("\n", "\r\n").encode()
    assert docs.git("rev-parse", "HEAD^") == head and "The error names no cause." in docs.git("log", "-1")

    docs.commit({"site/commands.md": page.replace("adds a message", "appends a message")})
    assert "has changed there" in cli(sample, "lab", "branch", first, docs.path / "site", "--name", "other").err
