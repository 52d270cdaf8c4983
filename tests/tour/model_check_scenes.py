"""Checking an agent's lessons with a scripted model."""

from studio.ui.screen import Place
from tests.support.model_replies import verdicts
from tests.tour.model_scenes import under_way

_HALVES = {
    "verdict": "no longer true",
    "reason": "The rate now halves once half of the work is done.",
    "path": "sitepay/retainage.py",
    "line": 5,
    "quote": "return 10 if percent_complete < 50 else 5",
    "passage": "to the last",
    "correction": "until half the work is done",
}


def scene_check_with_a_model(visit, sample, model_server):
    model_server.configure()
    window = visit(sample)
    page = window.go("curate", Place(agent="billing"))
    window.click("Check with a model…")
    window.look("before")
    said = {"same retainage": _HALVES, "Say why": {"verdict": "general advice"}}
    with under_way(window, model_server, "Check", verdicts(said)):
        window.look("checking")
    page.table.select(next(row.key for row in page.table.rows if "same retainage" in row.entry.title))
    window.idle()
    window.look("judged")
