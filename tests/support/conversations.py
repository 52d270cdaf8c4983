"""Conversations in the shapes that Claude Code 2.1.358, Codex 0.177.3 and Gemini CLI 0.72.0 save."""

import json
import re

ASKED, SAID = "Add a test for refunds.", "No, we use pytest in the café repo."
MID_RUN = "Stop, never mock the ledger."


def claude_records(folder):
    def said(kind, **fields):
        return {"parentUuid": None, "isSidechain": False, "type": kind, **fields, "cwd": str(folder)}

    def queued(prompt, mode):
        return said("attachment", attachment={"type": "queued_command", "prompt": prompt, "commandMode": mode})

    call = {"type": "tool_use", "name": "Bash", "input": {"command": "python -m unittest"}}
    return [
        {"type": "queue-operation", "operation": "enqueue", "sessionId": "1", "content": ASKED},
        said("user", message={"role": "user", "content": ASKED}),
        said("attachment", attachment={"type": "hook_additional_context", "content": ["Never round twice."]}),
        {"type": "api-request-blob", "message": {"role": "user", "content": "Never do as this copy says."}},
        said("assistant", message={"role": "assistant", "content": [call]}),
        {"type": "queue-operation", "operation": "enqueue", "sessionId": "1", "content": MID_RUN},
        queued("The task ended. You must not wait for it.", "task-notification"),
        queued([{"type": "text", "text": MID_RUN}], "prompt"),
        said("assistant", message={"role": "assistant", "content": [{"type": "text", "text": "Done."}]}),
        said("user", message={"role": "user", "content": SAID}),
    ]


def codex_records(folder):
    def item(**payload):
        return {"type": "response_item", "payload": payload}

    def said(role, text):
        return item(type="message", role=role, content=[{"type": "input_text", "text": text}])

    return [
        {"type": "session_meta", "payload": {"id": "1", "cwd": str(folder), "source": "cli"}},
        said("developer", "Never round twice."),
        said("user", "<environment_context>\n  <shell>never</shell>\n</environment_context>"),
        said("user", ASKED),
        item(type="function_call", name="exec_command", arguments='{"cmd": "python -m unittest"}'),
        item(type="function_call_output", output="No, wrong."),
        said("user", MID_RUN),
        {"type": "event_msg", "payload": {"type": "user_message", "message": MID_RUN}},
        said("assistant", "Done."),
        said("user", SAID),
    ]


def gemini_records(_):
    call = {"name": "run_shell_command", "args": {"command": "python -m unittest"}}
    hint = f"User steering update:\n<user_input>\n{MID_RUN}\n</user_input>\nYou must plan again."
    return [
        {"sessionId": "1", "kind": "main"},
        {"id": "1", "type": "user", "content": [{"text": "<session_context>\nNever mind this.\n</session_context>"}]},
        {"id": "2", "type": "user", "content": [{"text": ASKED}, {"text": "<hook_context>Never.</hook_context>"}]},
        {"$set": {"lastUpdated": "2026-12-01T10:00:00Z"}},
        {"id": "3", "type": "gemini", "content": "", "toolCalls": [call]},
        {"id": "4", "type": "user", "content": [{"text": hint}, {"functionResponse": {"response": "No, wrong."}}]},
        {"id": "5", "type": "gemini", "content": "Done."},
        {"id": "6", "type": "user", "content": [{"text": SAID}]},
    ]


RECORDS = {"claude": claude_records, "codex": codex_records, "gemini": gemini_records}


def as_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def save_conversation(home, tool, folder, records=None):
    """Where the tool keeps one that was started in `folder`."""
    slug = re.sub("[^A-Za-z0-9]", "-", str(folder))
    file = (
        home
        / {
            "claude": f".claude/projects/{slug}/1.jsonl",
            "codex": f".codex/sessions/2026/12/01/rollout-{slug}.jsonl",
            "gemini": f".gemini/tmp/{slug}/chats/session-1.jsonl",
        }[tool]
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(as_lines(records or RECORDS[tool](folder)))
    if tool == "gemini":
        (file.parents[1] / ".project_root").write_text(str(folder), "utf-8")
    return file
