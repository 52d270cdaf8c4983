"""Where each tool keeps its servers and hooks.

Checked against Claude Code 2.1.358, Codex 0.177.3 and Gemini CLI 0.72.0. Cursor's is from its manual.
"""

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from studio.user_files import tool_folder

SERVER = "knowledge-studio"


@dataclass(frozen=True)
class ToolSetup:
    id: str
    label: str
    reads: str
    """What it gets without a connection."""
    servers_in: str
    hooks_in: str = ""
    events: Mapping[str, str] = field(default_factory=dict)
    """Each with its matcher."""
    timeout: int = 10
    allows_comments: bool = False
    powershell_on_windows: bool = True
    server_options: tuple[str, ...] = ()
    defaults: Mapping[str, int] = field(default_factory=dict)
    """Top-level TOML settings that the server needs, unless the person has chosen a value."""
    next_step: str = "It takes effect in the next conversation."

    @property
    def is_installed(self) -> bool:
        return tool_folder(self.id).is_dir() or shutil.which(self.id) is not None

    def servers_file(self) -> Path:
        return tool_folder(self.id) / self.servers_in

    def server_keys(self, checkout: Path) -> tuple[str, ...]:
        return ("mcp_servers" if self.servers_in.endswith(".toml") else "mcpServers", SERVER)


class _ClaudeCode(ToolSetup):
    def servers_file(self) -> Path:
        return super().servers_file() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home() / self.servers_in

    def server_keys(self, checkout: Path) -> tuple[str, ...]:
        """It looks under the main checkout from every subfolder and linked worktree."""
        return ("projects", checkout.as_posix(), "mcpServers", SERVER)


_ALL = (
    _ClaudeCode(
        "claude",
        "Claude Code",
        "Reads CLAUDE.md and its rules only",
        ".claude.json",
        "settings.json",
        {"UserPromptSubmit": "", "SubagentStart": "", "PreToolUse": "Agent|Task", "SessionStart": "compact|clear"},
        powershell_on_windows=False,
    ),
    ToolSetup(
        "codex",
        "Codex",
        "Reads AGENTS.md only",
        "config.toml",
        "hooks.json",
        {"UserPromptSubmit": ""},
        # Codex goes on without a server that takes over a second to start, as ours does. Marking ours as required
        # would keep Codex from starting at all once the studio was uninstalled.
        defaults={"mcp_optional_startup_grace_ms": 20_000},
        next_step="Start Codex and type /hooks to trust the new hook. It does not run until you have.",
    ),
    ToolSetup(
        "gemini",
        "Gemini CLI",
        "Reads GEMINI.md only",
        "settings.json",
        "settings.json",
        {"BeforeAgent": ""},
        timeout=10_000,  # It counts milliseconds.
        allows_comments=True,
        next_step="It takes effect in the next conversation, in a folder that Gemini CLI trusts.",
    ),
    # It has no hook that can add text to a message, and may start a server in any folder.
    ToolSetup(
        "cursor",
        "Cursor",
        "Reads its rules and AGENTS.md only",
        "mcp.json",
        allows_comments=True,
        server_options=("-C", "${workspaceFolder}"),
        next_step="Restart Cursor to start the server.",
    ),
)
TOOL_SETUPS = {tool.id: tool for tool in _ALL}
