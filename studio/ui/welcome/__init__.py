"""Finding a workspace to open: the first start, Open Folder, the recent list, and folders that are not ready yet."""

from studio.ui.command_registry import Command
from studio.ui.screen import Page, Screen
from studio.ui.shell import Shell
from studio.ui.welcome.opener import Opener
from studio.user_files import data_folder

_SAMPLE = "This is an invented sample, yours to try anything in. For real work:"


def install(shell: Shell) -> None:
    opener = Opener(shell)

    def introduce_the_sample() -> None:
        if shell.session.folder.name == "sample-workspace" and shell.session.folder.parent == data_folder():
            ways = [(option.text, option.run) for option in shell.extensions.welcome_options]
            shell.banner.info(_SAMPLE, ("Open Folder…", opener.choose_folder), *ways)

    def build_welcome() -> Page:
        from studio.ui.welcome.page import WelcomePage

        return WelcomePage(shell, opener)

    def build_starter() -> Page:
        from studio.ui.welcome.starter_page import StarterPage

        return StarterPage(shell)

    shell.session.opened.connect(introduce_the_sample)
    shell.add_screen(Screen("welcome", "Welcome", build_welcome, needs_workspace=False))
    shell.add_screen(Screen("starter", "Add a Starter", build_starter))
    for name, text, run, key, icon, order in (
        ("open", "Open Folder…", opener.choose_folder, "Ctrl+O", "folder-open", 10),
        ("recent", "Recent Workspaces", lambda: shell.go("welcome"), "Ctrl+Shift+O", "clock", 16),
        ("sample", "Open the Sample", opener.open_sample, "", "book-open", 17),
    ):
        shell.add_command(Command(name, text, run, "File", key, icon, order, needs_workspace=False))
    shell.add_command(Command("starter", "Add a Starter…", lambda: shell.go("starter"), "File", icon="plus", order=18))
    shell.add_command(Command("close", "Close Workspace", opener.close, "File", order=19))
