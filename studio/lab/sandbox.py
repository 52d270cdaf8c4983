"""One worker's isolated shell, kept open so that a service and the files last from command to command."""

import contextlib
import io
import queue
import re
import secrets
import shlex
import subprocess
import tarfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import IO

from studio.errors import StudioError
from studio.lab.sandbox_programs import HOW_TO_GET_ONE, OUTPUT, ROOT, Backend, caps_in_words
from studio.repository.processes import NO_CONSOLE

WORK = f"{ROOT}/work"
DOCS = f"{ROOT}/docs"
SERVICE_LOG = "/tmp/service.log"
_START_SECONDS = 600  # Docker may have to fetch its image first.
_GRACE_SECONDS = 30
_MOST_BYTES_READ = 4 * 2**20
_KILLED = (124, 137)
_RAN_OUT = re.compile(
    r"MemoryError|out of memory|memory exhausted|insufficient memory|cannot allocate|allocation failed|bad_alloc"
    r"|no space left|file too large|limit exceeded|cannot fork|resource temporarily unavailable",
    re.I,
)


@dataclass(frozen=True)
class SandboxFile:
    path: str  # Under ROOT.
    data: bytes
    executable: bool = False


@dataclass(frozen=True)
class CommandResult:
    exit_status: int
    output: str


