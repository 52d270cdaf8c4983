"""Kills, a full disk and rival writers. Afterwards there is all of a change or none, and nothing else is lost."""

import itertools
import json
import os
import shutil
import signal
import time
from contextlib import suppress

import psutil
import pytest

from studio.cli import main
from studio.workspace.records import Verdict
from tests.support.faults import (
    EXHAUSTIVE,
    NEVER_REACHED,
    fork,
    kill,
    needs_fork,
    random_kills,
    refuse_new_files,
    run_with_fault,
    small_disk,
    steps_of,
    wait,
)
from tests.support.knowledge import CIVIL, GOTCHAS, LOG, SPECIALISTS, add, fill, gotcha, inbox_of, propose, state_of
from tests.support.workspaces import Folder

pytestmark = needs_fork
UNRELATED = SPECIALISTS[GOTCHAS].replace("Mind the cents", "Half-written")


class Scene:
    """An approved proposal on three layouts, beside staged and unstaged work."""

    def __init__(self, repo, *options):
        fill(repo)
        updates = (
            add(CIVIL, "Lesson", "learned"),
            add(GOTCHAS, gotcha("Lesson")),
            add("expert/current/memory.md", "Lesson"),
        )
        self.proposal = propose(repo, *updates)
        inbox = inbox_of(repo)
        proposal = inbox.get(self.proposal)
        inbox.set_verdicts(proposal, {change.id: Verdict(state="approved") for change in proposal.changes})
        repo.write({"staged.py": "x = 1\n"})
        repo.git("add", "staged.py")
        repo.write({GOTCHAS: UNRELATED})
        inbox.approve(propose(repo, add("AGENTS.md", "Loads every module once")), stage=True)
        shutil.rmtree(repo.path / ".git/hooks")
        self.original, self.options, self.before = repo, options, state_of(repo)
        self.home = repo.path.parent

    def copy(self):
        target = self.home / "copy"
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(self.original.path, target, symlinks=True)
        return Folder(target), ["approve", self.proposal, *self.options, "-C", str(target)]

    def landed(self, repo):
        """Whether the next start finds all of it. It fails unless that is so, or it finds none."""
        pending = inbox_of(repo).pending()
        assert not (repo.path / ".git/index.lock").exists()
        assert repo.git("fsck", "--no-dangling") == ""
        if self.proposal in pending.verdicts:
            assert state_of(repo) == self.before
            assert [verdict.state for verdict in pending.verdicts[self.proposal].values()] == ["approved"] * 3
            if EXHAUSTIVE:
                inbox_of(repo).approve(self.proposal, stage=bool(self.options))
                assert self.landed(repo)
            return False
        for path in (CIVIL, LOG, GOTCHAS, "expert/iteration-2/memory.md"):
            versions = [repo.read(path), repo.committed(path, "").decode()]
            versions += [] if self.options else [repo.committed(path).decode()]
            assert all("Lesson" in text for text in versions)
        assert repo.git("diff", "--name-only") == GOTCHAS
        assert repo.git("ls-files", "--others") == ""
        assert "Half-written" in repo.read(GOTCHAS)
        assert "staged.py" in repo.git("diff", "--cached", "--name-only")
        return True


@pytest.mark.parametrize(("fault", "options"), [(kill, []), (kill, ["--stage"]), (refuse_new_files, [])])
def test_a_fault_at_every_step_of_a_write(repo, fault, options):
    scene, outcomes = Scene(repo, *options), []
    for step in itertools.count(1):
        copy, arguments = scene.copy()
        code = run_with_fault(arguments, step, fault)
        outcomes.append(scene.landed(copy))
        assert code in (NEVER_REACHED, -signal.SIGKILL, 0, 1)
        assert code not in (0, 1) or outcomes[-1] == (code == 0)
        if code == NEVER_REACHED:
            break
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {False, True}


def test_a_kill_inside_a_hook_is_taken_back(repo):
    scene = Scene(repo)
    copy, arguments = scene.copy()
    copy.write({".git/hooks/pre-commit": "#!/bin/sh\nkill -KILL 0\n"})
    (copy.path / ".git/hooks/pre-commit").chmod(0o755)
    assert wait(fork(lambda: main(arguments))) == -signal.SIGKILL
    (copy.path / ".git/hooks/pre-commit").unlink()  # Approving again from this process, it would kill the test run.
    assert "Lesson" in copy.read(CIVIL)
    assert not scene.landed(copy)


