"""The kinds of warning on everything that waits, for the Inbox's rows and its filter."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from studio.errors import StudioError
from studio.jobs import Control
from studio.review import ChangeView, Inbox, Pending
from studio.review.preview import budget_notices
from studio.workspace import Snapshot, Workspace

# The warnings that are no check's, and those that a row has no room for.
_LABELS = {
    "collapse": "Removes much",
    "converted": "Stored by a filter",
    "duplicate": "Like another",
    "rejected": "Rejected before",
    "rights": "Needs consent",
    "same-entry": "Same entry",
    "trial": "Worse in a trial",
}


@dataclass(frozen=True)
class InboxWarnings:
    labels: dict[str, tuple[str, ...]] = field(default_factory=dict)  # By change id.
    budgets: tuple[tuple[str, str], ...] = ()  # A path, and what is said of it.


def warnings_in(inbox: Inbox, snapshot: Snapshot, pending: Pending, control: Control) -> InboxWarnings:
    from studio.checks.rule import all_rules  # The Inbox is shown before the checks are loaded.

    names = {rule.name: rule.label for rule in all_rules()} | _LABELS
    views: list[ChangeView] = []
    for proposal in pending.cards.proposals:
        control.check()
        try:
            views += inbox.review(proposal, snapshot, pending).changes
        except StudioError:
            continue  # Opening it says why.

    def labels(view: ChangeView) -> tuple[str, ...]:
        found = [names.get(notice.rule, "Needs a look") for notice in view.concerns]
        return tuple(dict.fromkeys(["No longer fits", *found] if view.conflict else found))

    budgets = [
        (snapshot.locate(view.change.destination), f"{view.agent}: {notice.message}")
        for view, notice in budget_notices(views)
    ]
    return InboxWarnings({view.proposed.id: labels(view) for view in views}, tuple(budgets))


def warnings_at(folder: Path, control: Control) -> InboxWarnings:
    """For a child process."""
    with closing(Workspace(folder)) as workspace:
        inbox, snapshot = Inbox(workspace), workspace.snapshot()
        return warnings_in(inbox, snapshot, inbox.pending(snapshot), control)
