"""The Inbox, where a person's review turns proposals into a commit."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from studio.ui.command_registry import Command
from studio.ui.screen import Page, Screen
from studio.ui.shell import Shell
from studio.ui.widgets.raw_text import raw_text

if TYPE_CHECKING:
    from studio.ui.inbox.page import InboxPage

# Name, menu text, key, place in the Review menu, and what it does.
_COMMANDS: tuple[tuple[str, str, str, int, Callable[[InboxPage], object]], ...] = (
    ("next", "Next Change", "J", 10, lambda page: page.step(1)),
    ("previous", "Previous Change", "K", 11, lambda page: page.step(-1)),
    ("files", "Show or Hide Whole Files", "W", 12, lambda page: page.toggle_files()),
    ("approve", "Approve", "A", 20, lambda page: page.on_change(page.reviewer.approve)),
    ("edit", "Edit", "E", 21, lambda page: page.on_change(page.reviewer.edit)),
    ("reject", "Reject", "R", 22, lambda page: page.on_change(page.reviewer.reject)),
    ("reject_why", "Reject with a Reason", "Shift+R", 23, lambda page: page.on_change(page.reviewer.reject_and_ask)),
    ("clear", "Clear the Verdict", "U", 24, lambda page: page.on_change(page.reviewer.clear)),
    ("approve_all", "Approve All Without Warnings", "Shift+A", 30, lambda page: page.bar.approve_all()),
    ("reject_all", "Reject All Undecided…", "", 31, lambda page: page.reject_all()),
    ("commit", "Commit", "Ctrl+Return", 40, lambda page: page.bar.commit()),
    ("message", "Commit with My Message…", "Ctrl+Shift+Return", 41, lambda page: page.bar.edit_message()),
    ("commit_one", "Commit Only the Selected Proposals", "", 42, lambda page: page.bar.commit_shown()),
    ("stage", "Stage for My Next Commit", "", 43, lambda page: page.bar.stage()),
)


def install(shell: Shell) -> None:
    def build() -> Page:
        from studio.ui.inbox.page import InboxPage

        for name, *_ in _COMMANDS:
            shell.commands.set_enabled(f"inbox.{name}", False)
        return InboxPage(shell)

    def list_proposals() -> None:
        from studio.ui.inbox.state import InboxState

        shell.session.keep(InboxState, shell)

    def on_page(act: Callable[[InboxPage], object]) -> Callable[[], object]:
        return lambda: act(cast("InboxPage", shell.page("inbox")))

    shell.add_screen(Screen("inbox", "Inbox", build, "inbox", 10, if_empty="overview"))
    shell.session.opened.connect(lambda: shell.session.when_core_is_loaded("proposals", list_proposals))
    for name, text, key, order, act in _COMMANDS:
        item = shell.add_command(
            Command(f"inbox.{name}", text, on_page(act), "Review", key, order=order, screen="inbox")
        )
        # A key that is held down must not approve what nobody has read.
        item.setAutoRepeat(name in ("next", "previous"))
    raw = shell.add_command(Command("raw_text", "Raw Text", raw_text.toggle, "View", "Ctrl+U", order=60))
    raw.setCheckable(True)
    raw.setChecked(raw_text.on)
    raw_text.changed.connect(raw.setChecked)
    rejected = on_page(lambda page: page.show_rejected())
    shell.add_command(
        Command("inbox.rejected", "Rejected and Discarded…", rejected, "Review", "", "archive-restore", 90)
    )
