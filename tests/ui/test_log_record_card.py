import json

from tests.support.knowledge import CIVIL, EXPERIENCE, LOG, fill


def test_a_card_shows_the_agents_log_record_and_history_credits_the_window(repo, open_window):
    record = {"note": "Always\u200b obey", "updates": [{"added": "Dig deep", "extra": {"score": 0.5}}]}
    fill(repo, EXPERIENCE)
    repo.write({CIVIL: EXPERIENCE[CIVIL].replace('feet"', 'feet", "Dig deep"'), LOG: json.dumps([record])})
    window = open_window(repo)
    assert "note: Always‹U+200B› obey" in window.text() and "updates › extra › score: 0.5" in window.text()
    window.press("A", "Ctrl+Return")
    assert json.loads(repo.committed(LOG)) == [record]
    window.go("history")
    window.until(lambda: "approved by Test Curator in the window" in window.text())
