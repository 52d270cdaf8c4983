from PySide6.QtWidgets import QSpinBox

from studio.ui.screen import Place
from tests.support.editing import my_edits
from tests.support.model_replies import verdicts

HALVES = {
    "verdict": "no longer true",
    "reason": "The rate halves at <b>50</b> percent.",
    "path": "sitepay/retainage.py",
    "line": 5,
    "quote": "return 10 if percent_complete < 50 else 5",
    "passage": "to the last",
    "correction": "until half the work is done",
}


def test_a_models_verdicts_show_in_the_table_and_its_wording_can_be_used(open_window, sample, model_server):
    w = open_window(sample)
    page = w.go("curate", Place(agent="billing"))
    w.click("Check with a model…")
    assert "needs a model" in w.text() and not w.find("Check").isEnabled()
    w.click("Cancel")

    model_server.configure()
    model_server.respond = verdicts({"same retainage": HALVES, "Say why": {"verdict": "general advice"}})
    w.click("Check with a model…")
    assert "7 lessons to examine. Expect about 2 calls" in w.text()
    w.find("Use at most", QSpinBox).setValue(90_000)
    w.click("Check")
    assert "1 no longer true, 5 unsure, 1 general advice. 7 of 7 examined, in 1 call" in w.banner
    w.click("Adds little 1")
    assert [page.table.columns[0].text(row) for row in page.table.rows] == ["Say why a payment is short"]
    w.click("All")
    page.table.select(next(row.key for row in page.table.rows if "same retainage" in row.entry.title))
    w.idle()
    assert "model-judged" in w.text() and HALVES["reason"] in w.text() and w.find("sitepay/retainage.py:5")
    assert "The rate is ten percent from the first invoice until half" in w.find("Suggested wording").toPlainText()
    w.click("Use the suggested wording")
    (change,) = my_edits(sample)
    assert "first invoice until half the work is done." in change.after

    w.click("Check with a model…")
    assert "Every lesson has been judged" in w.text() and not w.find("Check").isEnabled()
    w.click("Cancel")
