"""Runs a sync in the background, and turns each thing that stops it into a question or a plain message."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices

from studio.actions.syncing import Consent, Exchange, Outcome, uncommitted_words, unsent_words
from studio.actions.team_news import News, SentForReview
from studio.errors import StudioError
from studio.jobs import Control, Job
from studio.repository import IdentityNeeded
from studio.sync.choices import ChoicesNeeded, Side
from studio.sync.fast_forward import Uncommitted
from studio.sync.network import Offline, Protected, Refused, SignInFailed
from studio.sync.outgoing import OtherCommits
from studio.sync.overruling import VerdictsOvertaken, settle_overtaken
from studio.sync.review_branches import CannotAccept
from studio.sync.sign_in import SignIn
from studio.sync.upstream import NoRemote, Standing, Unpublished, standing_of
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.sync import questions
from studio.ui.sync.choice_dialog import ChoiceDialog
from studio.ui.sync.sign_in_dialog import Asker
from studio.ui.welcome.git_setup import IdentityDialog
from studio.ui.widgets.cards import Link
from studio.ui.widgets.dialog import confirm
from studio.wording import counted
from studio.workspace.records import OUTSIDE

T = TypeVar("T")
_MINUTES_BETWEEN_LOOKS = 5


class Syncing(QObject):
    """It uses the reading lane: on the writing one, a slow server would hold up every verdict."""

    busy_changed = Signal(bool)
    chosen = Signal()

    def __init__(self, shell: Shell, sign_in: SignIn) -> None:
        super().__init__(shell)
        self._shell, self._session, self._banner, self._sign_in = shell, shell.session, shell.banner, sign_in
        self._running: tuple[Job[Any], Asker] | None = None
        self._looking = QTimer(self, interval=_MINUTES_BETWEEN_LOOKS * 60_000)
        self._looking.timeout.connect(self._look_quietly)
        self._session.closed.connect(self._looking.stop)
        self._session.jobs_changed.connect(self._note_the_end)

    @property
    def busy(self) -> bool:
        return self._running is not None

    def start(self, consent: Consent | None = None, *, by_itself: bool = False, address: str = "") -> None:
        given = consent or Consent()

        def work(exchange: Exchange) -> Outcome:
            if address:
                exchange.connect(address)
            return exchange.sync(given)

        done, failed = partial(self._synced, given, by_itself), partial(self._stopped, given, by_itself)
        self._run("Syncing", work, done, failed, quiet=by_itself)

    def check(self) -> None:
        workspace = self._session.workspace

        def work(exchange: Exchange) -> Standing:
            exchange.check()
            return standing_of(workspace)

        self._run("Checking", work, self._checked, partial(self._stopped, Consent(), False))

    def send_branch(self, name: str) -> None:
        def sent(_: str) -> None:
            self._banner.success(f"Sent the branch {name} to the team.")

        self._run("Sending the branch", lambda exchange: exchange.send_branch(name), sent, self._banner.error)

    def offer_to_accept(self, name: str) -> None:
        from studio.ui.sync.accept_dialog import offer_to_accept

        def accept(sent: SentForReview) -> None:
            if self.busy:
                self._banner.warning("Another sync is under way.", ("Try again", partial(accept, sent)))
            else:
                self.start(Consent(accept=sent))

        offer_to_accept(self._shell, name, accept)

    def choose(self, answers: dict[str, Side] | None = None) -> None:
        """Settles overtaken verdicts without the server. As a write, it follows the verdicts still being saved."""
        workspace, shell = self._session.workspace, self._shell

        def settled(notes: list[str]) -> None:
            self._banner.success(" ".join(notes) or "There is nothing left to choose.", ("Sync now", self.start))
            self.chosen.emit()

        def stopped(error: StudioError) -> None:
            if isinstance(error, VerdictsOvertaken):
                ChoiceDialog(shell, error, self.choose, "Finish").open()
            else:
                self._banner.error(error, ("Try again", partial(self.choose, answers)))

        self._session.write(
            "Saving your choice", lambda _: settle_overtaken(workspace, answers or {}), settled, stopped
        )

    def _run(
        self,
        title: str,
        work: Callable[[Exchange], T],
        done: Callable[[T], object],
        failed: Callable[[Any], object],
        quiet: bool = False,
    ) -> None:
        self._note_the_end()
        if self.busy:
            return
        workspace, asker = self._session.workspace, Asker(self._session, self._shell)
        sign_in = self._sign_in.asking(None if quiet else asker)
        job = self._session.read(
            "sync", lambda control: work(Exchange(workspace, sign_in, control)), done, failed, title=title
        )
        self._running = job, asker
        self.busy_changed.emit(True)

    def _note_the_end(self) -> None:
        if self._running and self._running[0].status.state.finished:
            asker, self._running = self._running[1], None
            asker.end()
            self.busy_changed.emit(False)
            self._session.refresh()

    def _look_quietly(self) -> None:
        """Begins only once the person has reached the server themselves, and never asks or complains."""
        workspace, sign_in = self._session.workspace, self._sign_in.asking(None)

        def work(control: Control) -> None:
            Exchange(workspace, sign_in, control).check()

        def failed(error: StudioError) -> None:
            if isinstance(error, SignInFailed):  # Trying a bad password every few minutes could lock the account.
                self._looking.stop()

        if not self.busy:
            self._session.read("team-look", work, lambda _: self._session.refresh(), failed)

    def _checked(self, standing: Standing) -> None:
        self._looking.start()
        if standing.incoming:
            self._banner.info(f"The team has {counted(standing.incoming, 'update')} for you.", ("Sync", self.start))
        else:
            self._banner.success("The team has nothing new.")

    def _synced(self, consent: Consent, by_itself: bool, outcome: Outcome) -> None:
        self._looking.start()
        news = outcome.news
        if by_itself and not (outcome.notes or news.overruled or (outcome.received and news.sentences)):
            return  # The banner of the commit, with its Undo, stays.
        got, sent = counted(outcome.received, "update"), counted(outcome.sent, "update")
        sentences = [f"Got {got} from the team."] if outcome.received else []
        if consent.accept:
            sentences = [f"Accepted the work of {consent.accept.sender}. The team gets it with their next sync."]
        links = self._links_to(news)
        links += [("Who decided what", partial(self._shell.go, "decisions"))] if outcome.received else []
        if outcome.still_waiting:
            sentences.append(f"Your work still waits for the owner in “{outcome.review_branch}”.")
        elif outcome.review_branch:
            sentences.append(f"Sent {sent} for review as “{outcome.review_branch}”. Ask the owner to accept it.")
        elif outcome.sent:
            sentences.append(f"Sent {sent}.")
        if outcome.review_page:
            links.append(("Open the review page", partial(QDesktopServices.openUrl, QUrl(outcome.review_page))))
        text = " ".join([*sentences, *news.sentences, *outcome.notes]) or "Nothing new from the team."
        for branch in outcome.unsent_branches[:1]:
            text += f" {unsent_words(branch)}"
            links.insert(0, ("Send the branch", partial(self.send_branch, branch)))
        if outcome.uncommitted:
            commit = partial(self.start, Consent(review_branch=consent.review_branch, commit_verdicts=True))
            self._banner.warning(
                f"{text} {uncommitted_words(outcome.uncommitted)}", ("Commit and send", commit), *links
            )
            return
        is_notable = outcome.notes or news.sentences or outcome.still_waiting or outcome.unsent_branches
        show = self._banner.warning if news.overruled else self._banner.info if is_notable else self._banner.success
        show(text, *links)

    def _links_to(self, news: News) -> list[Link]:
        links: list[Link] = []
        if first := next(iter((*news.proposals, *news.commented)), None):
            links.append(("Open", partial(self._shell.go, "inbox", Place(proposal=first.id))))
        if news.reviews[1:]:
            links.append(("See the work", partial(self._shell.commands.trigger, "review.branch")))
        elif news.reviews:
            links.append(("See the work", partial(self.offer_to_accept, news.reviews[0][0])))
        return links

    def _stopped(self, consent: Consent, by_itself: bool, error: StudioError) -> None:
        again: Link = ("Try again", partial(self.start, consent))
        if question := self._question(consent, error):
            if by_itself:  # A dialog would take the keyboard from someone who is reviewing.
                why = "The server refused it." if isinstance(error, Refused) else "Sending it needs your answer."
                self._banner.warning(f"Saved on this computer. {why}", ("Continue", question))
            else:
                question()
        elif isinstance(error, SignInFailed) and by_itself:
            self._banner.warning("Saved on this computer. Sign in to send it.", ("Sign in", self.start))
        elif isinstance(error, Offline):
            if not by_itself:  # Otherwise the count on the button says it, and the commit keeps its Undo.
                self._banner.warning(error.message, again)
        elif isinstance(error, Uncommitted) and any(map(self._session.snapshot.info, error.paths)):
            self._banner.error(error, ("Review my edits", partial(self._shell.go, "inbox", Place(proposal=OUTSIDE))))
        else:
            self._banner.error(error, again)

    def _question(self, consent: Consent, error: StudioError) -> Callable[[], object] | None:
        shell = self._shell

        def go_on(**more: Any) -> None:
            self.start(replace(consent, **more))

        if isinstance(error, ChoicesNeeded):
            return lambda: ChoiceDialog(shell, error, lambda new: go_on(answers={**consent.answers, **new})).open()
        if isinstance(error, OtherCommits):
            send = partial(go_on, commits=frozenset(commit.id for commit in error.commits))
            return partial(questions.ask_about_commits, shell, error.commits, send, partial(go_on, receive_only=True))
        if isinstance(error, CannotAccept):
            return partial(questions.offer_pull_request, shell, error)
        if isinstance(error, Protected):
            return partial(questions.offer_review_branch, shell, error, partial(go_on, review_branch=True))
        if isinstance(error, Refused):
            return partial(questions.show_refusal, shell, error, go_on)
        if isinstance(error, NoRemote):
            return partial(questions.ask_for_address, shell, lambda a: self.start(Consent(publish=True), address=a))
        if isinstance(error, Unpublished):
            branch, address = error.upstream.branch, error.upstream.address
            text = f"You are in “{branch}”, a separate version of this workspace that {address} does not have yet."
            return partial(confirm, shell, "Share this branch?", text, "Share and sync", partial(go_on, publish=True))
        if isinstance(error, IdentityNeeded):
            return lambda: IdentityDialog(shell, go_on, lambda: None).open()
        return None
