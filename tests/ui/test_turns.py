import threading

import pytest
from PySide6.QtWidgets import QLabel, QWidget

from studio.ui.runner import Runner
from studio.ui.widgets.card_column import CardColumn


class Witness(QWidget):
    def __init__(self, seen):
        super().__init__()
        self.seen = seen

    def paintEvent(self, event):
        self.seen.append("painted")


@pytest.fixture
def runner(qapp):
    runner = Runner(qapp)
    yield runner
    runner.shutdown()
    runner.deleteLater()


def shown(qtbot, widget):
    qtbot.addWidget(widget)
    with qtbot.waitExposed(widget):
        widget.show()
    return widget


def test_what_a_step_changed_is_painted_before_the_next_step_and_before_its_work(qtbot, runner):
    seen = []
    witness = shown(qtbot, Witness(seen))

    def step():
        seen.clear()
        witness.update()
        runner.read(None, lambda _: seen.append("work"))
        runner.later(lambda: seen.append("next step"))

    runner.later(step)
    qtbot.waitUntil(lambda: runner.idle)
    assert seen[0] == "painted" and sorted(seen[1:]) == ["next step", "work"]


def test_steps_of_a_closed_workspace_are_dropped(qtbot, runner):
    seen = []
    runner.later(lambda: seen.append("old"))
    runner.abandon()
    runner.later(lambda: seen.append("new"))
    qtbot.waitUntil(lambda: runner.idle)
    assert seen == ["new"]


def test_a_write_that_was_waiting_for_a_paint_still_runs_at_quit(runner):
    written = threading.Event()
    runner.write("Saving", lambda _: written.set())
    assert not written.is_set()
    runner.shutdown()
    assert written.is_set()


def test_a_column_that_is_out_of_time_makes_its_cards_in_later_turns(qtbot, monkeypatch):
    monkeypatch.setattr("studio.ui.widgets.card_column._SECONDS_A_TURN", 0)
    made, waiting = [], []

    def create():
        made.append(QLabel(minimumHeight=100))
        return made[-1]

    column = CardColumn(create, lambda card, at: card.setText(str(at)), QWidget(), QWidget(), later=waiting.append)
    column.resize(300, 400)
    shown(qtbot, column).set_count(1000)
    turns = 0
    while waiting:
        assert len(made) == turns
        turns += 1
        waiting.pop()()
    assert [card.text() for card in made] == ["0", "1", "2", "3"]
