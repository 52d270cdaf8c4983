"""Choosing committed lessons to review: by branch, or by agent and date."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta

from studio.actions import committed
from studio.jobs import Control
from studio.review import Inbox, Receipt
from studio.review.sources.committed_range import CommittedChanges, StartedReview
from studio.ui.commit_report import report_commit
from studio.ui.saving_dialog import SavingDialog
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.cards import EmptyState
from studio.ui.widgets.dialog import confirm
from studio.ui.widgets.drop_downs import NarrowBox
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, row
from studio.ui.widgets.row_list import Row, RowList
from studio.ui.wording import age, day_in_words
from studio.wording import counted
from studio.workspace import Workspace

_PERIODS: dict[str, int | None] = {
    "The start": None,
    "The last 7 days": 7,
    "The last 30 days": 30,
    "The last 90 days": 90,
    "The last year": 365,
}


def open_review(shell: Shell, review: Callable[[Workspace], StartedReview]) -> None:
    """Starts it and shows it in the Inbox."""
    workspace = shell.session.workspace
    shell.session.write(
        "Starting the review",
        lambda _: committed.start_review(workspace, review(workspace)),
        lambda found: _show(shell, found),
    )


def _show(shell: Shell, found: CommittedChanges) -> None:
    if found.waiting:
        shell.go("inbox", Place(proposal=found.review.id))
    else:
        shell.banner.info("There is nothing left to review there.")


class _ReviewChooser(SavingDialog):
    """A list that fills in behind, whose chosen row starts a review."""

    def __init__(self, shell: Shell, title: str, text: str, name: str, empty: EmptyState) -> None:
        super().__init__(shell, title, text, "Review", width=640, height=540)
        self.rows, self._empty, self._reading = RowList(name), empty, Label("Looking…", tone="muted")
        for widget in (self._reading, self.rows, empty):
            self.body.addWidget(widget, int(widget is not self._reading))
        self.rows.doubleClicked.connect(self.submit)
        self.show_rows(None)

    def show_rows(self, rows: Sequence[Row] | None) -> None:
        """None while they are being read."""
        self.rows.set_rows(rows or ())
        self._reading.setVisible(rows is None)
        self._empty.setVisible(rows == [])
        self.rows.setVisible(rows != [])
        self.button.setEnabled(bool(rows))

    def start(self, review: Callable[[], StartedReview]) -> None:
        shell, workspace = self.shell, self.workspace
        self.save(lambda: committed.start_review(workspace, review()), lambda found: _show(shell, found))


class BranchesDialog(_ReviewChooser):
    def __init__(self, shell: Shell) -> None:
        text = "A branch is work that has not joined yours yet. Your own files stay as they are while you review one."
        empty = EmptyState("git-branch", "No other branch has lessons to review", "Sync brings the team's branches.")
        super().__init__(shell, "Review a branch", text, "Branches", empty)
        workspace = self.workspace
        shell.session.read(
            "committed.branches",
            lambda control: committed.branches_with_lessons(workspace, control),
            self._found,
            self.show_error,
        )

    def _found(self, found: list[committed.BranchWithLessons]) -> None:
        rows = []
        for each in found:
            detail = each.problem or f"{each.latest.author} · {age(each.latest.date)} · {each.latest.subject}"
            badge, tone = counted(each.changes, "change"), "warning" if each.problem else "accent"
            if each.sent:
                detail, badge, tone = f"{each.sent.summary} · {age(each.latest.date)}", "Waits for the owner", "warning"
            rows.append(Row(each.branch.name, each.branch.name, detail, badge, tone, value=each.sent))
        self.show_rows(rows)
        self.rows.setFocus()

    def submit(self) -> None:
        chosen, workspace = self.rows.current(), self.workspace
        if chosen and chosen.value:
            self.accept()
            for show in self.shell.extensions.review_branch_openers:
                show(chosen.key)
        elif chosen:
            self.start(lambda: committed.review_of_branch(workspace, chosen.key))


class CatchUpDialog(_ReviewChooser):
    def __init__(self, shell: Shell, since: date | None = None) -> None:
        text = (
            "These changes reached the agents without passing the Inbox. "
            "Approve one to record your review, or reject it to take it out."
        )
        empty = EmptyState(
            "circle-check", "Everything has been reviewed", "Lessons that skip the Inbox will be listed here."
        )
        super().__init__(shell, "Changed without review", text, "Agents", empty)
        self._inbox = Inbox(self.workspace)
        self._period = NarrowBox("Since")
        self._days = ({day_in_words(since): (date.today() - since).days} if since else {}) | _PERIODS
        self._period.addItems(list(self._days))
        self._period.setMinimumWidth(170)
        self._period.currentIndexChanged.connect(self._read)
        self.body.insertLayout(
            self.body.indexOf(self.rows) - 1, row(Label("Since", tone="muted"), self._period, STRETCH)
        )
        self._accept_all = self.add_button("Accept all as the starting point…", self._ask_to_accept, kind="default")
        self.footer.addWidget(self.button)
        self._read()

    def _since(self) -> datetime | None:
        days = self._days[self._period.currentText()]
        return None if days is None else datetime.combine(date.today() - timedelta(days), time.min).astimezone()

    def _read(self) -> None:
        workspace, inbox, since = self.workspace, self._inbox, self._since()

        def count(_: Control) -> tuple[Counter[str], dict[str, str]]:
            names = {agent.id: agent.name for agent in workspace.at().agents}
            return committed.unreviewed_by_agent(workspace, inbox, since), names

        self.show_rows(None)
        self.shell.session.read("committed.agents", count, lambda found: self._found(*found), self.show_error)

    def _found(self, counts: Counter[str], names: dict[str, str]) -> None:
        rows = [Row(key, names[key], badge=counted(n, "change")) for key, n in counts.most_common() if key in names]
        everyone = Row("", "Every agent", badge=counted(counts.total(), "change"), tone="accent")
        self.show_rows([everyone, *rows] if counts else [])
        self._accept_all.setEnabled(bool(counts))

    def submit(self) -> None:
        if chosen := self.rows.current():
            workspace, since = self.workspace, self._since()
            self.start(lambda: committed.review_since(workspace, since, chosen.key))

    def _ask_to_accept(self) -> None:
        shell, workspace = self.shell, self.workspace

        def report(count: int, receipt: Receipt) -> None:
            report_commit(shell, f"Accepted {counted(count, 'lesson')} as the starting point.", receipt)

        def accept() -> None:
            self.save(lambda: committed.accept_as_starting_point(workspace), lambda done: report(*done))

        text = (
            "Every agent's lessons up to today will count as accepted, in your name. "
            "That is recorded as a starting point, and not as a review."
        )
        confirm(self, "Accept everything as it stands?", text, "Accept all", accept)
