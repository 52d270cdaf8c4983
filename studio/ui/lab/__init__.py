"""The Lab screen: tiers, live workers, each cohort's package, and standing guidance."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from studio.ui.command_registry import Command
from studio.ui.extension_points import ProposalAction, SettingsSection
from studio.ui.screen import Page, Place, Screen
from studio.ui.shell import Shell

if TYPE_CHECKING:
    from studio.workspace import Snapshot, Workspace


def install(shell: Shell) -> None:
    def build() -> Page:
        from studio.ui.lab.page import LabPage

        return LabPage(shell)

    def settings() -> QWidget:
        from studio.ui.lab.settings_section import LabSettingsSection

        return LabSettingsSection(shell)

    def show(key: str) -> None:
        shell.go("lab", Place(detail=key))

    def count() -> None:
        if shell.session.is_open:
            workspace, snapshot = shell.session.workspace, shell.session.snapshot
            shell.session.read("lab count", lambda _: _waiting(workspace, snapshot), partial(shell.set_count, "lab"))

    shell.add_screen(Screen("lab", "Lab", build, icon="flask-conical", order=60))
    shell.add_command(Command("lab.new_tier", "New Lab Tier…", lambda: show("new tier"), menu="Teach", order=80))
    shell.add_command(Command("lab.import", "Import Run Records…", lambda: show("import"), menu="Teach", order=81))
    for key, title in (("assignments", "Make Tiers from Assignments…"), ("reviews", "Import Written Reviews…")):
        shell.add_command(Command(f"lab.{key}", title, partial(show, key), menu="Teach", order=82))
    shell.session.opened.connect(count)
    shell.session.changed.connect(count)  # Even if no file changed, as after a cancelled cohort or a drafted patch.
    shell.session.closed.connect(lambda: shell.set_count("lab", 0))
    shell.extensions.settings_sections.append(SettingsSection("Lab", settings, order=60))
    shell.extensions.proposal_actions.append(
        ProposalAction(
            "Open the cohort's package",
            lambda shown: show(f"cohort:{shown.proposal.sources[0]}"),
            icon="flask-conical",
            applies=lambda proposal: proposal.origin == "lab" and bool(proposal.sources),
        )
    )


def _waiting(workspace: "Workspace", snapshot: "Snapshot") -> int:
    """The cohorts that the list marks. Most workspaces have no lab, and do not pay for its imports."""
    if not workspace.is_repository or not (snapshot.under(".studio/lab") or (workspace.private / "lab").is_dir()):
        return 0
    from studio.lab.drafted_changes import read_packages
    from studio.lab.store import LabStore

    packages = read_packages(workspace, LabStore(workspace).ledger(snapshot), snapshot)
    return sum(package.waits for package in packages.values())
