"""The places where one feature adds to another's screen. Append to the lists of `shell.extensions` in `install`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from studio.ui.widgets.cards import Link

if TYPE_CHECKING:
    from studio.knowledge.change import Change
    from studio.workspace.records import Proposal


class ShownProposal(QObject):
    """The proposal that is open in the Inbox."""

    standing_changed = Signal()

    def __init__(self, proposal: Proposal) -> None:
        super().__init__()
        self.proposal = proposal
        self.standing: tuple[Change, ...] = ()
        """Every change that has not been rejected, with the reviewer's edits."""


@dataclass(frozen=True)
class ProposalAction:
    text: str
    run: Callable[[ShownProposal], object]
    icon: str = ""
    applies: Callable[[Proposal], bool] = lambda _: True
    prominent: bool = False
    """A button beside the title, rather than a link under the evidence."""


@dataclass(frozen=True)
class ProposalPanel:
    build: Callable[[ShownProposal], QWidget | None]
    """Called each time a proposal is opened, so it must be quick. The widget may hide itself until it has news."""
    position: Literal["evidence", "above", "footer"] = "above"
    """A few words at the foot of the evidence, above the changes, or just over the commit button."""


@dataclass(frozen=True)
class ChangeAction:
    text: str
    run: Callable[[Proposal, Change], object]
    applies: Callable[[Proposal, Change], bool] = lambda *_: True


@dataclass(frozen=True)
class Committed:
    commit: str
    proposals: tuple[Proposal, ...]
    """Those of which at least one change was approved."""
    branch: str = ""
    """Where it went, if that is not the branch that is open."""


@dataclass(frozen=True)
class SettingsSection:
    title: str
    build: Callable[[], QWidget]
    """Its controls save as they change: the screen has no Save button."""
    order: int = 50


@dataclass(frozen=True)
class WelcomeOption:
    text: str
    run: Callable[[], object]
    icon: str = ""


@dataclass(frozen=True)
class Extensions:
    proposal_actions: list[ProposalAction] = field(default_factory=list)
    proposal_panels: list[ProposalPanel] = field(default_factory=list)
    change_actions: list[ChangeAction] = field(default_factory=list)
    after_commit: list[Callable[[Committed], Link | None]] = field(default_factory=list)
    """Each hears of a commit from the Inbox, and may return a link for the success banner."""
    review_branch_openers: list[Callable[[str], object]] = field(default_factory=list)
    """Each is given the name of a branch that waits for the owner, when that is chosen from a list."""
    settings_sections: list[SettingsSection] = field(default_factory=list)
    welcome_options: list[WelcomeOption] = field(default_factory=list)
