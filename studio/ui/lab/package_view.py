"""A cohort's package: summary, runs, log and drafts, with the person's decisions."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMenu, QTabBar, QWidget

from studio.actions.lab import withdraw_result
from studio.knowledge.paths import label_of
from studio.lab.drafted_changes import doc_patch
from studio.lab.feedback import answer_strictness
from studio.lab.ledger import Cohort
from studio.lab.package import DRAFT_KINDS, STANDINGS, DraftState, Package, feedback_byline
from studio.lab.package_markdown import as_markdown
from studio.lab.run_timeline import length_of
from studio.lab.runs import Run
from studio.lab.store import LabStore
from studio.storage import write_atomically
from studio.ui.lab import summary_cards
from studio.ui.lab.decision_dialogs import BranchDialog, GraduateDialog, undo_graduation
from studio.ui.lab.dialogs import TextDialog
from studio.ui.lab.guidance_view import FeedbackBox
from studio.ui.lab.run_dialog import open_run_dialog
from studio.ui.lab.running_cohorts import RunningCohorts
from studio.ui.lab.work_view import WorkView
from studio.ui.lab.worker_card import TimelineLegend, WorkerCard
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Hairline, Link, Strip
from studio.ui.widgets.change_card import ChangeCard
from studio.ui.widgets.dialog import confirm, show_text
from studio.ui.widgets.file_chooser import choose_path
from studio.ui.widgets.labels import Chip, ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, Pane, ScrollPage, clear, column, row

_TABS = ("Summary", "Runs", "Log", "Drafts")
_GRADUATING = "Record that the docs and the expert are good enough for this assignment"
_STANDING_TONES = {"pending": "warning", "approved": "success", "rejected": "danger", "elsewhere": "neutral"}


class PackageView(QWidget):
    def __init__(
        self, shell: Shell, activity: RunningCohorts, cohort: str, correct: Callable[[Cohort], object]
    ) -> None:
        super().__init__()
        self._correct = correct
        self._shell, self._session, self._activity, self._id = shell, shell.session, activity, cohort
        self._store = LabStore(shell.session.workspace)
        self._shown: tuple[Package, bool] | None = None
        self._opened: set[str] = set()
        self._title, self._facts = ElidedLabel(role="title"), ElidedLabel(tone="muted")
        self._fiction = Chip("Fiction")
        self._fiction.setToolTip("Invented for the sample. No model ran it")
        self._fiction.hide()
        export = Button("Export", icon="download")
        menu = QMenu(export)
        menu.addAction("Package as Markdown…", lambda: self._export("md", lambda p: as_markdown(p).encode()))
        self._patch = menu.addAction("Doc patches as a patch file…", lambda: self._export("patch", doc_patch))
        self._branch = menu.addAction("Approved doc patches to a branch…", self._put_on_branch)
        export.setMenu(menu)
        self._tabs = QTabBar()
        self._tabs.setAccessibleName("Parts of the package")
        self._tabs.setExpanding(False)
        for name in _TABS:
            self._tabs.addTab(name)
        self._cards = column(spacing=12)
        self._feedback = FeedbackBox(shell, cohort)
        self._page = ScrollPage(self._cards, self._feedback, margins=(22, 14, 22, 18))
        self._progress = ElidedLabel(tone="muted")
        self._graduate = Button("Graduate tier…", self._graduate_tier, icon="graduation-cap", tip=_GRADUATING)
        self._again = Button("Run again…", self._run_again)
        footer = row(
            self._progress,
            STRETCH,
            Button("New experiment…", self._note_experiment),
            self._again,
            self._graduate,
            margins=(22, 10, 22, 10),
        )
        title = row(self._title, self._fiction, STRETCH, export)
        head = column(title, self._facts, 4, self._tabs, margins=(22, 18, 22, 0), spacing=2)
        self.setLayout(column(head, Hairline(), self._page, Pane(footer, edge="top"), spacing=0, grow=self._page))
        self._tabs.currentChanged.connect(self._turn)

    def show_package(self, package: Package) -> None:
        shown = (package, self._id in self._activity.directing)
        if shown == self._shown:
            return
        self._shown, self._package = shown, package
        self._title.setText(package.cohort.title)
        self._facts.setText(package.facts)
        self._fiction.setVisible(package.cohort.header.fiction)
        self._patch.setEnabled(bool(package.doc_patches))
        self._branch.setEnabled(bool(package.patches("approved")))
        tasks, graduated = package.checklist, package.tier.graduated
        self._again.setVisible(bool(package.tier.tier.assignment))
        self._graduate.setText("Undo graduation" if graduated else "Graduate tier…")
        self._graduate.restyle(kind="primary" if package.cohort.figures.met_goal and not graduated else "default")
        self._progress.setText(f"{sum(task.done for task in tasks)} of {len(tasks)} decided" if tasks else "")
        self._fill()

    def _turn(self) -> None:
        self._page.verticalScrollBar().setValue(0)
        self._fill()

    def _fill(self) -> None:
        if not self._shown:
            return
        # Without this the page would be empty for a moment, and lose its place.
        self._page.setUpdatesEnabled(False)
        clear(self._cards)
        tab = self._tabs.currentIndex()
        for widget in (self._summary, self._runs, self._log, self._drafts)[tab]():
            self._cards.addWidget(widget)
            widget.show()
        self._feedback.setVisible(tab == 0)
        self._page.setUpdatesEnabled(True)

    def _summary(self) -> Iterator[QWidget]:
        package, cohort = self._package, self._package.cohort
        direct = partial(self._activity.direct, cohort.id)
        if not cohort.committed:
            keep = partial(self._write, lambda: self._store.commit_cohort(cohort.id))
            text = "These records are not committed, so only you have them."
            yield Strip(text, "warning", ("Commit them", keep), ("Discard…", self._discard))
        yield summary_cards.figures_card(package)
        if package.variants:
            card = summary_cards.comparison_card("The assignment and its variant", package.variants)
            if text := cohort.header.variant:
                card.body.addWidget(Button("Read the variant", lambda: show_text(self, "Variant", text), kind="link"))
            yield card
        if package.reruns:
            yield summary_cards.comparison_card("With and without the doc patches", package.reruns)
        if cohort.header.entered:
            changes = ("Correct…", partial(self._correct, cohort)), ("Withdraw…", self._withdraw)
            yield Strip("These figures were entered, not counted from runs.", "neutral", *changes, icon="pencil")
        if cohort.header.entered and (link := cohort.header.entered.written_review):
            yield Strip(
                f"Written review: {link}", "neutral", ("Read it", partial(self._read_review, link)), icon="link"
            )
        if cohort.id in self._activity.directing:
            yield Strip("The director is reviewing this cohort.", "accent", icon="loader-circle")
        elif cohort.analysis:
            yield summary_cards.analysis_card(cohort.analysis, cohort.figures, direct)
        elif cohort.runs:
            yield Strip("The director has not reviewed this cohort.", "neutral", ("Start the director", direct))
        if package.checklist:
            yield summary_cards.checklist_card(
                package, lambda subject: self._tabs.setCurrentIndex(1 if subject == "runs" else 3)
            )
        if cohort.runs:
            yield summary_cards.strictness_card(package, self._answer_strictness)
        if cohort.figures.doc_gaps:
            yield summary_cards.tallies_card("Doc gaps", cohort.figures.doc_gaps, cohort.figures)
        for note in cohort.feedback:
            yield Card(Label(note.text, wrap=True), Label(feedback_byline(note), "small", "muted"), spacing=2)

    def _runs(self) -> Iterator[QWidget]:
        cohort = self._package.cohort
        if not cohort.runs:
            yield Strip("This cohort has no run records.", "neutral")
        span = max(map(length_of, cohort.runs), default=0)
        if span:
            yield TimelineLegend()
        for run in cohort.runs:
            card = WorkerCard(run.worker_id)
            card.toggle.setChecked(run.worker_id in self._opened)
            card.toggle.toggled.connect(lambda _, name=run.worker_id: self._opened.symmetric_difference_update([name]))
            card.show_run(run, cohort.passed(run), span)
            card.body.addWidget(WorkView(run))
            card.body.addWidget(self._verdict(run))
            yield card

    def _verdict(self, run: Run) -> Strip:
        cohort, store = self._package.cohort, self._store
        passed = cohort.passed(run)

        def overrule(to: bool) -> None:
            title = f"Mark {run.worker_id} as {'passed' if to else 'failed'}"
            text = "The figures follow your verdict. The expert's own stays in the record."
            save = partial(store.give_verdict, cohort.id, run.worker_id, to)
            TextDialog(self._shell, title, text, "Why", "Overrule", save).open()

        links: list[Link] = [("Overrule…", partial(overrule, not passed))]
        if passed is None:
            links = [("Pass…", partial(overrule, True)), ("Fail…", partial(overrule, False))]
        elif said := self._package.verdict_text(run):
            return Strip(said, "neutral", *links, icon="user")
        else:
            agree = partial(store.give_verdict, cohort.id, run.worker_id, passed)
            links.insert(0, ("Agree", partial(self._write, agree)))
        if run.worker_id in cohort.picked:
            return Strip("Picked for your review.", "accent", *links, icon="eye")
        return Strip("Not picked for review.", "neutral", *links)

    def _log(self) -> Iterator[QWidget]:
        package, figures = self._package, self._package.cohort.figures
        yield summary_cards.log_card("Interventions", package.interventions, "None were recorded.")
        yield summary_cards.log_card("Self-corrections", package.self_corrections, "None were recorded.")
        if figures.wrong_turns:
            yield summary_cards.tallies_card("Wrong turns", figures.wrong_turns, figures)

    def _drafts(self) -> Iterator[QWidget]:
        analysis = self._package.cohort.analysis
        if not self._package.drafts:
            again = ("Start the director", partial(self._activity.direct, self._id))
            yield Strip("No changes were drafted.", "neutral", *([again] if self._package.cohort.runs else []))
        for kind, title in DRAFT_KINDS.items():
            if drafts := self._package.drafts_of(kind):
                yield Label(title, "heading")
                yield from self._patch_offers() if kind == "docs" else ()
                yield from map(self._draft, drafts)
        for cause in analysis.left_out if analysis else ():
            yield Strip(f"Left out: {cause}", "warning")

    def _patch_offers(self) -> Iterator[Strip]:
        if self._package.doc_patches:
            text = "See whether they help: run the tier again with the patches applied."
            yield Strip(text, "accent", ("Rerun with them…", self._rerun), icon="play")
        if self._package.patches("approved"):
            text = "The approved patches can go to the docs' own repository, ready for a pull request."
            yield Strip(text, "neutral", ("Put on a branch…", self._put_on_branch), icon="git-branch")

    def _draft(self, state: DraftState) -> ChangeCard:
        draft = state.draft
        action = "edit" if draft.before and draft.after else "add" if draft.after else "remove"
        where = draft.path if draft.kind == "docs" else label_of(draft.path)
        card = ChangeCard(action, (where,), draft.before, draft.after, draft.reason)
        if len(self._package.doc_patches) > 1 and state.change in self._package.doc_patches:
            card.buttons.addWidget(Button("Rerun with this…", partial(self._rerun, draft.path), icon="play"))
        if state.standing == "pending":
            place = Place(proposal=draft.proposal, change=draft.change)
            card.buttons.addWidget(Button("Review in Inbox", lambda: self._shell.go("inbox", place), icon="inbox"))
        else:
            card.buttons.addWidget(Chip(STANDINGS[state.standing], _STANDING_TONES[state.standing]))
        return card

    def _write(self, work: Callable[[], object], said: str = "", title: str = "Saving the review") -> None:
        banner = self._shell.banner
        self._session.write(title, lambda _: work(), (lambda _: banner.success(said)) if said else None)

    def _graduate_tier(self) -> None:
        if self._package.tier.graduated:
            undo_graduation(self._shell, self._package.tier.tier.id)
        else:
            GraduateDialog(self._shell, self._package).open()

    def _run_again(self) -> None:
        open_run_dialog(self._shell, self._activity, self._package.tier.tier.id, again_after=self._id)

    def _rerun(self, *pages: str) -> None:
        open_run_dialog(self._shell, self._activity, self._package.tier.tier.id, patches_of=self._id, pages=pages)

    def _put_on_branch(self) -> None:
        BranchDialog(self._shell, self._package).open()

    def _answer_strictness(self, answer: str) -> None:
        save = partial(answer_strictness, self._store.workspace, self._id, answer)
        if answer == "same":
            self._write(save)
        else:
            text = "Your words become a proposed entry in the memory of its next iteration."
            TextDialog(self._shell, f"The expert should be {answer}", text, "In what", "Save", save).open()

    def _withdraw(self) -> None:
        save = partial(withdraw_result, self._store.workspace, self._id)
        text = "It leaves every figure and chart. The history keeps it, and its review can be imported again."
        TextDialog(self._shell, "Withdraw this result", text, "Why", "Withdraw", save).open()

    def _note_experiment(self) -> None:
        analysis = self._package.cohort.analysis
        save = partial(self._store.decide, self._id, "new_experiment")
        title, text = "Note a new experiment", "It is kept with this cohort, and the director reads it next time."
        suggested = analysis.next_experiment if analysis else ""
        TextDialog(self._shell, title, text, "Experiment", "Save", save, suggested).open()

    def _discard(self) -> None:
        discard = partial(self._write, partial(self._store.discard, self._id))
        confirm(self, "Discard these records?", "They cannot be brought back.", "Discard", discard, danger=True)

    def _read_review(self, link: str) -> None:
        if link.lower().startswith(("http://", "https://")):
            QDesktopServices.openUrl(QUrl(link))
        else:
            store = self._store
            self._session.read(
                "lab review", lambda _: store.written_review(link), lambda text: show_text(self, link, text), owner=self
            )

    def _export(self, suffix: str, content: Callable[[Package], bytes]) -> None:
        package = self._package

        def save(name: str) -> None:
            exported = f"Exported to {name}."
            self._write(lambda: write_atomically(Path(name), content(package)), exported, "Exporting")

        choose_path(self._shell, "new file", "Export", save, Path.home() / f"{self._id}.{suffix}")
