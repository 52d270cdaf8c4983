import secrets
import shutil
import socket
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from studio.errors import StudioError
from studio.jobs import Cancelled
from studio.lab.sandbox import Sandbox, SandboxFile
from studio.lab.sandbox_programs import Bubblewrap, Docker, find_backends
from tests.support.lab import needs_bubblewrap


def bubblewrap(network=False, private=()):
    return find_backends("bubblewrap", network=network, private=private, image="")[0]


def run(sandbox, command, seconds=60, output_bytes=4000):
    return sandbox.run(command, seconds=seconds, output_bytes=output_bytes)


@needs_bubblewrap
def test_a_file_outside_cannot_be_read_and_keys_are_not_in_the_environment(tmp_path, monkeypatch):
    outside = tmp_path / "outside.txt"
    outside.write_text("kept outside", "utf-8")
    monkeypatch.setenv("OPENAI_API_KEY", "kept-outside")
    with Sandbox(bubblewrap()) as sandbox:
        sandbox.put([SandboxFile("docs/inside.txt", b"given")])
        assert run(sandbox, "cat /lab/docs/inside.txt").output == "given"
        result = run(sandbox, f"cat {outside}")
        assert result.exit_status and "kept outside" not in result.output
        assert "kept-outside" not in run(sandbox, "env; cat /proc/1/environ").output


@needs_bubblewrap
@pytest.mark.skipif(not shutil.which("bash"), reason="connects with bash")
@pytest.mark.parametrize("allowed", [False, True])
def test_a_loopback_server_is_reached_only_when_network_is_allowed(allowed):
    with socket.create_server(("127.0.0.1", 0)) as server, Sandbox(bubblewrap(network=allowed)) as sandbox:
        result = run(sandbox, f"bash -c 'echo hello > /dev/tcp/127.0.0.1/{server.getsockname()[1]}'")
        assert (result.exit_status == 0) is allowed
        server.setblocking(False)
        if allowed:
            server.accept()[0].close()
        else:
            with pytest.raises(BlockingIOError):
                server.accept()


@needs_bubblewrap
def test_files_and_the_service_last_between_commands_but_not_between_sandboxes():
    with Sandbox(bubblewrap()) as one, Sandbox(bubblewrap()) as other:
        one.put([SandboxFile("bin/hi", b"#!/bin/sh\necho hi", True), SandboxFile("work/é x", bytes(range(256)) * 9000)])
        one.start_service("until [ -f ask ]; do sleep 0.05; done; hi > answer")
        run(one, "touch ask")
        assert run(one, "until [ -s answer ]; do sleep 0.05; done; cat answer; wc -c < 'é x'").output == "hi\n2304000\n"
        assert run(other, "ls").output == ""
        with pytest.raises(StudioError, match="service stopped") as failure:
            other.start_service("echo port in use; exit 1")
        assert "port in use" in failure.value.details


@needs_bubblewrap
def test_time_and_output_are_capped_and_a_broken_command_does_no_harm():
    with Sandbox(bubblewrap()) as sandbox:
        assert "[stopped after 1 s]" in run(sandbox, "sleep 500", seconds=1).output
        long = run(sandbox, "seq 100000", output_bytes=200).output
        assert len(long) < 250 and long.startswith("1\n") and long.endswith("100000\n") and "left out" in long
        assert run(sandbox, "echo 'unclosed").exit_status == 2
        assert run(sandbox, "cat; exit 7").exit_status == 7


@needs_bubblewrap
def test_memory_and_files_are_capped_with_a_message_and_the_sandbox_goes_on():
    with Sandbox(replace(bubblewrap(), memory=64 * 2**20)) as sandbox:
        assert run(sandbox, "dd if=/dev/zero of=/dev/null bs=32M count=1").exit_status == 0
        for command in ("dd if=/dev/zero of=/dev/null bs=65M count=1", "fallocate -l 513M big"):
            result = run(sandbox, command)
            assert result.exit_status and "allows 64 MB of memory" in result.output and "512 MB of" in result.output
        assert run(sandbox, "touch /dev/file").exit_status and run(sandbox, "fallocate -l 257M /dev/shm/f").exit_status
        assert run(sandbox, "echo fine >/dev/shm/note; cat /dev/shm/note").output == "fine\n"


@needs_bubblewrap
def test_the_service_is_capped_too_and_so_are_files_where_folders_cannot_be():
    with Sandbox(replace(bubblewrap(), can_limit_size=False)) as sandbox:
        sandbox.start_service("cat /proc/self/limits >limits")
        limits = " ".join(run(sandbox, "cat limits").output.split())
    assert "cpu time 1800 1800" in limits and f"file size {512 * 2**20}" in limits
    assert "data size unlimited" not in limits and "core file size 0 0" in limits


@needs_bubblewrap
@pytest.mark.parametrize(
    "command", ["python3 -c 'import multiprocessing as m; m.Lock()'", "node -e 0", "java -version"]
)
def test_ordinary_tools_run_under_the_caps(command):
    with Sandbox(bubblewrap()) as sandbox:
        if run(sandbox, f"command -v {command.split()[0]}").exit_status:
            pytest.skip(f"{command.split()[0]} is not installed")
        result = run(sandbox, command)
    assert result.exit_status == 0, result.output


@needs_bubblewrap
def test_cancelling_ends_every_process():
    duration = f"900.{secrets.randbelow(10**9)}"

    def sleepers():
        return [found for found in psutil.Process().children(recursive=True) if duration in _words(found)[1:2]]

    seen = []

    def cancel_once_both_run():
        seen[:] = sleepers()
        if len(seen) == 2:
            raise Cancelled

    with pytest.raises(Cancelled), Sandbox(bubblewrap(), cancel_once_both_run) as sandbox:
        run(sandbox, f"setsid sleep {duration} & sleep {duration}")
    deadline = time.monotonic() + 30
    while any(map(_words, seen)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(_words, seen))


def _words(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []


def test_with_no_sandbox_the_lab_refuses_and_says_how_to_get_one(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(StudioError, match=r"No sandbox.*install bubblewrap.*Docker"):
        find_backends("auto", network=False, private=(), image="x")


@needs_bubblewrap
def test_a_sandbox_that_cannot_start_says_why(tmp_path):
    program = tmp_path / "bwrap"
    program.write_text("#!/bin/sh\necho 'No permissions to create a namespace' >&2; exit 1\n", "utf-8", newline="\n")
    program.chmod(0o755)
    with (
        pytest.raises(StudioError, match="could not make a sandbox: No permissions"),
        Sandbox(Bubblewrap(str(program))),
    ):
        pass


@needs_bubblewrap
def test_a_private_folder_under_a_system_folder_is_hidden():
    with Sandbox(bubblewrap(private=(Path("/usr/share"),))) as sandbox:
        assert run(sandbox, "ls /usr/share").output == ""


def test_docker_is_asked_for_no_mount_and_no_network_and_to_remove_the_container(monkeypatch):
    docker = Docker("docker", "some-image", context="far")
    words = docker.command("one")
    assert words[:3] == ["docker", "--context=far", "run"] and words[-2:] == ["--", "some-image"]
    assert words[words.index("--network") + 1] == "none"
    assert not {"-v", "--volume", "--mount", "--privileged"} & set(words)
    asked = []
    monkeypatch.setattr(subprocess, "run", lambda words, **_: asked.append(words) or subprocess.CompletedProcess([], 0))
    docker.remove("one")
    assert asked == [["docker", "--context=far", "rm", "--force", "one"]]
