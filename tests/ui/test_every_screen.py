"""What holds on every screen and dialog: names for a screen reader, a way there by Tab, and a fit to a small window."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QMenuBar,
    QPlainTextEdit,
    QTabBar,
    QTabWidget,
    QTextBrowser,
    QTextEdit,
    QWidget,
)

from studio.ui.screen import Place
from studio.ui.widgets.diff_view import DiffView

WIDTH, HEIGHT = 1024, 640
COMPOUND = QAbstractItemView | QAbstractSpinBox | QComboBox | QLineEdit | QTabBar
CONTROL = COMPOUND | QAbstractButton | QPlainTextEdit | QTextEdit | DiffView
DIALOGS = (
    "connect",
    *("about", "shortcuts", "open_url", "sync", "teach", "tidy", "verify", "prompt"),
    *("inbox.rejected", "lab.import", "lab.new_tier", "knowledge.include"),
    *(f"knowledge.new_{what}" for what in ("discipline", "file", "skill", "specialist")),
)


def is_part_of_another(widget):
    while (widget := widget.parentWidget()) is not None:
        if isinstance(widget, COMPOUND | QMenuBar):
            return True
    return False


def controls_in(front):
    shown = (widget for widget in front.findChildren(QWidget) if widget.isVisible() and widget.window() is front)
    return [widget for widget in shown if isinstance(widget, CONTROL) and not is_part_of_another(widget)]


def name_of(control):
    return (control.parentWidget() if isinstance(control.parentWidget(), QTabWidget) else control).accessibleName()


def reached_by_tab(window, front):
    front.activateWindow()
    window.until(front.isActiveWindow)
    stops, presses = [], 0
    # Cards are used again as they scroll by, so one control met twice does not end the round, but a third meeting does.
    while not stops or stops.count(stops[0]) < 3:
        QTest.keyClick(front.focusWidget() or front, Qt.Key.Key_Tab)
        presses += 1
        focused = front.focusWidget()
        if not (isinstance(focused, QTextBrowser) and focused in stops[-1:]):  # Tab goes through a text's links.
            stops.append(focused)
        assert presses < 500, f"Tab is trapped at {name_of(stops[-1])!r}"
    return stops


def is_clipped(control, front):
    left = control.mapTo(front, QPoint()).x()
    wanted = control.minimumSizeHint().boundedTo(control.maximumSize())
    narrow = isinstance(control, QAbstractButton) and control.width() < wanted.width()
    flat = isinstance(control, QAbstractButton | QComboBox | QLineEdit) and control.height() < wanted.height()
    return narrow or flat or left < 0 or left + control.width() > front.width()


def faults_in_view(window):
    front, faults = window.front(), []
    for size in ((1360, 820), (WIDTH, HEIGHT)):
        window.shell.resize(*size)
        window.idle()
        window.settle()
        controls = controls_in(front)
        faults += [f"{name_of(each)!r} is clipped at {size}" for each in controls if is_clipped(each, front)]
    assert controls
    needed = front.layout().minimumSize().expandedTo(front.size())
    faults += [f"needs {needed.toTuple()}"] if needed.width() > WIDTH or needed.height() > HEIGHT else []
    faults += [f"a {type(each).__name__} has no name" for each in controls if not name_of(each).strip()]
    reached = reached_by_tab(window, front)
    wanted = (each for each in controls if each.isVisible() and each.isEnabled())
    return faults + [f"Tab misses {name_of(each)!r}" for each in wanted if each not in reached]


def tour(window):
    """Shows one view after another, and gives a name for each."""
    for screen in list(window.shell._screens):
        window.go(screen)
        yield screen
    for row in window.go("inbox").list.rows.rows:
        window.go("inbox", Place(proposal=row.key))
        yield row.title
    gotchas = next(info.path for info in window.session.snapshot.agent("billing").documents if "gotchas" in info.path)
    entry = window.session.snapshot.document(gotchas).entries[-1]
    window.go("knowledge", Place(path=gotchas, locator=entry.locator))
    yield "an entry"
    window.click("Edit")
    yield "an entry's form"
    window.click("Cancel")
    cohorts = window.go("lab").first_focus
    for row in [row for row in cohorts.rows if not row.heading][2:4]:
        cohorts.select(row.key)
        yield row.title
    for action in DIALOGS:
        window.shell.commands.trigger(action)
        dialog = window.dialog()
        yield action
        dialog.reject()


def test_every_control_is_named_reachable_and_inside_a_small_window(open_window, sample):
    window = open_window(sample)
    window.shell.resize(WIDTH, HEIGHT)
    faults = set()
    for view in tour(window):
        faults |= {f"{view}: {fault}" for fault in faults_in_view(window)}
        for tabs in (each for each in window.front().findChildren(QTabWidget) if each.isVisible()):
            for index in range(1, tabs.count()):
                tabs.setCurrentIndex(index)
                faults |= {f"{view}, {tabs.tabText(index)}: {fault}" for fault in faults_in_view(window)}
    assert not faults, "\n".join(sorted(faults))


def test_tab_follows_the_layout_and_scrolls_through_every_card(open_window, sample):
    window = open_window(sample)
    window.shell.resize(WIDTH, HEIGHT)
    window.find("Proposals").setFocus()
    names = []
    while names[-1:] != ["Approve all without warnings"]:
        window.press("Tab")
        focused = window.shell.focusWidget()
        assert 0 < focused.mapTo(window.shell, focused.rect().center()).y() < HEIGHT and len(names) < 50
        names.append(name_of(focused))
    verdicts = [name for name in names if name in ("Whole files", "Approve", "Reject")]
    assert verdicts == ["Whole files", *["Approve", "Reject"] * 3]


def test_a_dialog_makes_room_for_an_error_and_takes_it_back(open_window, sample):
    window = open_window(sample)
    window.menu("File", "Open from URL…")
    dialog, height = window.dialog(), window.dialog().height()
    dialog.show_error("A cause that needs several lines. " * 8)
    window.settle()
    assert not [name_of(each) for each in controls_in(dialog) if is_clipped(each, dialog)]
    dialog.show_error("")
    window.settle()
    assert dialog.height() == height
    dialog.reject()


def test_every_count_of_the_commit_bar_fits_a_small_window(open_window, sample):
    window = open_window(sample)
    window.shell.resize(WIDTH, HEIGHT)
    window.press("A", "R", "J", "A", "K", "K")
    window.settle()
    counts = window.find("Progress")
    assert counts.text().replace("\n", " · ") == "1 approved · 1 rejected · 1 undecided · 1 in other proposals"
    assert counts.size().expandedTo(counts.sizeHint()) == counts.size()