class Sandbox:
    """Use it in a `with` on one thread. `check_cancelled` raises to stop a wait; leaving ends every process."""

    def __init__(self, backend: Backend, check_cancelled: Callable[[], None] = lambda: None) -> None:
        self._backend = backend
        self._check_cancelled = check_cancelled
        self._instance = f"knowledge-studio-{secrets.token_hex(6)}"
        self._received: queue.Queue[bytes] = queue.Queue(maxsize=64)
        self._to_send: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._closed = threading.Event()
        self._started = False

    def __enter__(self) -> "Sandbox":
        try:
            self._process = subprocess.Popen(
                self._backend.command(self._instance),
                env=self._backend.environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,  # Ctrl+C is for the studio, which then ends workers in good order.
                creationflags=NO_CONSOLE,
            )
        except OSError as error:
            raise StudioError(f"{self._backend.name} could not be started. {HOW_TO_GET_ONE}", str(error)) from error
        threading.Thread(target=self._read, args=(self._process.stdout,), daemon=True).start()
        threading.Thread(target=self._write, args=(self._process.stdin,), daemon=True).start()
        try:
            script = f"mkdir -p {WORK} {DOCS} && command -v timeout && command -v tar"
            if (ready := self._exchange(script, _START_SECONDS)).exit_status:
                raise StudioError("The sandbox needs sh, tar and timeout, and lacks one of them.", ready.output)
        except BaseException:
            self.__exit__()
            raise
        self._started = True
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._to_send.put(None)
        self._process.kill()
        self._process.wait()
        self._backend.remove(self._instance)

    def put(self, files: Sequence[SandboxFile]) -> None:
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for file in files:
                member = tarfile.TarInfo(file.path)
                member.size, member.mtime = len(file.data), int(time.time()) - 60
                member.mode = 0o755 if file.executable else 0o644
                tar.addfile(member, io.BytesIO(file.data))
        payload = archive.getvalue()
        script = f"head -c {len(payload)} | {{ tar -xf - -C {ROOT}; ended=$?; cat >/dev/null; exit $ended; }}"
        if (result := self._exchange(script, _START_SECONDS, payload)).exit_status:
            raise StudioError("The tier's files could not be copied into the sandbox.", result.output)

    def start_service(self, command: str) -> None:
        script = (
            f"{self._confined(command)} </dev/null >{SERVICE_LOG} 2>&1 &\n"
            # A command that puts a daemon in the background and returns 0 has started it too.
            f"sleep 1; kill -0 $! 2>/dev/null || wait $! || {{ tail -c 2000 {SERVICE_LOG}; false; }}"
        )
        if (result := self._exchange(script, _GRACE_SECONDS)).exit_status:
            raise StudioError("The tier's service stopped with an error as soon as it started.", result.output)

    def run(self, command: str, *, seconds: float, output_bytes: int) -> CommandResult:
        """Long output keeps its start and its end, where the error usually is."""
        log, half, limit = f"{OUTPUT}/last", output_bytes // 2, max(1, round(seconds))
        script = (
            f"rm -f {log}; mkdir -p {WORK}\n"
            f"{self._confined(command, f'timeout -k 1 {limit}')} </dev/null >{log} 2>&1\n"
            f"ended=$?; size=$(wc -c <{log})\n"
            f'if [ "$size" -le {output_bytes} ]; then head -c {output_bytes} {log}; else head -c {half} {log}; '
            f"printf '\\n[%s bytes left out]\\n' $((size - {2 * half})); tail -c {half} {log}; fi; (exit $ended)"
        )
        began = time.monotonic()
        result = self._exchange(script, limit + _GRACE_SECONDS)
        if result.exit_status in _KILLED and time.monotonic() - began >= limit:
            return CommandResult(result.exit_status, f"{result.output}\n[stopped after {limit} s]".lstrip())
        if result.exit_status == _KILLED[1] or (result.exit_status and _RAN_OUT.search(result.output)):
            return CommandResult(result.exit_status, f"{result.output}\n[{caps_in_words(self._backend)}]".lstrip())
        return result

    def read(self, command: str) -> str:
        """The output of a command of our own, which must keep it to a few megabytes."""
        script = f"{self._confined(command, 'timeout -k 1 10')} </dev/null 2>/dev/null"
        return self._exchange(script, 10 + _GRACE_SECONDS).output

    def _confined(self, command: str, runner: str = "") -> str:
        """Our own shell stays outside the caps, so that it can still report on a command that reached one."""
        caps = f"{{ {self._backend.confinement()}; }} >/dev/null 2>&1"
        return f"({caps}; cd {WORK} && exec {runner} sh -c {_quoted(command)})"

    def _exchange(self, script: str, seconds: float, payload: bytes = b"") -> CommandResult:
        begin, end = secrets.token_hex(12), secrets.token_hex(12)
        deadline = time.monotonic() + seconds
        # The braces make the shell read all of this before it says `begin`, so it cannot swallow the payload.
        self._to_send.put(f"{{ echo {begin}\n{script}\nprintf '%03d%s\\n' $? {end}; }}\n".encode(errors="replace"))
        received = self._receive_until(begin, b"", deadline)
        self._to_send.put(payload)
        received = self._receive_until(end, received.partition(f"{begin}\n".encode())[2], deadline)
        answer = received.partition(end.encode())[0]
        return CommandResult(int(answer[-3:]) if answer[-3:].isdigit() else 1, answer[:-3].decode(errors="replace"))

    def _receive_until(self, marker: str, received: bytes, deadline: float) -> bytes:
        while f"{marker}\n".encode() not in received:
            self._check_cancelled()
            if time.monotonic() > deadline or len(received) > _MOST_BYTES_READ:
                raise StudioError("The sandbox stopped answering.")
            try:
                chunk = self._received.get(timeout=0.1)
            except queue.Empty:
                continue
            if not chunk:
                raise self._ended(received.decode(errors="replace").strip())
            received += chunk
        return received

    def _ended(self, said: str) -> StudioError:
        if self._started:
            return StudioError("The sandbox ended in the middle of a command.", said)
        cause = said.splitlines()[-1].rstrip(".") if said else "it gave no reason"
        return StudioError(f"{self._backend.name} could not make a sandbox: {cause}. {HOW_TO_GET_ONE}", said)

    def _read(self, pipe: io.BufferedReader) -> None:
        with pipe:
            chunk = b"\n"
            while chunk and not self._closed.is_set():
                chunk = pipe.read1(65536)
                while not self._closed.is_set():
                    with contextlib.suppress(queue.Full):
                        self._received.put(chunk, timeout=0.1)
                        break

    def _write(self, pipe: IO[bytes]) -> None:
        """On its own thread, so that a full pipe never holds up Cancel. The reader reports a broken one."""
        with contextlib.suppress(OSError), pipe:
            while (data := self._to_send.get()) is not None:
                pipe.write(data)
                pipe.flush()


def _quoted(command: str) -> str:
    return shlex.quote(command.replace("\0", "").replace("\r\n", "\n"))
