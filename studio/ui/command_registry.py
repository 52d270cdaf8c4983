"""Every command of the window, once: the menu bar, shortcuts and the command palette all come from here."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

MENUS = ("File", "Edit", "View", "Review", "Teach", "Team", "Help")


@dataclass(frozen=True)
class Action:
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
        self._entries: dict[str, tuple[Action, QAction]] = {}
        self._switched_off: set[str] = set()
        self._screen, self._is_open = "", False

    def add(self, action: Action) -> QAction:
        item = QAction(action.text.replace("&", "&&"), self._window)
        # The keypad's Enter is another key to Qt, and the same one to people.
        keys = dict.fromkeys(action.shortcut.replace(*swap) for swap in (("Enter", "Return"), ("Return", "Enter")))
        item.setShortcuts([QKeySequence(key) for key in keys if key])
        roles = {"settings": QAction.MenuRole.PreferencesRole, "quit": QAction.MenuRole.QuitRole}
        item.setMenuRole((roles | {"about": QAction.MenuRole.AboutRole}).get(action.id, QAction.MenuRole.NoRole))
        item.triggered.connect(lambda: action.run())
        item.setEnabled(self._works(action))
        self._entries[action.id] = (action, item)
        self._window.addAction(item)
        return item

    def fill_menus(self) -> None:
        """Once every feature has added its actions."""
        for name in MENUS:
            entries = sorted((e for e in self._entries.values() if e[0].menu == name), key=lambda e: e[0].order)
            menu = QMenu("Tea&m" if name == "Team" else f"&{name}", self._window)
            for index, (action, item) in enumerate(entries):
                if index and action.order // 10 != entries[index - 1][0].order // 10:
                    menu.addSeparator()
                menu.addAction(item)
            self._window.menuBar().addMenu(menu).setVisible(bool(entries))

    def everything(self) -> list[Action]:
        return [action for action, _ in self._entries.values()]

    def available(self) -> list[Action]:
        return [action for action, item in self._entries.values() if item.isEnabled()]

    def item(self, action_id: str) -> QAction:
        """To put an action in a context menu."""
        return self._entries[action_id][1]

    def trigger(self, action_id: str) -> None:
        self.item(action_id).trigger()

    def set_enabled(self, action_id: str, enabled: bool) -> None:
        if enabled != (action_id in self._switched_off):
            return
        (self._switched_off.discard if enabled else self._switched_off.add)(action_id)
        action, item = self._entries[action_id]
        item.setEnabled(self._works(action))

    def set_context(self, screen: str, is_open: bool) -> None:
        self._screen, self._is_open = screen, is_open
        for action, item in self._entries.values():
            item.setEnabled(self._works(action))

    def _works(self, action: Action) -> bool:
        in_place = action.screen in ("", self._screen) and (self._is_open or not action.needs_workspace)
        return in_place and action.id not in self._switched_off
