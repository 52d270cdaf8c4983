"""What git and ssh run when they need an answer. It passes the question to the studio that started them."""

import json
import os
import socket
from collections.abc import Sequence

FLAG = "--askpass"
ADDRESS_VARIABLE = "KNOWLEDGE_STUDIO_ASKPASS"
HOST = "127.0.0.1"


def answer(arguments: Sequence[str]) -> int:
    port, _, token = os.environ.get(ADDRESS_VARIABLE, "").partition(":")
    question = {"token": token, "prompt": " ".join(arguments), "hint": os.environ.get("SSH_ASKPASS_PROMPT", "")}
    try:
        with socket.create_connection((HOST, int(port))) as connection, connection.makefile("rb") as replies:
            connection.sendall(json.dumps(question).encode() + b"\n")
            reply = replies.readline()
        os.write(1, reply)  # An app with no console has no sys.stdout, but it has the pipe that git gave it.
    except (OSError, ValueError):
        return 1
    return 0 if reply else 1
