"""The Health screen, and the checks that run in the background for it and for the tree."""

from studio.ui.command_registry import Command
from studio.ui.health.monitor import monitor_of
from studio.ui.screen import Page, Screen
from studio.ui.shell import Shell


def install(shell: Shell) -> None:
    def build() -> Page:
        from studio.ui.health.page import HealthPage

        return HealthPage(shell)

    def check_now() -> None:
        monitor_of(shell).check_now()
        shell.go("health")

    shell.add_screen(Screen("health", "Health", build, icon="heart-pulse", order=50))
    shell.add_command(
        Command("health.check", "Check Health Now", check_now, menu="Review", icon="heart-pulse", order=80)
    )
    monitor_of(shell)
