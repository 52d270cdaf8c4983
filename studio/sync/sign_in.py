"""Brings the questions of git and ssh to a person. Answers stay in memory: only a credential helper stores them."""

import json
import os
import re
import secrets
import shlex
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from studio.knowledge.entry import digest_of
from studio.storage import write_atomically
from studio.sync import askpass
from studio.text.secrets import redact
from studio.user_files import data_folder

_FROM_GIT = re.compile(r"(Username|Password) for '(\w+://)(?:(.*)@)?([^@]*)': *")
# A pasted password may hold a slash or a space. Digits alone after the colon are a port.
_IN_ADDRESS = re.compile(r"(?<=://)(?:[^/\s]+@|[^/\s:\[]+:(?!\s|\d+\b).*@)")
_LONGEST_QUESTION = 64 * 1024
_SHORTEST_HIDDEN = 4
_CODE = (
    "import sys; sys.path.append(sys.argv[1]); from studio.sync.askpass import answer; sys.exit(answer(sys.argv[2:]))"
)


@dataclass(frozen=True)
class Question:
    kind: Literal["login", "secret", "confirm"]
    text: str  # The server for a login, and otherwise ssh's own words.
    user: str = ""  # For a login whose user name is settled.


@dataclass(frozen=True)
class SignInAnswer:
    secret: str = field(default="", repr=False)
    user: str = ""


Ask = Callable[[Question], SignInAnswer | None]


class SignIn:
    """Remembers what was typed, so that fetching and sending ask once between them. Without `ask`, nobody is asked."""

    def __init__(self, ask: Ask | None = None) -> None:
        self.ask = ask
        self.declined = False
        self._known: dict[str, SignInAnswer] = {}
        self._used: set[str] = set()

    def asking(self, ask: Ask | None) -> "SignIn":
        """For another piece of work, with the same memory."""
        other = SignIn(ask)
        other._known = self._known
        return other

    def remember(self, server: str, answer: SignInAnswer) -> None:
        self._known[server] = answer

    def forget(self) -> None:
        self._known.clear()

    def scrubbed(self, text: str) -> str:
        for answer in self._known.values():
            if len(answer.secret) >= _SHORTEST_HIDDEN:
                text = text.replace(answer.secret, "***")
        return redact(without_credentials(text))

    @contextmanager
    def listening(self) -> Iterator[dict[str, str]]:
        """The environment for one git command."""
        self.declined, self._used = False, set()
        token, script, ended = secrets.token_hex(16), _script(), threading.Event()
        listener = socket.create_server((askpass.HOST, 0))
        address = listener.getsockname()
        environment = {askpass.ADDRESS_VARIABLE: f"{address[1]}:{token}", "SSH_ASKPASS_REQUIRE": "force"}
        environment["DISPLAY"] = os.environ.get("DISPLAY", ":")  # An older ssh asks only where there is a display.
        if self.ask or self._known:
            environment |= {"GIT_ASKPASS": script, "SSH_ASKPASS": script}
        else:  # A script's own GIT_ASKPASS still comes first.
            environment["SSH_ASKPASS"] = script
        if not self.ask:
            environment["GCM_INTERACTIVE"] = "never"
        threading.Thread(target=self._serve, args=(listener, token, ended), daemon=True).start()
        try:
            yield environment
        finally:
            ended.set()
            with suppress(OSError):
                socket.create_connection(address, timeout=1).close()  # Wakes the thread, so that it ends.

    def _serve(self, listener: socket.socket, token: str, ended: threading.Event) -> None:
        with listener:
            while not ended.is_set():
                connection, _ = listener.accept()
                connection.settimeout(10)
                with connection, suppress(OSError, ValueError, KeyError, TypeError), connection.makefile("rb") as lines:
                    asked = json.loads(lines.readline(_LONGEST_QUESTION))
                    if secrets.compare_digest(asked["token"], token):
                        reply = self._reply(asked["prompt"], asked["hint"])
                        if reply is not None:
                            connection.sendall(reply.encode() + b"\n")

    def _reply(self, prompt: str, hint: str) -> str | None:
        if hint == "none":  # Only a notice, such as to touch a security key. ssh goes on by itself.
            return ""
        if found := _FROM_GIT.fullmatch(prompt):
            server, user = found[2] + found[4], found[3] or ""
            answer = self._known.get(server) or self._asked(Question("login", server, user), server)
            return (answer.user if found[1] == "Username" else answer.secret) if answer else None
        if hint == "confirm" or "(yes/no" in prompt:
            return "yes" if self._asked(Question("confirm", prompt.strip())) else None
        if prompt in self._used:  # ssh asks again when the answer was wrong.
            self._known.pop(prompt, None)
        self._used.add(prompt)
        lasting = re.search("passphrase|password", prompt, re.I)
        answer = self._known.get(prompt) or self._asked(Question("secret", prompt.strip()), prompt if lasting else "")
        return answer.secret if answer else None

    def _asked(self, question: Question, remember_as: str = "") -> SignInAnswer | None:
        answer = self.ask(question) if self.ask and not self.declined else None
        self.declined = answer is None
        if answer and remember_as:
            self._known[remember_as] = answer
        return answer


def without_credentials(text: str) -> str:
    """The name before the @ goes too: a token is often written there."""
    return _IN_ADDRESS.sub("", text)


def _script() -> str:
    """Git takes a program with no arguments. Git for Windows runs a shell script too, with its own sh."""
    source = Path(__file__).parents[2].as_posix()
    arguments = [askpass.FLAG] if getattr(sys, "frozen", False) else ["-I", "-c", _CODE, source]
    text = f'#!/bin/sh\nexec {shlex.join([Path(sys.executable).as_posix(), *arguments])} "$@"\n'
    script = data_folder() / "askpass" / f"{digest_of(text)}.sh"
    if not os.access(script, os.X_OK):
        write_atomically(script, text.encode(), executable=True)
    return script.as_posix()
