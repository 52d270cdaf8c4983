import os
import shutil
from pathlib import Path

from tests.support import isolation


def test_a_test_sees_nothing_of_the_person_who_runs_it(tmp_path, monkeypatch, isolated_user):
    assert Path.home() == isolated_user
    theirs, links, home = (tmp_path / name for name in ("theirs", "links", "home"))
    for folder in (theirs, links, home):
        folder.mkdir()
    for name in ("claude", "codex", "gemini", "cursor-agent"):
        (theirs / name).touch(mode=0o755)
    monkeypatch.setenv("PATH", str(theirs), prepend=os.pathsep)
    monkeypatch.setattr(isolation, "_SYSTEM_FOLDERS", (str(theirs),))
    for name in ("CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(theirs))

    isolation.move_into(home, isolation.chosen_path(links), monkeypatch)

    assert Path.home() == home and not [name for name, value in os.environ.items() if str(theirs) in value]
    assert shutil.which("git") and not any(shutil.which(program.name) for program in theirs.iterdir())
