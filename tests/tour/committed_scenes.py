"""Reviewing a branch, and catching up."""

NOTES = "# Notes\n\n- Run the tests before you push.\n"


def scene_committed(visit, repo):
    repo.commit({"AGENTS.md": NOTES, "app.py": "LOCK_AFTER = 300\n"})
    repo.git("switch", "-c", "lock-sooner")
    lesson = "- A sent invoice locks after `LOCK_AFTER` seconds, so freeze the clock in tests.\n"
    repo.commit({"AGENTS.md": NOTES + lesson, "app.py": "LOCK_AFTER = 30\n"}, "Lock invoices sooner")
    repo.git("switch", "main")
    window = visit(repo)
    window.menu("Review", "Changed Without Review…")
    window.glance("catch-up")
    window.click("Branch")
    window.look("branches")
    window.click("Review")
    window.look("review")
