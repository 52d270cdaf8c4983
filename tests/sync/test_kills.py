"""By default, the steps that change the branch, the index or a file. With STUDIO_EVERY_STEP=1, all of them."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from studio.review import Inbox
from studio.workspace.records import Verdict
from tests.support.team import FIRST, LOG, SECOND, Member, lesson

DECISIVE = re.compile(r"os\.rename .*curator-b|os\.link|'update-ref'|'push'|os\.remove .*(journal|index\.lock|app\.py)")


def test_a_kill_at_any_step_loses_nothing(team, tmp_path_factory):
    team.a.approve(lesson("Alpha lesson."))
    team.a.commit({"src/app.py": None, "src/new.py": "new\n"})
    team.a.sync(send_all=True)
    team.b.approve(lesson("Beta lesson."))
    waiting = team.b.propose(lesson("Still pending."))
    Inbox(team.b.open()).set_verdicts(waiting, {waiting.changes[0].id: Verdict(state="approved")})
    team.b.write({"staged.txt": "staged\n"})
    team.b.git("add", "staged.txt")
    team.b.write({"staged.txt": "edited\n", "untracked.txt": "new\n"})
    team.b.git("remote", "set-url", "origin", "../team.git")
    shutil.rmtree(team.a.path)
    status, head = team.b.git("status", "--porcelain"), team.b.git("rev-parse", "HEAD")

    command = [sys.executable, Path(__file__).with_name("dying.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver:

        def killed_at(step):
            copy = shutil.copytree(team.folder, tmp_path_factory.mktemp("kill") / "team", symlinks=True)
            print(step, copy / "curator-b", file=driver.stdin, flush=True)
            *steps, code = json.loads(driver.stdout.readline())
            assert code == (-signal.SIGKILL if step else 0), steps[-1]
            return Member(copy / "curator-b"), steps

        steps = killed_at(0)[1]
        chosen = [n for n, step in enumerate(steps, 1) if os.environ.get("STUDIO_EVERY_STEP") or DECISIVE.search(step)]
        endings = set()
        for step in chosen:
            member, begun = killed_at(step)
            pending = Inbox(member.open()).pending()
            assert list(pending.verdicts[waiting.id]) == [waiting.changes[0].id], begun[-1]
            assert member.git("status", "--porcelain") == status, begun[-1]
            assert not list((member.path / ".git").glob("*.lock")), begun[-1]
            endings.add(member.git("rev-parse", "HEAD") == head)
            member.sync()
            assert member.learned() == [FIRST, SECOND, "Alpha lesson.", "Beta lesson."]
            assert len(json.loads(member.read(LOG))) == 2 and member.read("staged.txt") == "edited\n"
            assert member.git("ls-remote", "origin", "main").split()[0] == member.git("rev-parse", "HEAD")
            member.git("fsck", "--full")
    print(f"Killed at {len(chosen)} of {len(steps)} steps.")
    assert endings == {True, False}
