"""An installed coding agent as the model. It signs itself in, so its credentials are never read here."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from studio.jobs import Control
from studio.llm.failures import Failure, failure_for_status
from studio.llm.wire import ModelReply, Request, Usage, described, portable_schema
from studio.repository.processes import Finished, find_program, run_to_end
from studio.settings import PROVIDERS, Provider

_LONGEST_ARGUMENT = 24_000  # Windows caps a command line at 32,000 characters.
_SIGNED_OUT = re.compile(
    r"not logged in|/login|codex login|401 Unauthorized|authentication_error|invalid api key", re.I
)
_CODEX_FEATURES = (
    *("shell_tool", "unified_exec", "shell_snapshot", "view_image", "image_generation", "browser_use", "computer_use"),
    *("hooks", "apps", "plugins", "multi_agent", "goals", "memories", "sleep_tool", "tool_suggest"),
    "unbounded_connection_retries",
)


def installed_agents() -> list[Provider]:
    return [name for name, info in PROVIDERS.items() if info.program and find_program(info.program)]


def ask_agent(provider: Provider, request: Request, seconds: float, control: Control) -> ModelReply:
    if not (program := find_program(PROVIDERS[provider].program)):
        return ModelReply("", Usage(), Failure.NO_PROGRAM)
    # It starts in an empty folder, so that it finds no project's instructions, settings or files.
    with tempfile.TemporaryDirectory(prefix="knowledge-studio-model-", ignore_cleanup_errors=True) as scratch:
        (Path(scratch) / "empty").mkdir()
        run = _Program(os.path.abspath(program), Path(scratch), seconds, control)
        try:
            return _ask_claude(run, request) if provider == "claude" else _ask_codex(run, request)
        except subprocess.TimeoutExpired:
            return ModelReply("", Usage(), Failure.SILENT)
        except OSError as error:
            return ModelReply(str(error), Usage(), Failure.PROGRAM_FAILED)


class _Program:
    def __init__(self, path: str, scratch: Path, seconds: float, control: Control) -> None:
        self.path, self._scratch, self._seconds, self._control = path, scratch, seconds, control

    def file(self, name: str, text: str) -> str:
        (self._scratch / name).write_text(text, "utf-8")
        return str(self._scratch / name)

    def __call__(self, *words: str, typed: str = "", **variables: str) -> Finished:
        return run_to_end([self.path, *words], self._scratch / "empty", typed, self._seconds, self._control, variables)


def _ask_claude(run: _Program, request: Request) -> ModelReply:
    schema = json.dumps(portable_schema(request.shape)) if request.shape else ""
    # A schema holds lessons' titles, and Windows would let a batch file's shell read those as commands.
    enforced = schema and len(schema) <= _LONGEST_ARGUMENT and not run.path.lower().endswith((".cmd", ".bat"))
    done = run(
        *("-p", "--output-format", "json", "--no-session-persistence"),
        *("--safe-mode", "--strict-mcp-config", "--disable-slash-commands", "--tools", ""),
        *("--system-prompt-file", run.file("system.md", request.instructions if enforced else described(request))),
        *(("--json-schema", schema) if enforced else ()),
        *((f"--model={request.model}",) if request.model else ()),
        typed=_conversation(request),
        CLAUDE_CODE_DISABLE_ATTACHMENTS="1",  # Or “@path” in a lesson would send that file.
    )
    result = next((event for event in _events(done.output) if event.get("type") == "result"), None)
    if result is None:
        return _failed(done.errors or done.output)
    used = result.get("usage") or {}
    read = sum(used.get(f"{kind}input_tokens") or 0 for kind in ("", "cache_creation_", "cache_read_"))
    usage, text = Usage(read, used.get("output_tokens") or 0), str(result.get("result") or "")
    if "structured_output" in str(result.get("subtype")):
        return ModelReply(text, usage, Failure.MALFORMED)
    if result.get("is_error"):
        return _failed(text or " ".join(map(str, result.get("errors") or ())) or done.errors)
    if result.get("structured_output") is not None:
        return ModelReply(json.dumps(result["structured_output"]), usage)
    stops = {"max_tokens": Failure.TRUNCATED, "refusal": Failure.REFUSED}
    return ModelReply(text, usage, stops.get(str(result.get("stop_reason"))))


def _ask_codex(run: _Program, request: Request) -> ModelReply:
    # Its settings stay in force, since they may name its own model server. Each MCP server is switched off by name.
    settings = [f"features.{name}=false" for name in _CODEX_FEATURES]
    listed = run("mcp", "list", "--json", *_overrides(settings))
    if listed.status:
        return _failed(listed.errors)
    servers = ",".join(f"{json.dumps(server.get('name'))}={{enabled=false}}" for server in _events(listed.output))
    settings += [f"mcp_servers={{{servers}}}", "web_search=disabled", "notify=[]", "approval_policy=never"]
    settings += ["project_doc_max_bytes=0", "skills.include_instructions=false"]
    settings += [f"model_instructions_file={json.dumps(run.file('system.md', request.instructions or 'Answer.'))}"]
    schema = run.file("schema.json", json.dumps(portable_schema(request.shape))) if request.shape else ""
    done = run(
        *("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", *_overrides(settings)),
        *(("--output-schema", schema) if schema else ()),
        *((f"--model={request.model}",) if request.model else ()),
        "-",
        typed=_conversation(request),
    )
    events = {str(event.get("type")): event for event in _events(done.output)}
    if "turn.completed" not in events:
        return _failed(str((events.get("turn.failed", {}).get("error") or {}).get("message") or done.errors))
    items = [event.get("item") or {} for event in _events(done.output)]
    said = [str(item.get("text")) for item in items if item.get("type") == "agent_message"]
    used = events["turn.completed"].get("usage") or {}
    return ModelReply("".join(said[-1:]), Usage(used.get("input_tokens") or 0, used.get("output_tokens") or 0))


def _overrides(settings: list[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def _conversation(request: Request) -> str:
    """These programs take one message, so earlier turns are written out in it."""
    if len(request.messages) == 1:
        return str(request.messages[0]["content"])
    turns = (f"<{turn['role']}>\n{turn['content']}\n</{turn['role']}>" for turn in request.messages)
    return "\n\n".join(["The conversation so far follows. Give the assistant's next turn only.", *turns])


def _events(output: str) -> list[dict[str, Any]]:
    """The objects in one JSON value, or in one on each line."""
    for texts in ([output], output.split("\n")):
        found = []
        for text in texts:
            try:
                value = json.loads(text)
            except ValueError:
                continue
            found += value if isinstance(value, list) else [value]
        if found:
            return [each for each in found if isinstance(each, dict)]
    return []


def _failed(said: str) -> ModelReply:
    status = re.search(r"\b(?:status|API Error):? ([45]\d\d)\b", said)
    failure = (
        Failure.SIGNED_OUT if _SIGNED_OUT.search(said) else failure_for_status(int(status[1]) if status else 400, said)
    )
    about_a_key = (Failure.REJECTED, Failure.BAD_KEY, Failure.FORBIDDEN, Failure.NOT_FOUND, Failure.QUOTA)
    return ModelReply(said[-2000:], Usage(), Failure.PROGRAM_FAILED if failure in about_a_key else failure)
