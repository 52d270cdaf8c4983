"""Working with a team: Open from URL, the Sync button, sharing and comments, and who decided what."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from studio.ui.command_registry import Command
from studio.ui.extension_points import ProposalAction, ProposalPanel, SettingsSection, ShownProposal, WelcomeOption
from studio.ui.screen import Page, Screen
from studio.ui.shell import Shell
from studio.ui.sync.sync_button import SyncButtons

if TYPE_CHECKING:
    from studio.workspace.records import Proposal


def install(shell: Shell) -> None:
    team = SyncButtons(shell)

    def open_url() -> None:
        from studio.ui.sync.open_url_dialog import OpenUrlDialog

        OpenUrlDialog(shell, team.sign_in).open()

    def share(shown: ShownProposal) -> None:
        from studio.ui.sync.discussion import share_proposal

        share_proposal(shell, shown.proposal)

    def can_be_shared(proposal: "Proposal") -> bool:
        has_a_team = not shell.session.workspace.repository.is_private
        return has_a_team and proposal.rights != "shared" and not proposal.kind.why_private

    def comment(shown: ShownProposal) -> None:
        from studio.ui.sync.discussion import CommentDialog

        CommentDialog(shell, shown.proposal).open()

    def discussion(shown: ShownProposal) -> QWidget | None:
        if shown.proposal.rights != "shared":
            return None
        from studio.ui.sync.discussion import Discussion

        return Discussion(shell, shown.proposal)

    def decisions() -> Page:
        from studio.ui.sync.decisions_page import DecisionsPage

        return DecisionsPage(shell)

    def settings() -> QWidget:
        from studio.ui.sync.settings_section import TeamSettingsForm

        return TeamSettingsForm(shell)

    shell.add_to_top_bar(team.buttons, "right", 20)
    shell.add_screen(Screen("decisions", "Who Decided What", decisions))
    for command in (
        Command("open_url", "Open from URL…", open_url, "File", icon="globe", order=11, needs_workspace=False),
        Command("sync", "Sync", team.sync, "Team", "Ctrl+Shift+Y", "refresh-cw", 10),
        Command("team.check", "Check for the Team's Changes", team.check, "Team", icon="download", order=11),
        Command("team.decisions", "Who Decided What", lambda: shell.go("decisions"), "Team", icon="users", order=20),
    ):
        shell.add_command(command)
    extensions = shell.extensions
    extensions.welcome_options.append(WelcomeOption("Open from URL…", open_url, "globe"))
    for offered in (
        ProposalAction("Share with the team", share, "share-2", can_be_shared),
        ProposalAction("Add a comment…", comment, "message-square", lambda p: p.rights == "shared"),
    ):
        extensions.proposal_actions.append(offered)
    extensions.review_branch_openers.append(team.offer_to_accept)
    extensions.after_commit.append(team.offer_to_send)
    extensions.proposal_panels.append(ProposalPanel(discussion, "above"))
    extensions.settings_sections.append(SettingsSection("Team", settings, 30))
