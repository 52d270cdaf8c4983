"""What a person does in the window while it is timed. Each runs in a fresh start of the program, given its Driver."""

import time
from functools import partial
from importlib import import_module

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication

from studio.ui.screen import Place

SCREENS = ("overview", "knowledge", "history", "iterations", "health", "lab", "settings", "inbox")
BETWEEN_KEYS = 0.15


def _first_change(driver):
    driver.opened()
    page = driver.shell.page("inbox")
    driver.until(lambda: page.view.proposal.changes)
    return page


def _checked(driver):
    """The checks start by themselves, soon after opening."""
    driver.until(lambda: driver.session.findings)
    driver.idle()


def _indexed(driver):
    driver.press("Ctrl+K")
    palette = driver.shell.focusWidget()
    while not hasattr(palette, "results"):
        palette = palette.parentWidget()
    driver.idle()
    return palette


def _scroll(driver):
    """Turns the wheel over everything in sight that scrolls, and then jumps through it as by dragging its bar."""
    for area in driver.shell.findChildren(QAbstractScrollArea):
        bar = area.verticalScrollBar()
        if not area.isVisible() or not bar.maximum():
            continue
        middle = QPointF(area.viewport().rect().center())
        keys = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
        for _ in range(20):
            QApplication.sendEvent(area.viewport(), QWheelEvent(middle, middle, QPoint(), QPoint(0, -120), *keys))
            driver.wait(0.016)
        for part in range(1, 9):
            bar.setValue(bar.maximum() * part // 8)
            driver.wait(0.05)
    driver.idle()


def _teach(driver):
    """Three lessons at once, through the real SDK."""
    from studio.learning.triggers import Feedback
    from studio.ui.teach.start_jobs import start_jobs

    agents = driver.session.snapshot.agents[:3]
    triggers = [Feedback(kind="feedback", agent=agent.id, feedback="Check the drawing.") for agent in agents]
    state = driver.shell.page("inbox").state
    expected = len(state.pending.proposals) + len(triggers)  # The list folds a repeat of an earlier run.
    start_jobs(driver.shell, triggers, lambda: None, driver.shell.banner.error, driver.shell)
    driver.until(lambda: len(state.pending.proposals) == expected)
    driver.idle()


def first_screen(driver):
    """Milliseconds from launch until the first change is painted or, when none waits, the Overview's figures."""
    shell = driver.shell

    def is_usable():
        if shell.is_showing("overview"):
            return shell.page("overview").state.figures
        return shell.is_showing("inbox") and shell.page("inbox").view.proposal.changes

    driver.painted(shell.activateWindow, is_usable)
    return 1000 * (time.monotonic() - driver.launched)


def overview_shown(driver):
    """Milliseconds from the launch and from the key until it is painted, then from the key until it has the sizes."""
    driver.opened()
    shell, started = driver.shell, time.monotonic()
    from_key = driver.painted(partial(driver.press, "Ctrl+0"), lambda: shell.is_showing("overview"))
    from_launch, page = 1000 * (time.monotonic() - driver.launched), shell.page("overview")
    assert page.agents.table.rows
    driver.painted(bool, lambda: page.state.figures)
    return from_launch, from_key, 1000 * (time.monotonic() - started)


def pauses(driver):
    driver.opened()
    driver.idle()
    driver.shell.open_folder(driver.session.folder)
    driver.idle()
    driver.phase = "checking"
    _checked(driver)
    for screen in SCREENS:
        driver.phase = f"first showing: {screen}"
        driver.shell.go(screen)
        driver.idle()
        driver.phase = f"scrolling: {screen}"
        _scroll(driver)
    for dialog in ("search.palette", "teach.dialog"):
        driver.phase = f"first showing: {dialog}"
        import_module(f"studio.ui.{dialog}")
        driver.idle()
    driver.phase = "running jobs: indexing"
    _indexed(driver).dismiss()
    driver.phase = "running jobs: learning"
    _teach(driver)
    driver.phase = "running jobs: committing"
    driver.press("A", "Ctrl+Return")
    driver.until(lambda: driver.shell.banner.text().startswith("Committed"))
    driver.wait(0.5)
    return driver.pauses


def approve_all(driver):
    """Milliseconds of CPU, from the empty window until every proposal is listed, checked, approved and saved."""
    started = time.process_time()
    page = _first_change(driver)
    page.list.rows.selectAll()
    driver.shell.commands.trigger("inbox.approve_all")
    driver.idle()
    assert len(page.state.decided()) > 0.9 * len(page.state.proposals)
    return 1000 * (time.process_time() - started)


def verdicts(driver, keys):
    view = _first_change(driver).view
    _checked(driver)
    times = []
    for key in keys:
        was = (view.proposal.id, view.index)
        took = driver.painted(partial(driver.press, key), lambda was=was: (view.proposal.id, view.index) != was)
        times.append((view.proposal.id == was[0], took))
        driver.wait(BETWEEN_KEYS)
    return times


def approvals(driver, count):
    page, banner = _first_change(driver), driver.shell.banner
    times = []
    for _ in range(count):
        banner.hide()
        driver.press("A")
        driver.idle()
        act = partial(driver.press, "Ctrl+Return")
        times.append(driver.painted(act, lambda: banner.text().startswith("Committed 1 change")))
    assert page.view.proposal.changes
    return times


def timeline(driver, path):
    """The Knowledge screen stands at the last agent, so that nothing of this file has been read."""
    from studio.ui.history.timeline_panel import TimelinePanel

    driver.opened()
    snapshot = driver.session.snapshot
    driver.shell.go("knowledge", Place(path=snapshot.agents[-1].documents[-1].path))
    driver.idle()
    panel, entry = driver.shell.findChild(TimelinePanel), snapshot.document(path).entries[0]
    times = []
    for _ in range(6):
        panel.show_subject(None)
        driver.wait(BETWEEN_KEYS)
        times.append(driver.painted(partial(panel.show_subject, entry), lambda: panel.list.dots))
    started = time.monotonic()
    assert driver.session.history.of_entry(snapshot, entry).events
    return times, 1000 * (time.monotonic() - started)


def search(driver, queries):
    driver.opened()
    palette = _indexed(driver)
    _checked(driver)
    times = []
    for query in queries:
        palette.field.clear()
        driver.idle()
        for letter in query:
            act = partial(QTest.keyClicks, palette.field, letter)
            times.append(driver.painted(act, lambda: palette.results.query == palette.field.text()))
            driver.wait(0.05)
    return times


def settle(driver, screen):
    driver.opened()
    driver.shell.go(screen)
    _checked(driver)


def whole_file(driver):
    page = _first_change(driver)

    def has_text():
        return any(w.accessibleName() == "Whole file" and w.after for w in page.findChildren(QAbstractScrollArea))

    from_key = driver.painted(partial(driver.press, "W"), has_text)
    return 1000 * (time.monotonic() - driver.launched), from_key


def down_the_table(driver, keys):
    """For each key, the time until the next row is painted, and until its evidence is too."""
    driver.opened()
    snapshot = driver.session.snapshot
    largest = max(snapshot.agents[:20], key=lambda agent: len(list(snapshot.entries(agent))))
    driver.shell.go("curate", Place(agent=largest.id))
    _checked(driver)
    page, times = driver.shell.page("curate"), []
    for key in keys:
        was, evidence, started = page.table.current().key, page.evidence.code.evidence, time.monotonic()
        row = driver.painted(partial(driver.press, key), lambda was=was: page.table.current().key != was)
        driver.painted(
            bool, lambda old=evidence: page.evidence.code.evidence and page.evidence.code.evidence is not old
        )
        times.append((key, row, 1000 * (time.monotonic() - started)))
        driver.wait(BETWEEN_KEYS)
    return times
