"""Drives the real window as a person does: by menu path, by key, and by the names that a screen reader announces."""

import gc
import sys
import time

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QColor, QKeySequence, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel, QMenu, QTabBar, QWidget

from studio.ui.startup import start_window

PATIENCE = 60


def process_events():
    QCoreApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def stay_in_the_inbox(shell):
    """Asks for the Inbox as each workspace opens, as a person might, so that it does not give way to the Overview."""
    shell.session.opened.connect(lambda: shell.current == "inbox" and shell.go("inbox"))


class Window:
    def __init__(self, folder=None):
        """`folder` is a path or a test Folder. Without one, this is a start with no arguments."""
        self._interpreter = gc.isenabled(), sys.getswitchinterval()
        self.shell = start_window(QApplication.instance(), getattr(folder, "path", folder))
        self.session = self.shell.session
        stay_in_the_inbox(self.shell)
        self.shell.showNormal()  # Whatever the size of the screen, tests see the window at its own.
        self.shell.resize(1360, 820)
        self.shell.activateWindow()
        self.closed = False
        self.idle()

    def until(self, condition):
        """Run the event loop until `condition()` is true, and return its value."""
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline, f"Gave up waiting. The banner says: {self.banner!r}"
            process_events()
            time.sleep(0.002)
        return value

    def idle(self):
        """Wait until no work is under way, including work that finished work starts."""
        for _ in range(3):
            process_events()
            self.until(lambda: self.session.idle)

    def notice_changes(self):
        """Look for outside changes now, as the window does by itself every moment."""
        self.session.look_outside()
        self.idle()

    @property
    def banner(self):
        return self.shell.banner.text()

    def go(self, screen, place=None):
        self.shell.go(screen, place)
        self.idle()
        return self.shell.page(screen)

    def dialogs(self):
        return [dialog for dialog in self.shell.findChildren(QDialog) if dialog.isVisible()]

    def dialog(self):
        return self.until(self.dialogs)[-1]

    def front(self):
        return QApplication.activePopupWidget() or (self.dialogs() or [self.shell])[-1]

    def find_all(self, name, kind=QWidget, within=None):
        """Visible widgets with this accessible name, from top to bottom, in the dialog if one is open."""
        root = within or self.front()
        found = [w for w in root.findChildren(kind) if w.accessibleName() == name and w.isVisible()]
        return sorted(found, key=lambda widget: widget.mapToGlobal(widget.rect().topLeft()).y())

    def find(self, name, kind=QWidget, within=None):
        found = self.find_all(name, kind, within)
        names = {w.accessibleName() for w in (within or self.front()).findChildren(kind) if w.isVisible()}
        assert found, f"Nothing visible is named {name!r}. There are: {sorted(names)}"
        return found[0]

    def click(self, name, within=None, *, wait=True):
        button = self.find(name, QAbstractButton, within)
        assert button.isEnabled(), f"{name!r} is disabled"
        button.click()
        self.idle() if wait else process_events()

    def menu(self, *path, wait=True):
        """`menu("File", "Open Folder…")`. With a pop-up menu open, the path starts there."""
        popup = QApplication.activePopupWidget()
        items = (popup if isinstance(popup, QMenu) else self.shell.menuBar()).actions()
        for name in path:
            by_name = {item.text().replace("&", ""): item for item in items}
            assert name in by_name, f"No {name!r} among {list(by_name)}"
            item = by_name[name]
            owner = next((menu for menu in self.shell.findChildren(QMenu) if menu.menuAction() is item), None)
            items = owner.actions() if owner else []
        assert item.isEnabled(), f"{path} is disabled"
        item.trigger()
        if isinstance(popup, QMenu):
            popup.close()
        self.idle() if wait else process_events()

    def press(self, *keys, wait=True):
        """`press("J", "A", "Ctrl+Return")`."""
        for key in keys:
            front = self.front()
            if not front.isActiveWindow() and front is not QApplication.activePopupWidget():
                front.activateWindow()
                self.until(front.isActiveWindow)
            chord = QKeySequence(key)[0]
            QTest.keyClick(front.focusWidget() or front, chord.key(), chord.keyboardModifiers())
            self.idle() if wait else process_events()

    def type(self, name, text):
        """Replace the text of a line edit or a TextEditor."""
        field = self.find(name)
        field.setFocus(Qt.FocusReason.OtherFocusReason)
        field.selectAll()
        (field.insertPlainText if hasattr(field, "insertPlainText") else field.insert)(text)
        process_events()

    def choose(self, name, text):
        """Pick an item of a drop-down list."""
        box = self.find(name)
        assert box.findText(text) >= 0, f"{name!r} does not offer {text!r}"
        box.setCurrentIndex(box.findText(text))
        self.idle()

    def turn_to(self, title):
        """Show the tab with this title."""
        bars = [bar for bar in self.front().findChildren(QTabBar) if bar.isVisible()]
        [(bar, index)] = [(bar, at) for bar in bars for at in range(bar.count()) if bar.tabText(at) == title]
        bar.setCurrentIndex(index)
        self.idle()

    def drop_down(self, name):
        """Open a button's menu. A click would wait in an event loop of its own until the menu closed."""
        button = self.find(name, QAbstractButton)
        button.menu().popup(button.mapToGlobal(button.rect().bottomLeft()))

    def text(self, within=None):
        """The words of every visible label and button."""
        widgets = (within or self.front()).findChildren(QWidget)
        return "\n".join(w.text() for w in widgets if isinstance(w, QLabel | QAbstractButton) and w.isVisible())

    def settle(self):
        """Let a new size or text reach every layout. It climbs one level of nesting in each round of events."""
        for _ in range(10):
            process_events()

    def screenshot(self, path):
        """Save a picture of the window, with its dialogs and pop-ups drawn inside it."""
        self.settle()
        picture = self.shell.grab()
        with QPainter(picture) as painter:
            for above in filter(None, [*self.dialogs(), QApplication.activePopupWidget()]):
                if isinstance(above, QDialog):
                    painter.fillRect(self.shell.rect(), QColor(128, 128, 128, 110))
                corner, room = self.shell.mapFromGlobal(above.geometry().topLeft()), self.shell.size() - above.size()
                painter.drawPixmap(min(corner.x(), room.width()), min(corner.y(), room.height()), above.grab())
        assert picture.save(str(path))

    def close(self):
        """Quit as the person would. Returns the titles of dialogs that were left open."""
        if self.closed:
            return []
        self.closed = True
        leaked = [dialog.windowTitle() for dialog in self.dialogs()]
        self.shell.close()
        process_events()
        self.shell.deleteLater()
        process_events()
        was_collecting, interval = self._interpreter
        sys.setswitchinterval(interval)
        if was_collecting:
            gc.collect()
            gc.enable()
        return leaked
