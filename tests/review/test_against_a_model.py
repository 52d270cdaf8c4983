"""Random runs of proposing, editing, approving, rejecting, undoing and promoting, checked against plain sets.

A second worktree files proposals, a hook formats and sometimes refuses, and a rival writes while it runs.
"""

import random
from itertools import count

import pytest

from studio.actions.iterations import promote
from studio.errors import StudioError
from studio.knowledge.change import add_entry
from studio.knowledge.markdown_spans import title_of
from studio.review.my_edits import MyEdits
from studio.review.sources.hook_version import HookVersionWaits
from studio.workspace.records import MY_EDITS, OUTSIDE
from tests.support.knowledge import CIVIL, add, edit, fill, hook, inbox_of, propose, remove
from tests.support.workspaces import Folder

NOTES, MEMORY = "AGENTS.md", "expert/current/memory.md"
HOOK = """
if [ -e .git/rival ]; then cat .git/rival >> AGENTS.md; rm .git/rival; fi
if [ -e .git/refuse ]; then rm .git/refuse; exit 1; fi
if grep -q '[a-z0-9]  [a-z]' AGENTS.md; then
    rewrite 's/\\([a-z0-9]\\)  /\\1 /' AGENTS.md; git add AGENTS.md
fi
"""


class Run:
    """`committed` and `on_disk` are the model: the titles that each file should hold."""

    def __init__(self, repo, seed):
        self.repo, self.rng, self.inbox = fill(repo), random.Random(seed), inbox_of(repo)
        self.committed = self.titles(self.inbox.workspace.at())
        self.on_disk = {path: set(titles) for path, titles in self.committed.items()}
        self.pending, self.commits, self.sealed = {}, [], {}
        # Unrelated words, so that a removal and an addition are never taken for a rewording.
        self.written = []
        self.fresh = (self.written.append(line := f"alpha{n} beta{n} gamma{n}") or line for n in count())
        self.offers = 0
        hook(repo, "pre-commit", HOOK)

    def titles(self, snapshot):
        return {
            path: {e.title for e in snapshot.document(snapshot.locate(path)).entries if e.kind != "field"}
            for path in (CIVIL, NOTES, MEMORY)
        }

    def pick(self, items):
        return self.rng.choice(sorted(items))

    def fits(self, steps):
        return all(old is None or old in self.committed[path] & self.on_disk[path] for path, old, _ in steps)

    def take(self, steps, *copies):
        for copy in copies:
            for path, old, new in steps:
                copy[path] = (copy[path] - {old}) | ({new} - {None})

    def propose(self):
        path, new = self.pick(self.on_disk), next(self.fresh)
        action = self.rng.choice(["add", "edit", "remove"]) if len(self.on_disk[path]) > 1 else "add"
        old = None if action == "add" else self.pick(self.on_disk[path])
        new = {"add": new, "edit": f"{old} {new.split()[0]}", "remove": None}[action]
        self.written[-1:] = [new] if new else []
        field = "learned" if path == CIVIL else None
        update = add(path, new, field) if not old else edit(path, old, new) if new else remove(path, old)
        self.pending[propose(self.repo, update)] = [(path, old, new)]

    def propose_from_a_worktree(self):
        """Its lesson is badly spaced, so the hook has something to format."""
        other, new = Folder(self.repo.path.with_name("agent")), next(self.fresh)
        self.repo.git("worktree", "add", "-q", "-B", "agent", other.path)
        self.pending[propose(other, add(NOTES, new.replace(" ", "  ", 1)))] = [(NOTES, None, new)]
        self.repo.remove_worktree(other)

    def approve_beside_a_rival(self):
        lesson, rival = next(self.fresh), next(self.fresh)
        proposal = propose(self.repo, add(NOTES, lesson.replace(" ", self.rng.choice([" ", "  "]), 1)))
        self.repo.write({".git/rival": f"- {rival}\n"})
        self.take([(NOTES, None, rival)], self.on_disk)
        if self.rng.random() < 0.5:
            self.repo.write({".git/refuse": ""})
            with pytest.raises(StudioError, match="refused"):
                self.inbox.approve(proposal)
            self.pending[proposal] = [(NOTES, None, lesson)]
        else:
            self.write([(NOTES, None, lesson)], lambda: self.inbox.approve(proposal))

    def formatted(self, action):
        try:
            return action()
        except HookVersionWaits as waiting:
            self.offers += 1
            return self.inbox.approve(waiting.offer.id)

    def edit_by_hand(self):
        new = next(self.fresh)
        MyEdits(self.inbox.workspace).make("Add", lambda snapshot: add_entry(snapshot.target(NOTES), new))
        self.pending.setdefault(MY_EDITS, []).append((NOTES, None, new))

    def edit_outside(self):
        text, new = self.repo.read(NOTES), next(self.fresh)
        if self.rng.random() < 0.5 and len(self.on_disk[NOTES] & self.committed[NOTES]) > 2:
            old = self.pick(self.on_disk[NOTES])
            self.repo.write({NOTES: text.replace(f"- {old}\n", "")})
            self.written = [line for line in self.written if line not in (old, new)]  # Its writer may take a line out.
            self.take([(NOTES, old, None)], self.on_disk)
        else:
            self.repo.write({NOTES: f"{text}- {new}\n"})
            self.take([(NOTES, None, new)], self.on_disk)

    def decide_outside(self):
        if self.committed == self.on_disk:
            return
        changes = [change for change in self.inbox.get(OUTSIDE).changes if change.kind == "bullet"]
        change = self.rng.choice(changes)
        old, new = (text and title_of(text) for text in (change.before, change.after))
        if self.rng.random() < 0.5:
            self.inbox.approve(OUTSIDE, [change.number])
            self.take([(NOTES, old, new)], self.committed)
        else:
            self.inbox.reject(OUTSIDE, [change.number])
            self.take([(NOTES, new, old)], self.on_disk)

    def write(self, steps, action):
        if not self.fits(steps):
            with pytest.raises(StudioError):
                action()
            return False
        self.commits.append((self.formatted(action).commit, steps))
        self.take(steps, self.committed, self.on_disk)
        return True

    def approve(self):
        if self.pending:
            chosen = self.rng.choice(list(self.pending))
            steps = self.pending[chosen]
            # A Markdown file without entries would split differently, which the model does not cover.
            empties = any(old and len(self.committed[path] & self.on_disk[path]) <= 1 for path, old, _ in steps)
            if not empties and self.write(steps, lambda: self.inbox.approve(chosen)):
                del self.pending[chosen]

    def reject(self):
        if self.pending:
            chosen = self.rng.choice(list(self.pending))
            assert self.inbox.reject(chosen).rejected == len(self.pending.pop(chosen))

    def undo(self):
        if self.commits:
            commit, steps = self.commits.pop(self.rng.randrange(len(self.commits)))
            inverse = [(path, new, old) for path, old, new in steps]
            returning = [(path, new) for path, _, new in inverse if new]
            leaves_some = all(len(self.committed[path] & self.on_disk[path]) > len(steps) for path, _, _ in steps)
            if leaves_some and not any(new in self.committed[path] | self.on_disk[path] for path, new in returning):
                self.write(inverse, lambda: self.inbox.undo(commit))

    def promote(self):
        if drafts := self.repo.git("ls-files", "*/DRAFT"):
            folder = drafts.removesuffix("/DRAFT")
            promote(self.inbox.workspace, folder)
            self.sealed[folder] = self.repo.git("rev-parse", f"HEAD:{folder}")

    def check(self):
        workspace = self.inbox.workspace
        assert self.titles(workspace.at()) == self.committed
        assert self.titles(workspace.snapshot()) == self.on_disk
        assert {proposal.id for proposal in self.inbox.pending().proposals} - {OUTSIDE} == set(self.pending)
        assert self.repo.git("status", "--porcelain") in ("", f"M {NOTES}")
        assert all(self.repo.git("rev-parse", f"HEAD:{folder}") == tree for folder, tree in self.sealed.items())

    def check_that_nothing_is_lost(self):
        snapshot = self.inbox.workspace.snapshot()
        kept = [*self.inbox.rejections(snapshot), *self.inbox.overwritten(snapshot)]
        changes = [*(each.change for each in kept), *(c for p in self.inbox.pending().proposals for c in p.changes)]
        history = self.repo.git("log", "-p", "--format=", "--", CIVIL, NOTES, "expert")
        everywhere = " ".join(" ".join([self.repo.read(NOTES), history, *(c.after or "" for c in changes)]).split())
        assert [line for line in self.written if line not in everywhere] == []


@pytest.mark.parametrize("seed", range(4))
def test_the_studio_agrees_with_the_model(repo, seed):
    run = Run(repo, seed)
    steps = [run.propose] * 4 + [run.approve] * 4 + [run.edit_outside, run.decide_outside, run.undo] * 2
    steps += [run.edit_by_hand, run.reject, run.promote]
    steps += [run.propose_from_a_worktree, run.approve_beside_a_rival] * 2
    for _ in range(70):
        run.rng.choice(steps)()
        run.check()
        run.check_that_nothing_is_lost()
    assert run.offers
    assert int(repo.git("rev-list", "--count", "HEAD")) > 5
    assert repo.git("fsck", "--no-dangling") == ""
