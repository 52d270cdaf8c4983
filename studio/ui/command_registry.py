"""Every command of the window, once: the menu bar, shortcuts and the command palette all come from here."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

MENUS = ("File", "Edit", "View", "Review", "Teach", "Team", "Help")


@dataclass(frozen=True)
class Command:
    id: str
    text: str
    run: Callable[[], object]
    menu: str = ""
    """One of MENUS. Without one, it has only its shortcut and the palette."""
    shortcut: str = ""
    icon: str = ""
    order: int = 50
    """Its place in the menu. A separator stands between one ten and the next."""
    screen: str = ""
    """It works only while this screen is showing, so screens can give one key different meanings."""
    needs_workspace: bool = True


class CommandRegistry:
    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self._entries: dict[str, tuple[Command, QAction]] = {}
        self._switched_off: set[str] = set()
        self._screen, self._is_open = "", False

    def add(self, command: Command) -> QAction:
        item = QAction(command.text.replace("&", "&&"), self._window)
        # The keypad's Enter is another key to Qt, and the same one to people.
        keys = dict.fromkeys(command.shortcut.replace(*swap) for swap in (("Enter", "Return"), ("Return", "Enter")))
        item.setShortcuts([QKeySequence(key) for key in keys if key])
        roles = {"settings": QAction.MenuRole.PreferencesRole, "quit": QAction.MenuRole.QuitRole}
        item.setMenuRole((roles | {"about": QAction.MenuRole.AboutRole}).get(command.id, QAction.MenuRole.NoRole))
        item.triggered.connect(lambda: command.run())
        item.setEnabled(self._works(command))
        self._entries[command.id] = (command, item)
        self._window.addAction(item)
        return item

    def fill_menus(self) -> None:
        """Once every feature has added its commands."""
        for name in MENUS:
            entries = sorted((e for e in self._entries.values() if e[0].menu == name), key=lambda e: e[0].order)
            menu = QMenu("Tea&m" if name == "Team" else f"&{name}", self._window)
            for index, (command, item) in enumerate(entries):
                if index and command.order // 10 != entries[index - 1][0].order // 10:
                    menu.addSeparator()
                menu.addAction(item)
            self._window.menuBar().addMenu(menu).setVisible(bool(entries))

    def everything(self) -> list[Command]:
        return [command for command, _ in self._entries.values()]

    def available(self) -> list[Command]:
        return [command for command, item in self._entries.values() if item.isEnabled()]

    def item(self, command_id: str) -> QAction:
        """To put a command in a context menu."""
        return self._entries[command_id][1]

    def trigger(self, command_id: str) -> None:
        self.item(command_id).trigger()

    def set_enabled(self, command_id: str, enabled: bool) -> None:
        if enabled != (command_id in self._switched_off):
            return
        (self._switched_off.discard if enabled else self._switched_off.add)(command_id)
        command, item = self._entries[command_id]
        item.setEnabled(self._works(command))

    def set_context(self, screen: str, is_open: bool) -> None:
        self._screen, self._is_open = screen, is_open
        for command, item in self._entries.values():
            item.setEnabled(self._works(command))

    def _works(self, command: Command) -> bool:
        in_place = command.screen in ("", self._screen) and (self._is_open or not command.needs_workspace)
        return in_place and command.id not in self._switched_off
