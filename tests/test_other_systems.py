"""What differs on macOS, Windows and Ubuntu, as far as stand-in programs can show it."""

import os
import shutil
import subprocess
import sys

import pytest

from studio.errors import StudioError
from studio.lab import sandbox_programs
from studio.lab.sandbox_programs import Docker, find_backends
from studio.repository import git, processes

pytestmark = pytest.mark.skipif(
    sys.platform == "win32", reason="these imitate systems with a POSIX shell, or a git.exe"
)


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n", "utf-8", newline="\n")
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize("from_finder", [True, False])
def test_an_app_started_from_the_finder_takes_the_login_shells_path(tmp_path, monkeypatch, from_finder):
    tool = script(tmp_path / "brew bin/some-tool", "")
    profile = f'printf "Welcome, PATH=none"; export PATH="{tmp_path}/brew bin:$PATH"; eval "$4"'
    monkeypatch.setenv("SHELL", script(tmp_path / "shell", profile))
    monkeypatch.setenv("PATH", "/usr/bin:/bin" if from_finder else "/usr/bin:/opt/chosen")
    monkeypatch.setattr(processes, "_ON_MACOS", True)
    processes._take_login_path.cache_clear()
    assert processes.find_program("some-tool") == (tool if from_finder else None)
    assert ("brew bin" in processes.user_environment()["PATH"]) == from_finder


@pytest.mark.parametrize(
    ("version", "wanted"), [("2.50.1.windows.1", "installed"), ("2.30.0", "shipped"), (None, "shipped")]
)
def test_a_recent_installed_git_is_preferred_to_the_shipped_one(tmp_path, monkeypatch, version, wanted):
    gits = {"shipped": script(tmp_path / "app/git/cmd/git.exe", "echo git version 2.45.0")}
    if version:
        gits["installed"] = script(tmp_path / "bin/git", f"echo git version {version}")
    monkeypatch.setattr(sys, "executable", str(tmp_path / "app/studio.exe"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert git.find_git() == gits[wanted]


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
def test_a_bubblewrap_that_cannot_start_gives_way_to_docker_or_names_apparmor(tmp_path, monkeypatch):
    script(tmp_path / "bin/bwrap", "echo bwrap: setting up uid map: Permission denied >&2; exit 1")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(sandbox_programs, "_APPARMOR_SWITCH", tmp_path / "switch")

    def find():
        return find_backends("auto", network=False, private=(), image="x")[0]

    with pytest.raises(StudioError, match="uid map"):
        find()
    (tmp_path / "switch").write_text("1\n", "utf-8", newline="\n")
    with pytest.raises(StudioError, match="AppArmor"):
        find()
    script(tmp_path / "bin/docker", "")
    assert find().name == "Docker"


def test_an_images_own_path_is_kept():
    docker = Docker("docker", "golang")
    assert not [word for word in docker.command("lab") if word.startswith("PATH=")]
    command = [shutil.which("sh"), "-c", f"{docker.confinement()}; echo $PATH"]
    assert (
        subprocess.check_output(command, env=os.environ | {"PATH": "/go/bin"}, encoding="utf-8") == "/lab/bin:/go/bin\n"
    )
