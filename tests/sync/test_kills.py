"""A sync that is killed or runs out of space loses nothing, and the next one finishes its work."""

import json
import re
import shutil
import signal
import tempfile

import pytest

from studio.cli import main
from studio.review import Inbox
from studio.sync.settings import TeamSettings
from studio.workspace.records import Verdict
from studio.workspace.stored import now
from tests.support.faults import (
    EXHAUSTIVE,
    fork,
    kill,
    needs_fork,
    random_kills,
    run_with_fault,
    small_disk,
    steps_of,
    wait,
)
from tests.support.team import FIRST, LOG, SECOND, Member, lesson

pytestmark = needs_fork
DECISIVE = re.compile(
    r"os\.rename .*(civil|/index'|verdicts)|'update-ref'|'push'|os\.remove .*(index\.lock|app\.py)|'fetch'"
)


class Scene:
    """A sync that shares, fetches, merges and sends, beside a verdict and staged, unstaged and untracked work."""

    def __init__(self, team):
        team.a.approve(lesson("Alpha lesson."))
        team.a.commit({"src/app.py": None, "src/new.py": "new\n"})
        team.a.sync(send_all=True)
        team.b.approve(lesson("Beta lesson."))
        TeamSettings.update(share_since=now())
        self.waiting = team.b.propose(lesson("Still pending."))
        [change] = self.waiting.changes
        verdict = Verdict(state="approved", amended=change.reworded("Reworded."))
        Inbox(team.b.open()).set_verdicts(self.waiting, {change.id: verdict})
        team.b.write({"staged.txt": "staged\n"})
        team.b.git("add", "staged.txt")
        team.b.write({"staged.txt": "edited\n", "untracked.txt": "new\n"})
        self.server = team.folder / "copy.git"
        team.b.git("remote", "set-url", "origin", self.server)
        for hooks in (team.b.path / ".git/hooks", team.server.path / "hooks"):
            shutil.rmtree(hooks)
        self.team, self.status, self.home = team, team.b.git("status", "--porcelain"), team.folder

    def copy(self):
        member = Member(self.home / "copy")
        for original, target in ((self.team.b.path, member.path), (self.team.server.path, self.server)):
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(original, target, symlinks=True)
        return member, ["sync", "--send-all", "-C", str(member.path)]

    def arrived(self, member):
        """Whether the next start finds all of the team's changes. It fails unless that is so, or it finds none."""
        workspace = member.open()
        inbox = Inbox(workspace)
        [view] = inbox.review(inbox.get(self.waiting.id), warnings=False).changes
        workspace.close()
        assert (view.verdict.state, view.change.after) == ("approved", "Reworded.")
        assert member.git("--no-optional-locks", "status", "--porcelain") == self.status
        arrived = "Alpha lesson." in member.learned()
        member.sync()
        assert member.learned() == [FIRST, SECOND, "Alpha lesson.", "Beta lesson."]
        assert len(json.loads(member.read(LOG))) == 2
        assert (member.read("staged.txt"), member.committed("staged.txt", "")) == ("edited\n", b"staged\n")
        assert member.git("status", "--porcelain") == self.status
        assert member.git("ls-remote", "origin", "main").split()[0] == member.git("rev-parse", "HEAD")
        assert member.git("fsck", "--no-dangling") == Member(self.server).git("fsck", "--no-dangling") == ""
        assert not [lock for lock in (member.path / ".git").rglob("*.lock") if "studio" not in lock.parts[-2:]]
        return arrived

    def steps(self, stride=1):
        numbered = list(enumerate(steps_of(self.copy()[1]), 1))
        return numbered if EXHAUSTIVE else [step for step in numbered if DECISIVE.search(step[1])][::stride]


@pytest.fixture
def scene(team):
    return Scene(team)


@pytest.fixture
def disk(scene, tmp_path, monkeypatch):
    """Holds the workspace and the temporary files. The server has a disk of its own."""
    with small_disk(tmp_path / "small") as small:
        scene.home = small.path
        monkeypatch.setattr(tempfile, "tempdir", str(small.path))
        yield small


def test_a_kill_at_any_step(scene):
    endings = set()
    for number, step in scene.steps():
        print(number, step)
        member, arguments = scene.copy()
        assert run_with_fault(arguments, number, kill) == -signal.SIGKILL
        endings.add(scene.arrived(member))
    assert endings == {True, False}


def test_kills_at_random_moments(scene):
    endings = [scene.arrived(member) for member in random_kills(scene.copy, 200 if EXHAUSTIVE else 3, seed=0)]
    assert set(endings) == {True, False} or not EXHAUSTIVE


def test_the_disk_fills_at_any_step(scene, disk):
    endings = set()
    for number, step in scene.steps(stride=3):
        print(number, step)
        member, arguments = scene.copy()
        code = run_with_fault(arguments, number, disk.fill)
        disk.free()
        endings.add((code, scene.arrived(member)))
    assert {(1, False)} < endings <= {(1, False), (1, True), (0, True)}


@pytest.mark.skipif(not EXHAUSTIVE, reason="STUDIO_EVERY_STEP is not set")
def test_the_disk_fills_inside_a_step(scene, disk):
    endings = []
    while (0, True) not in endings:
        member, arguments = scene.copy()
        disk.leave(pages=len(endings))
        code = wait(fork(lambda: main(arguments)))  # noqa: B023
        disk.free()
        endings.append((code, scene.arrived(member)))
        assert endings[-1] in {(1, False), (1, True), (0, True)}
    assert (1, False) in endings
