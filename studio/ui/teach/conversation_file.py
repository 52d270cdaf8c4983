"""Choosing a conversation's file, and reading it without making the window stutter."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.actions.conversations import READ_IN_A_PROCESS
from studio.child_process import run_in_process
from studio.jobs import Control
from studio.learning.corrections import Conversation, find_corrections
from studio.ui.widgets.file_chooser import choose_path

_TYPES = "Conversations (*.jsonl *.json *.txt *.md *.log);;All files (*)"


def choose_conversation(parent: QWidget, then: Callable[[Path], object]) -> None:
    choose_path(parent, "file", "Choose a conversation", lambda name: then(Path(name)), types=_TYPES)


def read_conversation(source: Path | bytes, control: Control) -> Conversation:
    large = isinstance(source, Path) and source.is_file() and source.stat().st_size > READ_IN_A_PROCESS
    find = partial(find_corrections, source)
    return run_in_process(control, find) if large else find(control)
