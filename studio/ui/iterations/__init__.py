"""The Iterations screen, export, and the Inbox's warning that a draft would start behind."""

from PySide6.QtWidgets import QWidget

from studio.ui.command_registry import Command
from studio.ui.extension_points import ProposalPanel, ShownProposal
from studio.ui.screen import Page, Screen
from studio.ui.shell import Shell


def install(shell: Shell) -> None:
    def page() -> Page:
        from studio.ui.iterations.page import IterationsPage

        return IterationsPage(shell)

    def warning(shown: ShownProposal) -> QWidget | None:
        paths = {path for change in shown.proposal.changes for path in change.paths}
        if not any("current/" in path or "iteration-" in path.lower() for path in paths):
            return None
        from studio.ui.iterations.draft_behind import DraftBehindNotice

        notice = DraftBehindNotice(shell)
        notice.show_for_proposal(shown.proposal)
        return notice

    def export() -> None:
        from studio.ui.iterations.export_dialog import ExportDialog

        if agents := shell.session.snapshot.agents:
            ExportDialog(shell, next((a for a in agents if a.id == shell.session.browsed_agent), agents[0])).open()
        else:
            shell.banner.info("There is no agent here yet.")

    shell.add_command(Command("export", "Export an Agent as Skills…", export, "File", icon="download", order=31))
    shell.add_screen(Screen("iterations", "Iterations", page, icon="layers", order=40))
    shell.extensions.proposal_panels.append(ProposalPanel(warning, "above"))
