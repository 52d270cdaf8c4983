"""Trial cases, and trying a proposal or an iteration before and after."""

from PySide6.QtWidgets import QWidget

from studio.ui.command_registry import Command
from studio.ui.extension_points import Committed, ProposalAction, ProposalPanel, SettingsSection, ShownProposal
from studio.ui.screen import Page, Place, Screen
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Link


def install(shell: Shell) -> None:
    def page() -> Page:
        from studio.ui.trials.page import TrialsPage

        return TrialsPage(shell)

    def try_it(shown: ShownProposal) -> None:
        from studio.ui.trials.inbox_panels import try_proposal

        try_proposal(shell, shown)

    def not_tried(shown: ShownProposal) -> QWidget:
        from studio.ui.trials.inbox_panels import NotTried

        return NotTried(shell, shown)

    def status(shown: ShownProposal) -> QWidget:
        from studio.ui.trials.inbox_panels import TrialStatus

        return TrialStatus(shell, shown)

    def warning(shown: ShownProposal) -> QWidget:
        from studio.ui.trials.inbox_panels import RegressionWarning

        return RegressionWarning(shell, shown)

    def offer_case(committed: Committed) -> Link | None:
        asked = [proposal for proposal in committed.proposals if proposal.query.strip()]

        def keep() -> None:
            from studio.ui.trials.case_dialogs import keep_as_cases

            keep_as_cases(shell, asked)

        return ("Keep as a trial case" if len(asked) == 1 else "Keep as trial cases", keep) if asked else None

    def settings() -> QWidget:
        from studio.ui.trials.settings_section import TrialSettingsForm

        return TrialSettingsForm(shell)

    shell.add_screen(Screen("trials", "Trials", page))
    shell.add_command(
        Command("trials", "Trial Cases", lambda: shell.go("trials", Place()), "View", "", "list-checks", 41)
    )
    extensions = shell.extensions
    extensions.proposal_actions.append(ProposalAction("Try before and after", try_it, "flask-conical", prominent=True))
    extensions.proposal_panels.extend(
        [ProposalPanel(not_tried, "evidence"), ProposalPanel(status, "above"), ProposalPanel(warning, "footer")]
    )
    extensions.after_commit.append(offer_case)
    extensions.settings_sections.append(SettingsSection("Trials", settings, 40))
