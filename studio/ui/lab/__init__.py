"""The Lab screen: tiers, live workers, each cohort's package, and standing guidance."""

from PySide6.QtWidgets import QWidget

from studio.ui.command_registry import Command
from studio.ui.extension_points import ProposalAction, SettingsSection
from studio.ui.screen import Page, Place, Screen
from studio.ui.shell import Shell


def install(shell: Shell) -> None:
    def build() -> Page:
        from studio.ui.lab.page import LabPage

        return LabPage(shell)

    def settings() -> QWidget:
        from studio.ui.lab.settings_section import LabSettingsSection

        return LabSettingsSection(shell)

    def show(key: str) -> None:
        shell.go("lab", Place(detail=key))

    shell.add_screen(Screen("lab", "Lab", build, icon="flask-conical", order=60))
    shell.add_command(Command("lab.new_tier", "New Lab Tier…", lambda: show("new tier"), menu="Teach", order=80))
    shell.add_command(Command("lab.import", "Import Run Records…", lambda: show("import"), menu="Teach", order=81))
    shell.extensions.settings_sections.append(SettingsSection("Lab", settings, order=60))
    shell.extensions.proposal_actions.append(
        ProposalAction(
            "Open the cohort's package",
            lambda shown: show(f"cohort:{shown.proposal.sources[0]}"),
            icon="flask-conical",
            applies=lambda proposal: proposal.origin == "lab" and bool(proposal.sources),
        )
    )
