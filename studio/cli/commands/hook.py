"""Answer a coding agent's hook, read from standard input, with the lessons that fit. It always exits with 0."""

import argparse
import json
import logging
import os
import sys
import threading
from contextlib import closing
from pathlib import Path

from studio.actions.hook_events import answer_event
from studio.actions.recalling import workspace_around
from studio.cli.arguments import Arguments
from studio.cli.output import Output, tell
from studio.errors import StudioError
from studio.workspace import Workspace

_log = logging.getLogger(__name__)
_SECONDS = 8
_MOST_BYTES = 16 * 1024 * 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", metavar="TOOL", help="claude, codex or gemini")
    parser.add_argument("--agent", default="", metavar="NAME", help="only this agent's lessons")


def run(args: Arguments) -> Output:
    printed: list[str] = []
    worker = threading.Thread(target=lambda: printed.append(_answer(args)), daemon=True)
    worker.start()
    worker.join(_SECONDS)
    if worker.is_alive():
        tell(f"No lessons were added, because that took more than {_SECONDS} seconds.")
        os._exit(0)  # An ordinary exit could wait for the streams that the worker holds.
    return Output(json.loads(printed[0] or "{}"), printed[0], exact=True)


def _answer(args: Arguments) -> str:
    try:
        event = _read_event()
        cwd = event.get("cwd")
        named = args.workspace_folder != Path()
        folder = args.workspace_folder if named else workspace_around(Path(cwd if isinstance(cwd, str) else ""))
        with closing(Workspace(folder)) as workspace:
            if not workspace.is_repository or (named and isinstance(cwd, str) and _is_elsewhere(workspace, Path(cwd))):
                return ""
            answer = answer_event(workspace, args.tool, event, args.agent)
        return json.dumps(answer) + "\n" if answer else ""
    except StudioError as error:
        tell(error.message)
    except Exception:  # Whatever it is, the person's message must go through.
        _log.exception("The hook failed")
    return ""


def _read_event() -> dict[str, object]:
    try:
        event = json.loads(sys.stdin.buffer.read(_MOST_BYTES))
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        raise StudioError("The hook needs the tool's event on standard input, as a JSON object of at most 16 MB.")
    return event


def _is_elsewhere(workspace: Workspace, cwd: Path) -> bool:
    """A hook in a person's own settings also runs in their other projects."""
    if cwd.resolve().is_relative_to(workspace.repository.top):
        return False
    with closing(Workspace(cwd)) as other:
        return not other.is_repository or other.repository.common_dir != workspace.repository.common_dir
