"""The programs that can give a worker an isolated shell: bubblewrap and Docker."""

import os
import platform
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from studio.errors import StudioError
from studio.repository.processes import NO_CONSOLE, find_program, user_environment

ROOT = "/lab"
OUTPUT = "/run/output"
_VARIABLES = {"HOME": "/tmp", "LANG": "C.UTF-8", "TERM": "dumb"}
_MEGABYTE = 2**20
_SCRATCH_BYTES = {ROOT: 512 * _MEGABYTE, "/tmp": 256 * _MEGABYTE, OUTPUT: 16 * _MEGABYTE}
_SHARED_MEMORY_BYTES = 256 * _MEGABYTE
_LEAST_MEMORY = 2048 * _MEGABYTE
_MOST_PROCESSES = 512
_CPU_MINUTES = 30
_PROCESS_CAPS = f"ulimit -t {60 * _CPU_MINUTES}; ulimit -c 0"
_SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SYSTEM_FILES = ("/etc/alternatives", "/etc/ld.so.cache")
_NETWORK_FILES = ("/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/ssl/certs", "/etc/pki/ca-trust", "/etc/pki/tls/certs")
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR = (
    "AppArmor stops it, as it does on Ubuntu 24.04 and later. Ask an administrator for an AppArmor profile that allows "
    "/usr/bin/bwrap “userns”, or install Docker."
)
HOW_TO_GET_ONE = (
    "On Linux, install bubblewrap (for example `sudo apt install bubblewrap`). "
    "Elsewhere, install Docker and start its engine."
)


@dataclass(frozen=True)
class Bubblewrap:
    program: str
    network: bool = False
    private: tuple[Path, ...] = ()
    can_limit_size: bool = True
    memory: int = _LEAST_MEMORY
    name: str = "bubblewrap"

    def command(self, instance: str) -> list[str]:
        words = [self.program, "--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000"]
        words += ["--cap-drop", "ALL", "--die-with-parent", "--new-session", "--hostname", "lab"]
        for folder in map(Path, _SYSTEM_FOLDERS):
            if folder.is_symlink():
                words += ["--symlink", os.readlink(folder), str(folder)]
            elif folder.is_dir():
                words += ["--ro-bind", str(folder), str(folder)]
        for path in _SYSTEM_FILES + (_NETWORK_FILES if self.network else ()):
            words += ["--ro-bind-try", path, path]
        # A workspace or a home can itself lie under /usr, as /usr/src/app does in many images.
        for folder in map(Path.resolve, self.private):
            if folder.is_dir() and any(Path(system) in folder.parents for system in _SYSTEM_FOLDERS):
                words += ["--tmpfs", str(folder), "--remount-ro", str(folder)]
        words += ["--proc", "/proc", "--dev", "/dev"]
        for path, size in (_SCRATCH_BYTES | {"/dev/shm": _SHARED_MEMORY_BYTES}).items():
            words += [*(["--size", str(size)] if self.can_limit_size else []), "--tmpfs", path]
        words += ["--remount-ro", "/dev", "--remount-ro", "/"]
        return [*words, *(["--share-net"] if self.network else []), "--chdir", ROOT, "/bin/sh"]

    def confinement(self) -> str:
        """Shell commands that set those caps which `command` cannot, for one process and all that it starts."""
        # Data and not address space, of which Java, Node and Go reserve far more than they use.
        caps = [f"ulimit -d {self.memory // 1024}", _PROCESS_CAPS]
        caps.append("echo 1000 >/proc/self/oom_score_adj")  # If memory runs out, these go before the user's programs.
        if _counts_processes_by_sandbox():
            caps.append(f"ulimit -u {_MOST_PROCESSES} || ulimit -p {_MOST_PROCESSES}")  # In bash, and in dash.
        if not self.can_limit_size:
            caps.append(f"ulimit -f {_SCRATCH_BYTES[ROOT] // 512}")
        return "; ".join(caps)

    def environment(self) -> dict[str, str]:
        # Not --clearenv: bubblewrap's own environment would still be readable inside, as /proc/1/environ.
        return _VARIABLES | {"PATH": f"{ROOT}/bin:/usr/local/bin:/usr/bin:/bin"}

    def remove(self, instance: str) -> None:
        """Everything inside ends with bubblewrap."""


