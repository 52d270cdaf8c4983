"""A check that reuses the last one's results must find what a fresh one does."""

from studio.checks import run
from studio.checks.scope import Scope
from studio.history import file_history
from studio.user_files import cache_folder
from tests.support.planted import GOTCHAS, billing, gotchas, lesson

OTHER = ".claude/agents/harbour/gotchas.md"
PIERS = (
    "Ferries leave from pier two on weekdays, and tickets are sold at the kiosk beside the ramp until boarding ends."
)


def test_only_what_changed_is_read_again(repo, monkeypatch):
    def harbour(*more):
        return {OTHER: "# Gotchas\n\n" + "\n\n".join([lesson("Piers", PIERS, "`src/piers.py`"), *more]) + "\n"}

    def read_again():
        monkeypatch.setattr(run, "_WORTH_KEEPING", 600)
        fresh = run.check(repo.open()).findings
        monkeypatch.setattr(run, "_WORTH_KEEPING", 0)
        read.clear()
        assert run.check(repo.open()).findings == fresh
        return sorted(read), {finding.rule for finding in fresh}

    read, subject = set(), Scope.subject
    monkeypatch.setattr(Scope, "subject", lambda *given: read.add(given[1].name) or subject(*given))
    both = ["billing", "harbour"]
    repo.commit(billing() | harbour() | {".claude/agents/harbour.md": "Sail.\n", "src/piers.py": "1\n"})
    assert read_again() == (both, set())
    assert read_again() == ([], set())
    repo.write(harbour(lesson("Horns", "Sound twice in fog.", "`src/horn.py`")))
    assert read_again() == (["harbour"], {"missing-file"})
    repo.commit({"src/horn.py": "1\n"})
    assert read_again()[1] == set()
    repo.write({"src/ledger.py": "pass\n"})
    assert read_again() == (["billing"], {"vanished-name"})
    repo.commit(billing() | {GOTCHAS: gotchas(lesson("Piers", PIERS)), "src/piers.py": "2\n"})
    assert read_again() == (both, {"duplicate", "drift"})
    repo.git("commit", "--amend", "-m", "Reworded")
    assert read_again() == (both, {"duplicate", "drift"})
    repo.write({GOTCHAS: gotchas()})
    assert read_again() == (both, {"drift"})
    repo.write({GOTCHAS: gotchas(lesson("Piers", PIERS.replace("are sold", "are never sold")))})
    assert read_again() == (both, {"conflict", "drift"})
    for kept in (cache_folder() / "checks").iterdir():
        kept.write_bytes(kept.read_bytes()[:50])
    assert read_again() == (both, {"conflict", "drift"})


def test_a_long_history_is_listed_again_only_after_a_commit(repo, monkeypatch):
    listed, mainline = [], file_history.mainline
    monkeypatch.setattr(file_history, "mainline", lambda *given: listed.append(given[1]) or mainline(*given))
    monkeypatch.setattr(file_history, "_WORTH_KEEPING", 1)
    repo.commit({OTHER: lesson("Piers", PIERS, "`src/piers.py`"), ".claude/agents/harbour.md": "Sail.\n"})
    repo.commit({OTHER: lesson("Piers", PIERS + " Wait.", "`src/piers.py`"), "src/piers.py": "1\n"})
    assert [run.check(repo.open(), rules=["drift"]).findings for _ in range(2)] == [[], []]
    repo.commit({"src/piers.py": "2\n"})
    first, second = (run.check(repo.open(), rules=["drift"]).findings for _ in range(2))
    assert (len(first), second, len(listed)) == (1, first, 2)
