import gc
import logging

import pytest

from tests.support.window import Window


def pytest_configure(config):
    # The offscreen platform remarks on each window feature that it lacks.
    config.addinivalue_line("qt_log_ignore", "^This plugin does not support")
    # On macOS it remarks on how long it took to list the fonts.
    config.addinivalue_line("qt_log_ignore", "^Populating font family aliases")


@pytest.fixture(autouse=True)
def collect_on_this_thread(qapp):
    """As in the app: a collection on a worker could destroy Qt objects there."""
    gc.disable()
    yield
    gc.collect(0)


@pytest.fixture(autouse=True, scope="module")
def collector_restored(qapp):
    yield
    gc.collect()
    gc.enable()


@pytest.fixture
def open_window(qtbot, caplog):
    """`open_window(repo)` starts the real window. An exception in a slot or a job, or a dialog left open, fails."""
    windows = []

    def start(folder=None):
        windows.append(Window(folder))
        return windows[-1]

    yield start
    leaked = [title for window in windows for title in window.close()]
    assert not leaked, f"Dialogs left open: {leaked}"
    from_jobs = [record for record in caplog.get_records("call") if record.name == "studio.jobs"]
    crashes = [record.exc_info for record in from_jobs if record.levelno > logging.DEBUG]
    assert not crashes, f"Background work crashed: {crashes}"
