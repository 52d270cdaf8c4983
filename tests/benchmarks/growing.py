"""Workspaces of any size, each with one thing that grows: its proposals, its rewordings or its commits."""

import json
import random
import subprocess
from contextlib import closing
from datetime import UTC, datetime
from itertools import accumulate

from studio.knowledge.change import add_entry
from studio.review.store import Store
from studio.workspace import Workspace
from studio.workspace.records import Proposal
from tests.support.workspaces import Folder

LESSONS, LOG = "id/disciplines/civil.json", "id/learning_log.json"
_FIRST_MOMENT = 1_735_689_600


def sentences(count):
    """As in real writing, a few words are in most of them and most words are rare."""
    chance = random.Random(1)
    words = ["".join(chance.choices("bdfgklmnprstaeiou", k=6)) for _ in range(5000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    return [" ".join(chance.choices(words, cum_weights=weights, k=14)) for _ in range(count)]


def document(lessons):
    return json.dumps({"discipline": "Civil", "learned": lessons}, indent=2)


def _started(folder, lessons):
    folder.mkdir()
    repo = Folder(folder)
    repo.git("init", "-q", "-b", "main")
    repo.commit({"id/soul.json": '{"name": "Clerk"}', LOG: "[]\n", LESSONS: document(lessons)})
    return repo


def with_proposals(folder, count):
    """All are for one document, so that any might repeat any other."""
    texts = sentences(count + 25)
    _started(folder, texts[count:])
    with closing(Workspace(folder)) as workspace:
        store, target = Store(workspace), workspace.snapshot().document(LESSONS)
        for number, text in enumerate(texts[:count]):
            change = add_entry(target, text, group="learned", reasoning="It came up twice.")
            store.save(Proposal(title=f"Lesson {number}", origin="script").with_changes([change]))
    return folder


def with_rewordings(folder, count):
    """Every lesson of one document has an uncommitted rewording."""
    texts = sentences(count)
    _started(folder, texts).write({LESSONS: document([text.replace(" ", " really ", 1) for text in texts])})
    return folder


def with_commits(folder, count):
    """Each rewords one of 25 lessons, and adds its reason to the learning log."""
    texts = sentences(count + 25)
    lessons, records = texts[count:], []
    repo = _started(folder, lessons)
    with subprocess.Popen(
        ["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE, encoding="utf-8"
    ) as git:
        for number, text in enumerate(texts[:count]):
            moment, place = _FIRST_MOMENT + 3600 * number, number % len(lessons)
            lessons[place] = " ".join([*texts[count + place].split(), *text.split()[:2], str(number)])
            update = {"file": LESSONS, "added": lessons[place], "reasoning": "It was unclear."}
            records.append(json.dumps({"timestamp": datetime.fromtimestamp(moment, UTC).isoformat(), **update}))
            parts = [f"commit refs/heads/main\ncommitter Agent <agent@example.com> {moment} +0000\ndata 6\nReword"]
            parts += [] if number else ["from refs/heads/main^0"]
            for path, data in ((LESSONS, document(lessons)), (LOG, "[\n" + ",\n".join(records) + "\n]")):
                parts.append(f"M 100644 inline {path}\ndata {len(data)}\n{data}")
            git.stdin.write("\n".join(parts) + "\n")
    assert git.returncode == 0
    repo.git("reset", "-q", "--hard")
    return folder
