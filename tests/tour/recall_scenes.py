"""What recall adds to the window."""

from studio import api
from studio.actions.agent_lessons import AgentLessons


def scene_recall(sample, visit):
    agent = AgentLessons(sample.open(), "claude")
    lesson = api.recall(sample.path, "retainage rounds down")[0]
    agent.report(lesson.id, "wrong", "retainage.py now rounds once, on the invoice total.")
    for reason in ("The bank refused Friday's file.", "It refused another, sent on a holiday."):
        agent.propose("The bank refuses a payment file on a public holiday. Send it the day before.", reason)
    window = visit(sample)
    window.look("agent-proposal")
    window.go("health")
    window.until(lambda: "reported this as wrong" in window.text())
    window.look("reported-wrong")
    window.press("Ctrl+K")
    window.type("Search", "why was the payment less than the invoice")
    window.until(lambda: window.find("Results").rows)
    window.look("closest-lessons")
