"""Works out the edits to a tool's settings that connect a workspace, or disconnect it. Nothing is written here."""

import re
import sys
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from studio.connections.empty_parts import empty_parts_of
from studio.connections.json_settings import JsonSettings
from studio.connections.program import own_program, shell_words
from studio.connections.toml_settings import TomlSettings
from studio.connections.tools import SERVER, ToolSetup
from studio.errors import FileUnreadable, StudioError
from studio.text.encoding import UNKNOWN, UNKNOWN_CAUSE, decode
from studio.user_files import tool_folder
from studio.workspace import Workspace

_LISTING = "--workspaces"
_NO_FILE = "no file"
_SIZE_LIMIT = 50 * 1024 * 1024


@dataclass(frozen=True)
class SettingsEdit:
    path: Path
    before: str
    after: str
    data: bytes | None
    """None removes the file."""
    were_empty: dict[str, str]

    def changed_lines(self) -> tuple[list[str], list[str]]:
        """Those that go and those that come. Their neighbours may hold the person's keys, and only gain a comma."""
        old, new = self.before.splitlines(), self.after.splitlines()
        matcher = SequenceMatcher(None, [line.rstrip(",") for line in old], [line.rstrip(",") for line in new])
        steps = [step[1:] for step in matcher.get_opcodes() if step[0] != "equal"]
        gone = [line for start, stop, _, _ in steps for line in old[start:stop]]
        return gone, [line for _, _, start, stop in steps for line in new[start:stop]]


class _SettingsFile:
    def __init__(self, path: Path, tool: ToolSetup) -> None:
        self.path, self._were_empty = path, empty_parts_of(path)
        data = b""
        try:
            if path.stat().st_size > _SIZE_LIMIT:
                raise FileUnreadable(str(path), "it is over the limit of 50 MB")
            if not path.is_file():
                raise FileUnreadable(str(path), "it is not a file")
            data = path.read_bytes()
        except FileNotFoundError:
            self._were_empty = {_NO_FILE: ""}
        except OSError as error:
            raise FileUnreadable(str(path), error.strerror or str(error)) from None
        self._before, self._encoding = decode(data)
        if self._encoding is UNKNOWN:
            raise FileUnreadable(str(path), UNKNOWN_CAUSE)
        self.settings = (
            TomlSettings(str(path), self._before)
            if path.suffix == ".toml"
            else JsonSettings(str(path), self._before, self._were_empty, comments=tool.allows_comments)
        )

    def edit(self) -> SettingsEdit | None:
        after = self.settings.text
        if after == self._before:
            return None
        if not after and _NO_FILE in self._were_empty:
            return SettingsEdit(self.path, self._before, "", None, {})
        if len(data := self._encoding.encode(after)) > _SIZE_LIMIT:  # It could then never be disconnected.
            raise StudioError(f"Connecting would take {self.path} over the limit of 50 MB, so nothing was changed.")
        return SettingsEdit(self.path, self._before, after, data, self._were_empty)


def plan_edits(workspace: Workspace, tool: ToolSetup, *, remove: bool = False) -> list[SettingsEdit]:
    if workspace.repository.is_private and not remove:
        raise StudioError(
            "Tools connect to a git repository, and this is a plain folder. Connect in the project itself."
        )
    checkout = _main_checkout(workspace)
    folder = (checkout / workspace.repository.prefix).as_posix()
    servers, hooks = tool.servers_file(), tool_folder(tool.id) / tool.hooks_in
    try:
        files = {path: _SettingsFile(path, tool) for path in dict.fromkeys([servers, *[hooks] * bool(tool.events)])}
        _set_server(files[servers].settings, tool, tool.server_keys(checkout), folder, remove)
        for event in tool.events:
            settings = files[hooks].settings
            assert isinstance(settings, JsonSettings)
            _set_hook(settings, tool, event, folder, remove)
    except FileUnreadable as error:
        raise StudioError(f"{error.message} Nothing was changed. Mend the file and try again.") from None
    return [edit for file in files.values() if (edit := file.edit())]


def _main_checkout(workspace: Workspace) -> Path:
    """A connection is for the whole repository, and must outlive a linked worktree."""
    repository = workspace.repository
    main = repository.common_dir.parent
    return main if repository.common_dir.name == ".git" and (main / repository.prefix).is_dir() else repository.top


def _set_server(
    settings: JsonSettings | TomlSettings, tool: ToolSetup, keys: tuple[str, ...], folder: str, remove: bool
) -> None:
    """One server lists every connected workspace, because most tools have one set of servers for all folders."""
    server, arguments = settings.get(keys), settings.get((*keys, "args"))
    is_ours = isinstance(arguments, list) and _LISTING in arguments
    listed = arguments[arguments.index(_LISTING) + 1 :] if is_ours else []
    if remove and folder not in listed:
        return
    if server is not None and not is_ours:
        raise StudioError(
            f"{settings.name} already has a server named {SERVER}, which was set up by hand. Remove or rename it first."
        )
    if remove and listed == [folder]:
        if isinstance(settings, TomlSettings):
            for name in tool.defaults:
                settings.remove_default(name)
        settings.remove(keys)
    elif remove:
        start = arguments.index(_LISTING) + 1
        settings.put((*keys, "args"), arguments[:start] + [each for each in listed if each != folder])
    else:
        command, *start_words = own_program()
        listing = [_LISTING, *listed, *[folder] * (folder not in listed)]
        wanted = {"command": command, "args": [*start_words, "mcp", "--tool", tool.id, *tool.server_options, *listing]}
        if server is None:
            settings.put(keys, wanted)
        for name, value in wanted.items():
            if server is not None and server.get(name) != value:
                settings.put((*keys, name), value)
        if isinstance(settings, TomlSettings):
            for name, default in tool.defaults.items():
                settings.add_default(name, default)


def _set_hook(settings: JsonSettings, tool: ToolSetup, event: str, folder: str, remove: bool) -> None:
    powershell = sys.platform == "win32" and tool.powershell_on_windows
    arguments = shell_words(["hook", tool.id, "-C", folder], powershell=powershell)
    ours = re.compile(rf"studio(?:\.exe)?'? {re.escape(arguments)}(?: \|\| true)?$")
    keys = ("hooks", event)
    found = [
        ((*keys, at, "hooks", place), hook["command"], len(group["hooks"]))
        for at, group in enumerate(settings.items(keys))
        for place, hook in enumerate(_hooks_of(group))
        if isinstance(hook, dict) and ours.search(str(hook.get("command")))
    ]
    if remove:
        for place, _, size_of_group in reversed(found):
            settings.remove(place if size_of_group > 1 else place[:-2])
        return
    program = shell_words(own_program(), powershell=powershell)
    # A version without this command would exit with 2, at which a tool erases the person's message.
    command = f"& {program} {arguments}" if powershell else f"{program} {arguments} || true"
    if not found:
        matcher = {"matcher": tool.events[event]} if tool.events[event] else {}
        settings.append(keys, matcher | {"hooks": [{"type": "command", "command": command, "timeout": tool.timeout}]})
    elif found[0][1] != command:
        settings.put((*found[0][0], "command"), command)


def _hooks_of(group: Any) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []
