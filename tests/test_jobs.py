import os
import threading
from functools import partial

import pytest

from studio.child_process import run_in_process
from studio.errors import StudioError
from studio.jobs import Control, Jobs, Lane, State
from tests.support import child_work

PATIENCE = 60


def test_twenty_model_jobs_respect_the_limit_and_each_ends_once():
    statuses, started, release = [], threading.Semaphore(0), threading.Event()

    def work(control):
        started.release()
        while not release.is_set():
            control.sleep(0.005)
        return "learned"

    jobs = Jobs(3, statuses.append)
    queued = [jobs.submit(Lane.MODEL, f"Job {number}", work) for number in range(20)]
    assert all(started.acquire(timeout=PATIENCE) for _ in range(3))
    assert [job.status.state for job in queued] == [State.RUNNING] * 3 + [State.QUEUED] * 17
    for job in reversed(queued):
        job.cancel()
    assert {job.wait(PATIENCE).state for job in queued} == {State.CANCELLED}
    release.set()
    again = [job.retry() for job in queued]
    assert {job.wait(PATIENCE).result for job in again} == {"learned"}
    assert sorted(status.id for status in statuses if status.state.finished) == [job.id for job in queued + again]


def test_writes_run_one_at_a_time_in_order():
    order = []

    def write(number, control):
        order.append(number)
        control.sleep(0.001)
        order.append(number)

    jobs = Jobs()
    [jobs.submit(Lane.WRITE, "Write", partial(write, number)) for number in range(10)][-1].wait(PATIENCE)
    assert order == sorted([*range(10)] * 2)


def test_the_latest_read_wins_without_waiting_for_a_slow_one():
    jobs, started, release = Jobs(), threading.Event(), threading.Event()
    slow = jobs.submit(Lane.READ, "Read", lambda _: started.set() or release.wait(PATIENCE), key="tree")
    other = jobs.submit(Lane.READ, "Read", lambda _: release.wait(PATIENCE), key="inbox")
    assert started.wait(PATIENCE)
    assert jobs.submit(Lane.READ, "Read", lambda _: "new", key="tree").wait(PATIENCE).result == "new"
    release.set()
    assert (slow.wait(PATIENCE).state, slow.status.result) == (State.CANCELLED, None)
    assert other.wait(PATIENCE).state is State.DONE


def test_a_bug_becomes_a_plain_error_with_details():
    status = Jobs().submit(Lane.WRITE, "Divide", lambda _: 1 / 0).wait(PATIENCE)
    assert status.state is State.FAILED
    assert "Traceback" in status.error.details
    assert "Traceback" not in status.error.message


def test_nothing_starts_after_shutdown():
    jobs = Jobs()
    jobs.shutdown()
    assert jobs.submit(Lane.MODEL, "Late", lambda _: 1).status.state is State.CANCELLED


def test_a_child_process_reports_progress_and_runs_nothing_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit", "utf-8")
    monkeypatch.chdir(tmp_path)
    seen = []
    assert run_in_process(Control(seen.append), child_work.process_id) != os.getpid()
    assert [progress.text for progress in seen] == ["Working"]


@pytest.mark.parametrize(("work", "message"), [(child_work.refuse, "Not today"), (child_work.die, "stopped before")])
def test_a_child_process_fails_plainly(work, message):
    with pytest.raises(StudioError, match=message):
        run_in_process(Control(), work)


def test_cancelling_kills_the_child_process():
    spinning = threading.Event()
    jobs = Jobs(listener=lambda status: status.progress.text and spinning.set())
    job = jobs.submit(Lane.READ, "Spin", lambda control: run_in_process(control, child_work.spin))
    assert spinning.wait(PATIENCE)
    job.cancel()
    assert job.wait(PATIENCE).state is State.CANCELLED
