"""A cohort's package: summary, runs, log and drafts, with the person's decisions."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMenu, QTabBar, QWidget

from studio.knowledge.paths import label_of
from studio.lab.drafted_changes import doc_patch
from studio.lab.package import DRAFT_KINDS, STANDINGS, DraftState, Package, feedback_byline
from studio.lab.package_markdown import as_markdown
from studio.lab.run_timeline import length_of
from studio.lab.runs import Run
from studio.lab.store import LabStore
from studio.storage import write_atomically
from studio.ui.lab import summary_cards
from studio.ui.lab.dialogs import TextDialog, open_run_dialog
from studio.ui.lab.guidance_view import FeedbackBox
from studio.ui.lab.running_cohorts import Activity
from studio.ui.lab.worker_card import WorkerCard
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
    def __init__(self, shell: Shell, activity: Activity, cohort: str) -> None:
        super().__init__()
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
        self._graduate = Button("Graduate tier", self._graduate_tier, icon="graduation-cap", tip=_GRADUATING)
        footer = row(
            self._progress,
            STRETCH,
            Button("New experiment…", self._note_experiment),
            Button("Run again…", self._run_again),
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
        decision, tasks = package.cohort.decision, package.checklist
        self._graduate.setEnabled(not (decision and decision.value == "graduate"))
        self._graduate.restyle(kind="primary" if package.cohort.figures.met_goal else "default")
        self._progress.setText(f"{sum(task.done for task in tasks)} of {len(tasks)} decided")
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
        yield summary_cards.checklist_card(
            package, lambda subject: self._tabs.setCurrentIndex(1 if subject == "runs" else 3)
        )
        if cohort.figures.doc_gaps:
            yield summary_cards.tallies_card("Doc gaps", cohort.figures.doc_gaps, cohort.figures)
        for note in cohort.feedback:
            yield Card(Label(note.text, wrap=True), Label(feedback_byline(note), "small", "muted"), spacing=2)

    def _runs(self) -> Iterator[QWidget]:
        cohort = self._package.cohort
        if not cohort.runs:
            yield Strip("This cohort has no run records.", "neutral")
        span = max(map(length_of, cohort.runs), default=0)
        for run in cohort.runs:
            card = WorkerCard(run.worker_id)
            card.toggle.setChecked(run.worker_id in self._opened)
            card.toggle.toggled.connect(lambda _, name=run.worker_id: self._opened.symmetric_difference_update([name]))
            card.show_run(run, cohort.passed(run), span)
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
                yield from map(self._draft, drafts)
        for cause in analysis.left_out if analysis else ():
            yield Strip(f"Left out: {cause}", "warning")

    def _draft(self, state: DraftState) -> ChangeCard:
        draft = state.draft
        action = "edit" if draft.before and draft.after else "add" if draft.after else "remove"
        where = draft.path if draft.kind == "docs" else label_of(draft.path)
        card = ChangeCard(action, (where,), draft.before, draft.after, draft.reason)
        if state.standing == "pending":
            place = Place(proposal=draft.proposal, change=draft.change)
            card.add_button(Button("Review in Inbox", lambda: self._shell.go("inbox", place), icon="inbox"))
        else:
            card.buttons.addWidget(Chip(STANDINGS[state.standing], _STANDING_TONES[state.standing]))
        return card

    def _write(self, work: Callable[[], object], said: str = "", title: str = "Saving the review") -> None:
        banner = self._shell.banner
        self._session.write(title, lambda _: work(), (lambda _: banner.success(said)) if said else None)

    def _graduate_tier(self) -> None:
        said = f"{self._package.tier.tier.short_title} graduated."
        self._write(partial(self._store.decide, self._id, "graduate"), said)

    def _run_again(self) -> None:
        tier, decision = self._package.tier.tier, self._package.cohort.decision
        if not (decision and decision.value == "run_again"):
            said = "" if tier.assignment else "Noted: this tier is to be run again."
            self._write(partial(self._store.decide, self._id, "run_again"), said)
        if tier.assignment:
            open_run_dialog(self._shell, self._activity, tier.id)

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
