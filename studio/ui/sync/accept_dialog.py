"""Shows the owner what a reviewer sent to a review branch, and lets them accept it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from studio.actions.committed import review_of_branch
from studio.actions.team_news import SentForReview, sent_for_review
from studio.jobs import Control
from studio.ui.committed.dialogs import open_review
from studio.ui.shell import Shell
from studio.ui.sync.decided_cards import Places, add_cards, places_of
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import ScrollPage, column
from studio.ui.wording import day_and_time
from studio.wording import counted

_MOST_NAMED = 8


def offer_to_accept(shell: Shell, name: str, accept: Callable[[SentForReview], object]) -> None:
    workspace = shell.session.workspace

    def read(_: Control) -> tuple[SentForReview, Places]:
        sent = sent_for_review(workspace, name)
        return sent, places_of(workspace.at(sent.tip), sent.decided)

    shell.session.read("team-review", read, lambda found: AcceptDialog(shell, *found, accept).open())


class AcceptDialog(Dialog):
    def __init__(
        self, shell: Shell, sent: SentForReview, places: Places, accept: Callable[[SentForReview], object]
    ) -> None:
        text = f"It waits in “{sent.branch}”. Accepting it merges it, lesson by lesson, into what the whole team has."
        super().__init__(shell, f"Accept the work of {sent.sender}?", text, width=820, height=600, close="Not now")
        if sent.undecided:
            warning = f"It also holds {counted(sent.undecided, 'change')} to knowledge that nobody has reviewed."
            self.body.addWidget(Strip(warning))
            review = partial(open_review, shell, partial(review_of_branch, name=sent.branch))
            self.add_closing_button("Review those first", review, kind="default")
        if others := sent.other_files:
            more = f" and {len(others) - _MOST_NAMED} more" if others[_MOST_NAMED:] else ""
            named = ", ".join(others[:_MOST_NAMED]) + more
            self.body.addWidget(Strip(f"It also changes {counted(len(others), 'other file')}: {named}."))
        page = ScrollPage(margins=(0, 0, 12, 0))
        for decided in sent.decided:
            facts = Label(f"{decided.summary} on {day_and_time(decided.when.astimezone())}", tone="muted", wrap=True)
            section = column(column(Label(decided.proposal.title, "strong", wrap=True), facts, spacing=2))
            page.body.addLayout(section)
            add_cards(section, decided, places)
        if sent.proposals:
            page.body.addWidget(Label(f"It adds {counted(sent.proposals, 'proposal')} to the team's Inbox.", wrap=True))
        elif not sent.decided:
            page.body.addWidget(Label("It holds no decision, though it may hold comments.", tone="muted", wrap=True))
        self.body.addWidget(page, 1)
        if sent.page:
            self.add_button("Open a pull request", partial(QDesktopServices.openUrl, QUrl(sent.page)), kind="default")
        self.add_closing_button("Accept and send", partial(accept, sent), icon="check")
