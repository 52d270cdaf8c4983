"""Starts a real coding agent against a scripted model, and gives the text that it sent on each turn.

The agent comes from the npm folder that STUDIO_REAL_AGENTS names. It gets a throwaway home and an empty environment,
and bubblewrap leaves it no network but a loopback of its own, on which this file, run as a program, is the model.
"""

import json
import os
import subprocess
import sys
import tempfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread


def sent_by(tool, folder, reading=""):
    """One text, or with a file to read, one from before and one from after."""
    call = ("Read" if tool == "claude" else "read_file", {"file_path": reading})
    with tempfile.TemporaryDirectory() as home:
        return sent_while(tool, folder, home, "Hello", [call] if reading else [])


def sent_while(tool, folder, home, message, calls=(), options=()):
    """The model makes one of `calls` on each turn. Each is a name and arguments, and for Codex a namespace."""
    modules = Path(os.environ["STUDIO_REAL_AGENTS"]) / "node_modules"
    program = next(modules.glob("@anthropic-ai/claude-code-linux-*/claude" if tool == "claude" else f".bin/{tool}"))
    sandbox = ["bwrap", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"]
    words = [*sandbox, sys.executable, "-I", __file__, tool, program, home, json.dumps([message, calls, options])]
    done = subprocess.run(words, cwd=folder, env={"PATH": os.environ["PATH"]}, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)


def _claude_reply(turn, call):
    block = {"type": "text", "text": "Ok"}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{turn}", "name": call[0], "input": {}}
    usage = {"input_tokens": 1, "output_tokens": 1}
    arguments = call and {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    events = {
        "message_start": {"message": {"id": f"m{turn}", "role": "assistant", "content": [], "usage": usage}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": arguments if call else {"type": "text_delta", "text": "."}},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        "message_stop": {},
    }
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name} | rest)}\n\n" for name, rest in events.items())


def _codex_reply(turn, call):
    events = [{"type": "response.completed", "response": {"id": f"r{turn}"}}]
    if call:
        item = {"type": "function_call", "call_id": f"c{turn}", "name": call[0], "namespace": call[2]}
        events.insert(0, {"type": "response.output_item.done", "item": item | {"arguments": json.dumps(call[1])}})
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


def _gemini_reply(turn, call):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Ok."}
    candidate = {"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}
    return f"data: {json.dumps({'candidates': [candidate]})}\n\n"


def _strings(value):
    if isinstance(value, dict | list):
        return "\n".join(map(_strings, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


def _set_up(tool, address, home, message):
    """The program's arguments and its variables. The settings that `home` already has stay in force."""
    if tool == "claude":
        quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        return ["-p", message], {"ANTHROPIC_BASE_URL": address, "ANTHROPIC_API_KEY": "none", **quiet}
    (home / f".{tool}").mkdir(exist_ok=True)
    if tool == "codex":
        provider = f'model_providers.local = {{name = "local", wire_api = "responses", base_url = "{address}"}}'
        return ["exec", message, "-m", "scripted", "-c", "model_provider=local", "-c", provider], {}
    file = home / ".gemini/settings.json"
    settings = json.loads(file.read_bytes()) if file.exists() else {}
    file.write_text(json.dumps(settings | {"security": {"auth": {"selectedType": "gemini-api-key"}}}), "utf-8")
    variables = {"GOOGLE_GEMINI_BASE_URL": address, "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return ["-m", "scripted", "-p", message], variables


def _converse(tool, program, home, script):
    message, calls, options = json.loads(script)
    turns, reply = [], {"claude": _claude_reply, "codex": _codex_reply, "gemini": _gemini_reply}[tool]

    class ScriptedModel(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            call = calls.pop(0) if calls and request.get("tools") else None
            turns.extend([_strings(request)] if request.get("tools") else [])
            self.wfile.write(b"HTTP/1.0 200 OK\r\ncontent-type: text/event-stream\r\n\r\n")
            self.wfile.write(reply(len(turns), call).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        words, variables = _set_up(tool, f"http://127.0.0.1:{server.server_port}", Path(home), message)
        variables |= {"HOME": home, "PATH": os.environ["PATH"]}
        command = [program, *words, *options]
        subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=240)
    return turns


if __name__ == "__main__":
    texts = _converse(*sys.argv[1:])
    print(json.dumps(texts))
    sys.exit(not texts)
