"""Teaching, tidying, trials and the lab, with a scripted model."""

import threading
from contextlib import contextmanager

from PySide6.QtWidgets import QApplication

from studio.ui.screen import Place
from tests.support.lab import FIRST_MESSAGES, MARKDOWN_LAB, Cast, needs_bubblewrap, read_review
from tests.support.model_replies import add, lessons, remove
from tests.support.model_server import Fault

CONVERSATION = "User: How deep?\nAI: Two feet.\nUser: No, sewers lie deeper.\nAI: Yes.\nUser: Thank you"


@contextmanager
def under_way(window, server, button, reply, after=0):
    """Presses `button`, and keeps the model waiting once it has given `after` answers."""
    asked, go_on, before = threading.Event(), threading.Event(), len(server.requests)

    def respond(request):
        if len(server.requests) > before + after:
            asked.set()
            go_on.wait(60)
        return reply(request)

    server.respond = respond
    window.click(button, wait=False)
    window.until(asked.is_set)
    yield
    go_on.set()
    window.idle()


def scene_teach(visit, sample, model_server):
    window = visit(sample)
    window.click("Teach…")
    window.click("Propose my words")
    window.look("no-model")
    window.turn_to("Conversation")
    window.glance("no-conversation")
    model_server.configure()
    window.go("settings")
    window.look("model-settings")
    window.go("inbox")
    window.click("Teach…")
    window.turn_to("Conversation")
    QApplication.clipboard().setText(CONVERSATION)
    window.click("Paste")
    window.look("conversation")
    window.click("Let the model read the whole conversation, and find the corrections itself")
    window.look("picking-corrections")
    window.turn_to("Benchmarks")
    window.look("benchmarks")
    window.turn_to("Feedback")
    window.type("Question", "How deep is the manhole?")
    window.type("Your feedback", "Too shallow. Read the profile.")
    window.look("feedback")
    reply = lessons(add("civil.json learned", "Read depths from the profile."), summary="Depths come from the profile")
    with under_way(window, model_server, "Propose lessons", reply):
        window.click("Jobs", wait=False)
        window.glance("learning")
    window.look("learned")
    window.click("Review", window.shell.banner)
    window.click("What was sent")
    window.glance("what-was-sent")
    window.click("More")
    window.menu("Send back to the model…")
    window.type("Comment", "Say which sheet.")
    window.look("send-back")
    model_server.reply(Fault(401))
    window.click("Send back")
    window.click("Jobs")
    window.glance("failed")
    window.click("Teach…")
    window.turn_to("Unfinished")
    window.look("unfinished")
    window.click("Discard…")
    window.glance("discard")


def scene_reflect(visit, sample, model_server):
    sample.write({"sitepay/retainage.py": sample.read("sitepay/retainage.py") + "\nHOLDBACK_PERCENT = 5\n"})
    window = visit(sample)
    window.menu("Teach", "Tidy an Agent…")
    window.glance("tidy-needs-a-model")
    model_server.configure()
    window.menu("Teach", "Reflect on a Task…")
    window.type("Task", "Rename retainage")
    window.look("task")
    window.click("Show 1 changed file")
    window.glance("code")
    reply = lessons(add("gotchas.md", "Holdback and retainage are the same thing.", title="Two names"))
    with under_way(window, model_server, "Reflect", reply):
        window.look("reflecting")
    window.click("Review", window.shell.banner)
    window.look("reflected")
    window.menu("Teach", "Tidy an Agent…")
    window.choose("Agent", "billing")
    window.look("tidy")
    with under_way(window, model_server, "Tidy", lessons(remove("only one file", source="duplicate"))):
        window.look("tidying")
    window.click("Review", window.shell.banner)
    window.look("tidied")


def scene_trials(visit, sample, model_server):
    window = visit(sample)
    window.click("Try before and after")
    window.look("no-model")
    model_server.configure()
    window.click("Back")
    window.click("Try before and after")
    window.look("ready")

    def answer(request):
        return "The slab is 8 inches thick." if "8 inches" in request.instructions else "Perhaps 5 inches."

    with under_way(window, model_server, "Run trial", answer, after=2):
        window.look("running")
    window.click("Worse")
    window.read_on("answers")
    window.click("Back")
    window.look("in-the-inbox")
    window.menu("View", "Trial Cases")
    window.look("cases")
    for button in ("Edit", "Import…", "Delete case"):
        window.click(button)
        window.glance(button[:6].lower())


def scene_lab(visit, sample):
    window = visit(sample)
    window.go("lab")
    window.read_on("grid")
    window.go("lab", Place(detail="tier:tier-1"))
    window.read_on("tier")
    for menu in ("Set phase", "Add results"):
        window.drop_down(menu)
        window.glance("menu")
    window.drop_down("Add results")
    window.menu("Enter a cohort's result…")
    window.glance("enter-a-result")
    window.menu("Teach", "Import Run Records…")
    window.glance("import")
    window.click("Show commands")
    window.glance("commands")
    window.click("Edit…")
    window.read_on("edit-tier")
    window.click("Remove tier")
    window.glance("remove-tier")
    window.click("Cancel")
    window.go("lab", Place(detail="guidance"))
    window.read_on("guidance")
    window.click("Edit…")
    window.glance("edit-guidance")
    window.go("lab", Place(detail="cohort:tier-2-c"))
    window.read_on("summary")
    for tab in ("Log", "Drafts", "Runs"):
        window.turn_to(tab)
        window.look(tab.lower())
    window.click("Steps")
    window.drop_down("Export")
    window.glance("steps")
    for button in ("Overrule…", "New experiment…", "Graduate tier…"):
        window.click(button)
        window.glance("note")


def scene_markdown_lab(visit, repo, model_server):
    repo.commit(MARKDOWN_LAB)
    model_server.respond = read_review
    model_server.configure()
    window = visit(repo)
    window.go("lab")
    window.click("From assignment files…")
    window.type("File or folder", "assignments")
    window.look("assignments")
    window.click("Make tiers")
    window.menu("Teach", "Import Written Reviews…")
    window.type("File or folder", "reviews")
    window.look("reviews")
    window.click("Continue")
    window.click("Fill in with the model")
    window.until(lambda: "Filled in by" in window.text())
    window.look("confirm")
    window.click("Confirm")
    window.click("Import")
    window.click("Tier 1: Sending, iteration 0")
    window.look("entered")
    window.click("Correct…")
    window.glance("correct")


@needs_bubblewrap
def scene_cohort(visit, sample, model_server):
    Cast(model_server, FIRST_MESSAGES)
    model_server.configure()
    window = visit(sample)
    window.go("lab", Place(detail="tier:tier-1"))
    window.click("Run cohort…")
    window.click("Split with a variant")
    window.type("Variant", "Queue three orders, and take one.")
    window.look("run")
    with under_way(window, model_server, "Accept and run", model_server.respond, after=12):
        window.until(lambda: "Working" in window.text())
        window.click("Jobs", wait=False)
        window.glance("jobs")
        window.look("live")
    window.look("finished")
    window.turn_to("Drafts")
    window.look("drafts")
    window.click("Review in Inbox")
    window.look("in-the-inbox")
    window.press("A", "Ctrl+Return")
    window.go("lab")
    window.click("Put on a branch…")
    window.glance("branch")
    window.click("Rerun with them…")
    window.glance("rerun")
    window.click("Run again…")
    with under_way(window, model_server, "Run", model_server.respond, after=3):
        window.until(lambda: "Working" in window.text())
        window.click("Cancel cohort")
    window.look("cancelled")
    window.click("Discard…")
    window.glance("discard")
