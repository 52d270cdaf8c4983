"""A scripted model on loopback that speaks Responses, Messages and Chat Completions, and records each request.

A scripted reply is text, a dict (sent as JSON text), a `Fault`, or a function from the request to one of those.
"""

import importlib
import json
import select
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler

import pytest

from tests.support.loopback import LoopbackServer

PROVIDERS = ["openai", "anthropic", "compatible"]
KEYS = {"OPENAI_API_KEY": "key-for-openai", "ANTHROPIC_API_KEY": "key-for-anthropic"}
MODEL = "scripted"


@dataclass(frozen=True)
class Fault:
    """`kind` is an HTTP status, or silence, dropped, truncated, refused or html."""

    kind: int | str
    text: str = "Scripted fault"


@dataclass(frozen=True)
class Raw:
    """A status and a body, exactly as one server sends them."""

    status: int
    body: object


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def _turns(self):
        return self.body.get("input") or self.body.get("messages") or []

    @property
    def instructions(self):
        system = [turn["content"] for turn in self._turns if turn["role"] == "system"]
        return self.body.get("instructions") or self.body.get("system") or "".join(system)

    @property
    def messages(self):
        return [turn["content"] for turn in self._turns if turn["role"] != "system"]

    @property
    def text(self):
        """The instructions and every message."""
        return "\n".join([self.instructions, *self.messages])

    @property
    def schema(self):
        holder = self.body.get("text") or self.body.get("output_config") or self.body.get("response_format") or {}
        return (holder.get("format") or holder.get("json_schema") or {}).get("schema")

    def choices(self, name="target"):
        """The enum of the first property called `name`, at any depth of the schema."""
        shapes = [self.schema, *self.schema.get("$defs", {}).values()]
        return next(shape["properties"][name]["enum"] for shape in shapes if name in shape.get("properties", {}))


class ModelServer(LoopbackServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(_Handler)
        self.requests = []
        self.respond = lambda request: Fault(400, "No reply was scripted")
        self.hung_up = threading.Event()
        self.closing = threading.Event()
        self._script = deque()

    def reply(self, *replies):
        """Queue replies. Once they are used up, `respond` answers."""
        self._script.extend(replies)

    def fail(self, kind, text="Scripted fault"):
        """Fail every request from now on, since the SDKs try again by themselves."""
        self.respond = lambda request: Fault(kind, text)

    def url(self, provider="compatible"):
        # An SDK takes seconds to import, which must not count against a test's patience on a busy machine.
        importlib.import_module(f"studio.llm.{'anthropic' if provider == 'anthropic' else 'openai'}_wire")
        return self.address(provider)

    def address(self, provider):
        return f"http://127.0.0.1:{self.server_port}" + ("" if provider == "anthropic" else "/v1")

    def model(self, provider="compatible"):
        from studio.llm import Model, ModelChoice

        return Model(ModelChoice(provider, MODEL, self.url(provider)))

    def options(self, provider="compatible"):
        return ["--provider", provider, "--model", MODEL, "--base-url", self.url(provider)]

    def configure(self, provider="compatible"):
        from studio.settings import Settings

        Settings.update(provider=provider, model=MODEL, base_url=self.url(provider))

    def answer(self, request):
        self.requests.append(request)
        try:
            reply = self._script.popleft()
        except IndexError:
            reply = self.respond
        return reply(request) if callable(reply) else reply


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        models = [{"id": name, "object": "model", "type": "model"} for name in (MODEL, "another")]
        self._send(200, {"object": "list", "data": models, "has_more": False})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        reply = self.server.answer(request)
        if isinstance(reply, Raw):
            self._send(reply.status, reply.body)
            return
        fault = reply.kind if isinstance(reply, Fault) else None
        text = reply.text if fault else reply if isinstance(reply, str) else json.dumps(reply)
        if fault == "silence":
            self._wait_for_hang_up()
        elif isinstance(fault, int):
            self._send(fault, {"type": "error", "error": {"type": "scripted", "message": text}})
        elif fault == "html":
            self._send(200, "<html>Sign in to the network</html>")
        else:
            shape = {"responses": _response, "messages": _message, "completions": _completion}
            payload = shape[self.path.partition("?")[0].rpartition("/")[2]](text, fault, len(request.text) // 4)
            self._send(200, payload, whole=fault != "dropped")

    def _wait_for_hang_up(self):
        while not self.server.closing.is_set():
            if select.select([self.connection], [], [], 0.05)[0]:
                self.server.hung_up.set()
                return

    def _send(self, status, payload, whole=True):
        is_page = isinstance(payload, str)
        data = (payload if is_page else json.dumps(payload)).encode()
        try:
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if is_page else "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(data if whole else data[: len(data) // 2])
        except ConnectionError:
            self.server.hung_up.set()


def _response(text, fault, tokens):
    part = {"type": "refusal", "refusal": text} if fault == "refused" else {"type": "output_text", "text": text}
    return {
        "id": "resp_1",
        "object": "response",
        "model": MODEL,
        "status": "incomplete" if fault == "truncated" else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if fault == "truncated" else None,
        "output": [{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}],
        "usage": {"input_tokens": tokens, "output_tokens": 20, "total_tokens": tokens + 20},
    }


def _message(text, fault, tokens):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": MODEL,
        "content": [{"type": "text", "text": text}],
        "stop_reason": {"truncated": "max_tokens", "refused": "refusal"}.get(fault, "end_turn"),
        "usage": {"input_tokens": tokens, "output_tokens": 20},
    }


def _completion(text, fault, tokens):
    message = {"role": "assistant", "refusal" if fault == "refused" else "content": text}
    return {
        "id": "chat_1",
        "object": "chat.completion",
        "model": MODEL,
        "choices": [{"index": 0, "message": message, "finish_reason": "length" if fault == "truncated" else "stop"}],
        "usage": {"prompt_tokens": tokens, "completion_tokens": 20, "total_tokens": tokens + 20},
    }


@pytest.fixture
def model_server(isolated_user, monkeypatch):
    server = ModelServer()
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)
    # Even a test that forgets to give the address stays on loopback.
    monkeypatch.setenv("OPENAI_BASE_URL", server.address("openai"))
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.address("anthropic"))
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()
