from studio.lab.hint_timing import StuckWatch, Thresholds


def fail(watch, *topics):
    for topic in topics:
        watch.failed(topic)


def test_failures_at_different_things_do_not_add_up():
    watch = StuckWatch(Thresholds())
    fail(watch, "a", "b", "c", "a")
    assert watch.hint_due(60) is None


def test_progress_elsewhere_neither_clears_failures_nor_starts_the_levels_again():
    watch = StuckWatch(Thresholds())
    for now in (10, 20, 30):
        watch.progressed("editing", now)
        fail(watch, "testing")
    watch.hinted(watch.hint_due(30), 30)
    watch.progressed("editing", 200)
    assert watch.hint_due(200) is None
    fail(watch, "testing")
    assert watch.hint_due(210).level == 2


def test_a_new_trouble_after_progress_starts_at_level_one():
    watch = StuckWatch(Thresholds(failed_attempts=1, escalation_seconds=5))
    fail(watch, "a")
    watch.hinted(watch.hint_due(0), 0)
    watch.hinted(watch.hint_due(5), 5)
    watch.progressed("a", 6)
    assert watch.hint_due(100) is None
    fail(watch, "b")
    assert (watch.hint_due(100).level, watch.hint_due(100).topic) == (1, "b")
