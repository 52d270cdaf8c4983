"""The manual's pictures, under their own names: `python -m tests.tour docs/images --only manual`."""

import os
from pathlib import Path

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QPainter

from studio.ui.inbox.review_card import ReviewCard
from studio.ui.theme import color
from tests.tour.browsing_scenes import GOTCHAS, show_entry

WHOLE_WINDOW = (1360, 820)
FOOT_HEIGHT = 94


def keep(window, name, part=None):
    window.pause()
    picture = window.shell.grab(part or window.shell.rect())
    with QPainter(picture) as painter:
        painter.setPen(color("control_border"))
        painter.drawRect(picture.rect().adjusted(0, 0, -1, -1))
    assert picture.save(str(Path(os.environ["TOUR_FOLDER"], f"{name}.png")))


def keep_foot(window, name):
    """The banner, and the row of buttons above it."""
    window.pause()
    assert window.banner
    whole = window.shell.rect()
    keep(window, name, whole.adjusted(0, whole.height() - FOOT_HEIGHT, 0, 0))


def scene_manual_first_start(visit):
    keep_foot(visit(), "first-start")


def scene_manual(visit, sample, tmp_path):
    sample.git("init", "-q", "--bare", str(tmp_path / "team.git"))
    sample.git("remote", "add", "origin", str(tmp_path / "team.git"))
    sample.git("push", "-qu", "origin", "main")
    window = visit(sample)
    small = window.shell.size()
    window.shell.resize(small.width(), WHOLE_WINDOW[1])
    window.pause()
    cards = sorted((card for card in window.shell.findChildren(ReviewCard) if card.isVisible()), key=lambda c: c.index)
    first, second = (QRect(card.mapTo(window.shell, QPoint()), card.size()) for card in cards[:2])
    keep(window, "first-changes", first.united(second).adjusted(-10, -10, 10, 10))
    window.shell.resize(*WHOLE_WINDOW)
    window.press("A")
    keep(window, "inbox")
    show_entry(window, GOTCHAS, 1)
    window.until(lambda: "Still true" in window.text())
    keep(window, "knowledge")
    window.go("inbox")
    window.press("A", "R", "Ctrl+Return")
    window.shell.resize(small)
    keep_foot(window, "first-send")


def scene_manual_overview(visit, sample):
    window = visit(sample)
    window.shell.resize(*WHOLE_WINDOW)
    page = window.go("overview")
    window.until(lambda: page.state.doubts)
    keep(window, "overview")
