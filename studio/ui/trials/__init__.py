"""Trial cases, and trying a proposal or an iteration before and after."""

from functools import partial

from PySide6.QtWidgets import QWidget

from studio.ui.command_registry import Command
from studio.ui.extension_points import Committed, ProposalAction, ProposalPanel, SettingsSection
from studio.ui.screen import Page, Place, Screen
from studio.ui.shell import Shell
from studio.ui.trials.inbox_panels import NotTried, RegressionWarning, TrialStatus, try_proposal
from studio.ui.widgets.cards import Link


def install(shell: Shell) -> None:
    def page() -> Page:
        from studio.ui.trials.page import TrialsPage

        return TrialsPage(shell)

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
    extensions, try_it = shell.extensions, partial(try_proposal, shell)
    extensions.proposal_actions.append(ProposalAction("Try before and after", try_it, "flask-conical", prominent=True))
    extensions.proposal_panels.append(ProposalPanel(partial(NotTried, shell), "evidence"))
    extensions.proposal_panels.append(ProposalPanel(partial(TrialStatus, shell), "above"))
    extensions.proposal_panels.append(ProposalPanel(partial(RegressionWarning, shell), "footer"))
    extensions.after_commit.append(offer_case)
    extensions.settings_sections.append(SettingsSection("Trials", settings, 40))