@dataclass(frozen=True)
class Docker:
    program: str
    image: str
    network: bool = False
    context: str = ""
    memory: int = _LEAST_MEMORY
    name: str = "Docker"

    def command(self, instance: str) -> list[str]:
        words = [*self._client(), "run", "--rm", "--interactive", "--init", "--name", instance, "--read-only"]
        words += ["--user", "1000:1000", "--cap-drop", "ALL", "--security-opt", "no-new-privileges"]
        words += ["--pids-limit", str(_MOST_PROCESSES), "--memory", str(self.memory)]
        words += ["--network", "bridge" if self.network else "none"]
        for path, size in _SCRATCH_BYTES.items():
            words += ["--tmpfs", f"{path}:exec,mode=1777,size={size}"]
        for name, value in _VARIABLES.items():
            words += ["--env", f"{name}={value}"]
        return [*words, "--workdir", ROOT, "--entrypoint", "/bin/sh", "--", self.image]

    def confinement(self) -> str:
        # Added here and not with --env, which would hide the folders that the image has put on its PATH.
        return f'{_PROCESS_CAPS}; export PATH="{ROOT}/bin:$PATH"'

    def environment(self) -> dict[str, str]:
        # The client needs the user's DOCKER_HOST and SSH agent. It passes none of this to the container.
        return user_environment()

    def remove(self, instance: str) -> None:
        _ask([*self._client(), "rm", "--force", instance])

    def _client(self) -> list[str]:
        return [self.program, *([f"--context={self.context}"] if self.context else [])]


# Each starts `sh` in isolation, reading standard input. Files travel that way too, so nothing is mounted.
Backend = Bubblewrap | Docker


def find_backends(
    choice: str, *, network: bool, private: tuple[Path, ...], image: str, contexts: tuple[str, ...] = ()
) -> list[Backend]:
    """The places that workers are dealt out to in turn: this machine, or each Docker context."""
    wants_bubblewrap = choice == "bubblewrap" or (choice == "auto" and not contexts)
    obstacle = ""
    if sys.platform == "linux" and wants_bubblewrap and (bwrap := find_program("bwrap")):
        # Java starts with a share of the machine's memory, so a fixed cap would stop it on a large one.
        memory = max(_LEAST_MEMORY, os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 8)
        bubblewrap = Bubblewrap(bwrap, network, private, "--size" in _ask([bwrap, "--help"]).stdout, memory)
        if not (tried := _ask(bubblewrap.command(""))).returncode:
            return [bubblewrap]
        obstacle = tried.stderr.strip() or "It gave no reason."
    docker = find_program("docker")
    if choice != "bubblewrap" and docker:
        return [Docker(docker, image, network, context) for context in contexts or ("",)]
    if obstacle:
        restricted = _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text("utf-8").strip() == "1"
        raise StudioError(
            f"bubblewrap is installed, but cannot start a sandbox here. {_APPARMOR if restricted else obstacle}",
            obstacle,
        )
    missing = "No sandbox was found" if choice == "auto" else f"The chosen sandbox, {choice}, was not found"
    raise StudioError(f"{missing}, and the lab never runs a model's commands without one. {HOW_TO_GET_ONE}")


def caps_in_words(backend: Backend) -> str:
    memory, work = backend.memory // _MEGABYTE, _SCRATCH_BYTES[ROOT] // _MEGABYTE
    return (
        f"the sandbox allows {memory:,} MB of memory and {_CPU_MINUTES} minutes of CPU for a process, "
        f"{_MOST_PROCESSES} processes and threads, and {work} MB of files in {ROOT}"
    )


def _counts_processes_by_sandbox() -> bool:
    """Before Linux 5.14 the cap counted all of the user's processes, so it could stop every command."""
    return [int(number) for number in re.findall(r"\d+", platform.release())[:2]] >= [5, 14]


def _ask(words: list[str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            words,
            input="",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=20,
            env=user_environment(),
            creationflags=NO_CONSOLE,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(words, 1, "", str(error))
