"""What the buttons on a finding do, wherever it is shown."""

from collections.abc import Sequence

from studio.actions.health import propose_fixes, reopen_finding, silence_finding
from studio.checks.finding import ABOUT_TRUTH, Evidence, Finding, Fix
from studio.jobs import Control
from studio.ui.health.monitor import monitor_of
from studio.ui.screen import Place
from studio.ui.shell import Shell

TONES = {"error": "danger", "warning": "warning", "hint": "neutral"}
# Of these one does not say that they are still true, but that they are meant.
_ACCEPTED = {
    "secret": "Not a secret",
    "duplicate": "Keep both",
    "similar": "Keep them apart",
    "conflict": "Both are true",
}


def silencing_label(finding: Finding) -> str:
    return "Still true" if finding.rule in ABOUT_TRUTH else _ACCEPTED.get(finding.rule, "Leave as it is")


def propose(shell: Shell, fixes: Sequence[tuple[Finding, Fix]]) -> None:
    workspace = shell.session.workspace

    def work(_: Control) -> str:
        return propose_fixes(workspace, fixes).id

    def done(proposal_id: str) -> None:
        what = "The fix is" if len(fixes) == 1 else "The fixes are"
        shell.banner.success(f"{what} in the Inbox.", ("Review", lambda: review(shell, proposal_id)))

    shell.session.write("Proposing a fix", work, done)


def review(shell: Shell, proposal_id: str) -> None:
    shell.go("inbox", Place(proposal=proposal_id))


def silence(shell: Shell, finding: Finding) -> None:
    workspace, monitor = shell.session.workspace, monitor_of(shell)

    def work(_: Control) -> None:
        silence_finding(workspace, finding, silencing_label(finding))

    def done(_: None) -> None:
        if monitor.report:
            monitor.publish(monitor.report.silencing(finding))
        if monitor.running:  # That check began before the mark, and would bring the finding back.
            monitor.check_now()
        text = "Marked. This stays quiet until the entry or its evidence changes."
        shell.banner.success(text, undo=lambda: reopen(shell, finding))

    shell.session.write("Marking a finding", work, done)


def reopen(shell: Shell, finding: Finding) -> None:
    workspace = shell.session.workspace

    def work(_: Control) -> None:
        reopen_finding(workspace, finding)

    def done(_: None) -> None:
        shell.banner.success("The mark is removed.")
        monitor_of(shell).check_now()

    shell.session.write("Removing a mark", work, done)


def screen_for(shell: Shell, finding: Finding) -> str:
    """Where the thing that a finding is about can be seen, if anywhere."""
    return "knowledge" if shell.session.snapshot.info(finding.path) else "iterations" * (finding.rule == "iteration")


def show(shell: Shell, place: Finding | Evidence, screen: str = "knowledge") -> None:
    agent = shell.session.snapshot.owner(place.path)
    path = place.path if screen == "knowledge" else ""
    shell.go(screen, Place(agent=agent.id if agent else "", path=path, locator=place.locator))
