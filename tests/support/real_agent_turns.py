"""Starts a real coding agent against a scripted model, and gives the text that it sent on each turn.

The agent comes from the npm folder that STUDIO_REAL_AGENTS names. It gets an empty home and environment, and
bubblewrap leaves it no network but a loopback of its own, on which this file, run as a program, is the model.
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
    modules = Path(os.environ["STUDIO_REAL_AGENTS"]) / "node_modules"
    program = next(modules.glob("@anthropic-ai/claude-code-linux-*/claude" if tool == "claude" else f".bin/{tool}"))
    sandbox = ["bwrap", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"]
    words = [*sandbox, sys.executable, "-I", __file__, tool, program, reading]
    done = subprocess.run(words, cwd=folder, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)


def _claude_reply(path):
    block = (
        {"type": "tool_use", "id": "toolu_1", "name": "Read", "input": {}} if path else {"type": "text", "text": "Ok"}
    )
    usage = {"input_tokens": 1, "output_tokens": 1}
    arguments = {"type": "input_json_delta", "partial_json": json.dumps({"file_path": path})}
    events = {
        "message_start": {"message": {"id": f"m{len(path)}", "role": "assistant", "content": [], "usage": usage}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": arguments if path else {"type": "text_delta", "text": "."}},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": "tool_use" if path else "end_turn"}, "usage": usage},
        "message_stop": {},
    }
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name} | rest)}\n\n" for name, rest in events.items())


def _codex_reply(path):
    return f"data: {json.dumps({'type': 'response.completed', 'response': {'id': 'r'}})}\n\n"


def _gemini_reply(path):
    part = {"functionCall": {"name": "read_file", "args": {"file_path": path}}} if path else {"text": "Ok."}
    candidate = {"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}
    return f"data: {json.dumps({'candidates': [candidate]})}\n\n"


def _strings(value):
    if isinstance(value, dict | list):
        return "\n".join(map(_strings, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


def _set_up(tool, address, home):
    """The program's arguments and its variables."""
    if tool == "claude":
        quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        return ["-p", "Hello"], {"ANTHROPIC_BASE_URL": address, "ANTHROPIC_API_KEY": "none", **quiet}
    (home / f".{tool}").mkdir()
    if tool == "codex":
        provider = f'[model_providers.local]\nname = "local"\nwire_api = "responses"\nbase_url = "{address}"\n'
        (home / ".codex/config.toml").write_text(f'model = "scripted"\nmodel_provider = "local"\n{provider}')
        return ["exec", "Hello"], {}
    (home / ".gemini/settings.json").write_text('{"security": {"auth": {"selectedType": "gemini-api-key"}}}')
    variables = {"GOOGLE_GEMINI_BASE_URL": address, "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return ["-m", "scripted", "-p", "Hello"], variables


def _converse(tool, program, reading):
    turns, reply = [], {"claude": _claude_reply, "codex": _codex_reply, "gemini": _gemini_reply}[tool]

    class ScriptedModel(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            is_first = bool(request.get("tools")) and not turns
            turns.extend([_strings(request)] if request.get("tools") else [])
            self.wfile.write(b"HTTP/1.0 200 OK\r\ncontent-type: text/event-stream\r\n\r\n")
            self.wfile.write(reply(reading if is_first else "").encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel) as server, tempfile.TemporaryDirectory() as home:
        Thread(target=server.serve_forever, daemon=True).start()
        words, variables = _set_up(tool, f"http://127.0.0.1:{server.server_port}", Path(home))
        variables |= {"HOME": home, "PATH": os.environ["PATH"]}
        subprocess.run([program, *words], env=variables, stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=240)
    return turns


if __name__ == "__main__":
    texts = _converse(*sys.argv[1:])
    print(json.dumps(texts))
    sys.exit(not texts)
