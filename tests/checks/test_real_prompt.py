import json

from studio.knowledge.entry import Entry
from studio.knowledge.real_prompt import RealPrompt
from studio.user_files import settings_file
from tests.support.harness import COMMAND, PATTERNS, SOUL, TWIN, write_tree


def test_the_real_prompt_overrules_what_was_assumed(repo, cli):
    def findings():
        return [(f["path"], f["title"], f["message"]) for f in cli(repo, "check", "--rule", "never-loaded").data]

    write_tree(repo)
    planted = {"prompt_commands": {"by_workspace": {str(repo.path): {"identity/experience": COMMAND}}}}
    repo.commit({".studio/settings.json": json.dumps(planted), "settings.json": json.dumps(planted)})
    assumed = findings()
    assert {path for path, _, _ in assumed} == {SOUL, PATTERNS} and all("probably" in said for *_, said in assumed)
    assert not (repo.path / "ran").exists()

    for command, cause in (
        ("no-such-program", "could not start"),
        ("git nonsense", "exit status"),
        ("git --version", "nothing of Clerk"),
    ):
        assert cause in cli(repo, "observe", "Clerk", "--run", command).err
    assert not settings_file().exists()
    assert cli(repo, "observe", "Clerk", "--run", COMMAND).data["given"] == 2
    checked = findings()
    assert {path for path, _, _ in checked} == {TWIN, PATTERNS} and not any("probably" in said for *_, said in checked)
    assert [title for path, title, _ in checked if path == PATTERNS] == ["Doors are in the schedule."]

    (repo.path / "ran").unlink()
    write_tree(repo, ("A new benchmark lesson.",), ("Doors are in the schedule.", "A new project lesson."))
    snapshot = repo.open().snapshot()
    left_out = {e.text: snapshot.is_assumed(e) for e in snapshot.document(PATTERNS).entries if snapshot.never_loaded(e)}
    assert left_out == {"Doors are in the schedule.": False, "A new project lesson.": True}
    assert [(snapshot.loading(path).when, snapshot.loading(path).certainty) for path in (SOUL, TWIN)] == [
        ("always", "checked"),
        ("never", "checked"),
    ]
    assert not (repo.path / "ran").exists()
    assert any("2 entries" in said for *_, said in findings()) and (repo.path / "ran").exists()

    repo.write({"harness.py": "raise SystemExit('No module named agent')"})
    result = cli(repo, "check")
    assert result.code == 0 and "No module named agent" in result.err
    assert cli(repo, "observe", "Clerk", "--forget").code == 0
    assert all("probably" in said for *_, said in findings())


def test_an_entry_is_found_however_the_harness_lays_it_out():
    long = "one two three four five six seven eight nine ten"
    texts = {"Check  the\nSCHEDULE.": "", "heck the": "does not have", long: "beginning", '{"tip": "Use 日本"}': ""}
    entries = [Entry("a.json", "list", "item", text, text, literal=text.startswith("{")) for text in texts]
    prompt = RealPrompt.compared(f"* check the schedule\n* {long[:-4]}…\n* use \\u65e5\\u672c", "", entries)
    for entry in entries:
        assert texts[entry.text] in prompt.misses(entry) and bool(texts[entry.text]) == bool(prompt.misses(entry))


def test_a_long_prompt_is_read_to_its_end_or_refused(repo, cli):
    lesson = "- Round partial refunds half to even.\n"
    repo.commit({"AGENTS.md": lesson})

    def observe(size):
        stored = repo.path / ".git/prompt"
        stored.write_bytes(lesson.rjust(size, ".").encode())
        return cli(repo, "observe", "AGENTS.md", "--run", f"git cat-file blob {repo.git('hash-object', '-w', stored)}")

    assert observe(8 * 2**20).data == {"given": 1, "missing": []}
    assert "limit of 8 MB" in observe(8 * 2**20 + 1).err
