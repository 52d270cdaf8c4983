from studio import api
from studio.actions.agent_lessons import AgentLessons
from studio.ui.health import monitor
from tests.support.planted import billing


def test_a_report_reaches_health_while_the_window_is_open(repo, open_window, monkeypatch):
    monkeypatch.setattr(monitor, "_REPORTS_MILLISECONDS", 200)
    monkeypatch.setattr(monitor, "_QUIET_SECONDS", 0)
    repo.commit(billing())
    window = open_window(repo)
    window.go("health")
    AgentLessons(repo.open(), "codex").report(api.recall(repo.path, "webhook")[0].id, "wrong", "They last an hour.")
    window.until(lambda: "reported this as wrong: “They last an hour.”" in window.text())
    window.click("Remove it")
    assert window.find("Review the fix")