@pytest.mark.parametrize("seed", range(2))
def test_kills_at_two_hundred_random_moments(repo, seed):
    scene = Scene(repo)
    outcomes = [scene.landed(copy) for copy in random_kills(scene.copy, 100, seed)]
    assert False in outcomes


@pytest.mark.parametrize("options", [[], ["--stage"]][: 1 + EXHAUSTIVE])
def test_a_file_system_that_really_fills_at_a_step_or_inside_one(repo, tmp_path, options):
    scene, outcomes = Scene(repo, *options), set()
    with small_disk(tmp_path / "small") as disk:
        scene.home = disk.path

        def note(code, copy):
            disk.free()
            outcomes.add((code, scene.landed(copy)))

        for step in range(len(steps_of(scene.copy()[1])), 0, -1 if EXHAUSTIVE else -12):
            copy, arguments = scene.copy()
            note(run_with_fault(arguments, step, disk.fill), copy)
        for pages in range(0, 48, 1 if EXHAUSTIVE else 3):
            copy, arguments = scene.copy()
            disk.leave(pages)
            note(wait(fork(lambda: main(arguments))), copy)  # noqa: B023
    assert outcomes == {(0, True), (1, False)}


def at_once(works):
    """The exit codes of processes that all wait for one signal to start."""
    gate, opener = os.pipe()
    children = [fork(lambda work=work: os.read(gate, 1) and work()) for work in works]
    os.write(opener, bytes([1]) * len(children))
    codes = sorted(map(wait, children))
    os.close(gate)
    os.close(opener)
    return codes


@pytest.mark.parametrize("distinct", [1, 4, 8])
def test_eight_writers_at_once_land_each_change_once(repo, distinct):
    fill(repo).write({"staged.py": "x = 1\n", CIVIL: repo.read(CIVIL).replace("Pipes", "Drains")})
    repo.git("add", "staged.py")
    status = repo.git("status", "--porcelain")
    ids = [propose(repo, add(CIVIL, f"Lesson {n}", "learned")) for n in range(distinct)]
    codes = at_once(lambda n=n: main(["approve", ids[n % distinct], "-C", str(repo.path)]) for n in range(8))
    assert codes == [0] * distinct + [1] * (8 - distinct)
    assert sorted(json.loads(repo.committed(CIVIL))["learned"][2:]) == [f"Lesson {n}" for n in range(distinct)]
    assert len(json.loads(repo.committed(LOG))) == distinct
    assert repo.read(CIVIL) == repo.committed(CIVIL).decode().replace("Pipes", "Drains")
    assert (repo.git("status", "--porcelain"), repo.git("fsck", "--no-dangling")) == (status, "")


def test_eight_reviewers_of_one_proposal_keep_each_others_verdicts(repo):
    proposal = inbox_of(fill(repo)).get(propose(repo, *(add(CIVIL, f"Lesson {n}", "learned") for n in range(8))))

    def review(change):
        inbox = inbox_of(repo)
        inbox.set_verdicts(proposal, {change.id: Verdict(state="approved")})
        if change.number % 2:
            inbox.approve(proposal.id, [change.number])
        return 0

    assert at_once(lambda change=change: review(change) for change in proposal.changes) == [0] * 8
    assert sorted(json.loads(repo.committed(CIVIL))["learned"][2:]) == [f"Lesson {n}" for n in (0, 2, 4, 6)]
    assert set(inbox_of(repo).pending().verdicts[proposal.id]) == {change.id for change in proposal.changes[1::2]}


def test_a_git_that_outlives_the_studio_cannot_commit_behind_the_next_start(repo):
    scene = Scene(repo)
    folder, arguments = scene.copy()
    private = folder.path / ".git"
    # It kills the studio while git holds the branch's lock, and then keeps git waiting.
    hook = private / "hooks/reference-transaction"
    hook.parent.mkdir()
    hook.write_text(
        f'#!/bin/sh\nrm "$0"; echo $PPID > "{private}/git-id"; kill -9 $(cat "{private}/studio-id"); sleep 1\n',
        "utf-8",
        newline="\n",
    )
    hook.chmod(0o755)

    def approve():
        (private / "studio-id").write_text(str(os.getpid()), "utf-8")
        return main(arguments)

    assert wait(fork(approve)) == -signal.SIGKILL
    inbox_of(folder).pending()
    with suppress(psutil.NoSuchProcess):
        git = psutil.Process(int((private / "git-id").read_text("utf-8")))
        while git.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.02)
    assert not scene.landed(folder)
