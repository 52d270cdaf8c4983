"""Bringing in a lab's Markdown: assignments become tiers, and written reviews become results that a person confirms."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QLineEdit

from studio.actions.lab import MadeTiers, enter_results, reviews_to_import, tiers_from_files
from studio.errors import StudioError
from studio.jobs import Control
from studio.lab.ledger import TierRecord
from studio.lab.written_reviews import ReportedResult, first_guess, read_by_model
from studio.llm import ModelChoice, require_model
from studio.ui.lab.result_form import ResultForm
from studio.ui.saving_dialog import SavingDialog
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card
from studio.ui.widgets.dialog import confirm, show_text
from studio.ui.widgets.file_chooser import choose_path, typed_path
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import STRETCH, column, form, row
from studio.ui.widgets.markdown import MarkdownView
from studio.wording import counted

_CAPTION_WIDTH = 96


class _SourceDialog(SavingDialog):
    """Asks for a Markdown file or a folder of them. A relative path starts in the workspace."""

    def __init__(self, shell: Shell, title: str, text: str, verb: str, example: str) -> None:
        super().__init__(shell, title, text, verb, width=600)
        self._path = QLineEdit(placeholderText=f"Such as {example}")
        self._path.setAccessibleName("File or folder")
        choose = partial(choose_path, self, title=title, then=self._path.setText, start=self.workspace.folder)
        file = Button("File…", lambda: choose("file", types="Markdown (*.md *.markdown);;All files (*)"))
        folder = Button("Folder…", lambda: choose("folder"))
        self.body.addLayout(form(("File or folder", row(self._path, file, folder)), caption_width=_CAPTION_WIDTH))
        self._path.setFocus()

    def submit(self) -> None:
        if typed := self._path.text().strip():
            self.take(typed_path(typed, self.workspace.folder))
        else:
            self.show_error("Choose a Markdown file, or a folder of them.")

    def take(self, source: Path) -> None:
        raise NotImplementedError


class AssignmentsDialog(_SourceDialog):
    def __init__(self, shell: Shell, then: Callable[[str], object]) -> None:
        text = "Each file becomes a tier. Its “Pass criteria” are taken out of what the newcomer is shown."
        super().__init__(shell, "Make tiers from assignment files", text, "Make tiers", "assignments")
        self._then = then
        self._docs = QLineEdit(placeholderText="Optional. A folder or address, in place of the one in the files")
        self.body.addLayout(form(("Docs", self._docs), caption_width=_CAPTION_WIDTH))

    def take(self, source: Path) -> None:
        workspace, docs = self.workspace, self._docs.text()

        def make() -> MadeTiers:
            done = tiers_from_files(workspace, source, docs)
            if not done.made:
                raise StudioError(" ".join(done.remarks[:3]))
            return done

        self.save(make, self._made)

    def _made(self, done: MadeTiers) -> None:
        shell, said = self.shell, f"Made {counted(len(done.made), 'tier')}."
        if done.remarks:
            details = ("Details", lambda: show_text(shell, "Assignment files", "\n".join(done.remarks)))
            shell.banner.warning(f"{said} {done.remarks[0]}", *([details] if len(done.remarks) > 1 else []))
        else:
            shell.banner.success(said)
        self._then(done.made[0].id)


class ChooseReviewsDialog(_SourceDialog):
    def __init__(self, shell: Shell, tiers: Sequence[TierRecord], then: Callable[[], object]) -> None:
        text = "Each review is one cohort. You or a model fill in its figures, and nothing is kept until you confirm."
        super().__init__(shell, "Import written reviews", text, "Continue", "reviews")
        self._open = partial(ReviewsDialog, shell, tiers, then)

    def take(self, source: Path) -> None:
        workspace = self.workspace

        def found(reviews: dict[str, str]) -> None:
            self.accept()
            self._open(reviews).open()

        self.hold()
        read = partial(reviews_to_import, workspace, source)
        self.shell.session.read("lab reviews", lambda _: read(), found, self.show_error, owner=self)


class ReviewsDialog(SavingDialog):
    """Each review beside its figures. Only those that the person has confirmed are imported."""

    def __init__(
        self, shell: Shell, tiers: Sequence[TierRecord], then: Callable[[], object], reviews: dict[str, str]
    ) -> None:
        super().__init__(shell, "Confirm each review's figures", "", "Import", width=1100, height=720)
        self._then, self._texts, self._names = then, reviews, list(reviews)
        self._results = {review: first_guess(review, text) for review, text in reviews.items()}
        self._confirmed: set[str] = set()
        self._typed: set[str] = set()
        self._stop = Control()
        self._choice = QComboBox()
        self._choice.setAccessibleName("Review")
        self._choice.addItems(self._names)
        self._fill = Button("Fill in with the model", self._ask_model, icon="sparkles", tip="Sends it these reviews")
        self._form = ResultForm(tiers)
        self._form.setFixedWidth(430)
        self._text = MarkdownView(name="Written review", fit=False)
        self._origin = ElidedLabel(role="small", tone="muted")
        self._count = ElidedLabel(tone="muted")
        check = row(STRETCH, Button("Skip", self._next), Button("Confirm", self._confirm, icon="check", kind="success"))
        page = Card(self._text)
        sides = row(column(self._form, check, STRETCH), column(self._origin, page, grow=page, spacing=4), spacing=16)
        sides.setStretch(1, 1)
        self.body.addLayout(row(self._choice, self._fill, grow=self._choice))
        self.body.addLayout(sides, 1)
        self.footer.insertWidget(0, self._count)
        self._choice.currentIndexChanged.connect(self._show)
        self._form.edited.connect(self._edited)
        self.finished.connect(lambda: self._stop.cancel())
        self._show()

    @property
    def _review(self) -> str:
        return self._names[self._choice.currentIndex()]

    def reject(self) -> None:
        if self._confirmed or self._typed:
            text = "The figures that you have typed or confirmed are not kept."
            confirm(self, "Close without importing?", text, "Close", partial(self.done, 0), danger=True)
        else:
            super().reject()

    def submit(self) -> None:
        workspace, results = self.workspace, [self._results[name] for name in self._names if name in self._confirmed]

        def imported(names: list[str]) -> None:
            self.shell.banner.success(f"Imported {counted(len(names), 'review')}.")
            self._then()

        if results:
            self.save(lambda: enter_results(workspace, results, only_new_reviews=True), imported)
        else:
            self.show_error("Confirm the figures of a review first.")

    def _show(self) -> None:
        result = self._results[self._review]
        self._form.show_result(result)
        self._text.set_markdown(self._texts[self._review])
        read = f"Filled in by {result.filled_in_by}" + (f", from “{result.quote}”" if result.quote else "")
        self._origin.setText(read if result.filled_in_by else "Fill in what the review says, and leave the rest.")
        self.show_error("")
        self._tally()

    def _tally(self) -> None:
        for at, name in enumerate(self._names):
            self._choice.setItemText(at, f"{at + 1}. {Path(name).name}" + " (confirmed)" * (name in self._confirmed))
        self._count.setText(f"{len(self._confirmed)} of {len(self._names)} confirmed")

    def _edited(self) -> None:
        self._results[self._review] = self._form.result()
        self._typed.add(self._review)
        self._confirmed.discard(self._review)
        self._tally()

    def _confirm(self) -> None:
        try:
            self._results[self._review].checked()
        except StudioError as error:
            self.show_error(error)
            return
        self._confirmed.add(self._review)
        self._next()

    def _next(self) -> None:
        here = self._choice.currentIndex()
        order = [*range(here + 1, len(self._names)), *range(here)]
        following = next((at for at in order if self._names[at] not in self._confirmed), here)
        self._choice.setCurrentIndex(following)
        self._tally()

    def _ask_model(self) -> None:
        session, stop, done = self.shell.session, self._stop, self._typed | self._confirmed
        unread = {n: text for n, text in self._texts.items() if n not in done and not self._results[n].filled_in_by}

        def work(control: Control) -> None:
            model = require_model(ModelChoice.from_settings())
            with stop.on_cancel(control.cancel):
                try:
                    for at, (review, text) in enumerate(unread.items()):
                        control.progress(Path(review).name, at, len(unread))
                        filled = partial(self._filled, read_by_model(review, text, model, control))
                        session.call_soon(partial(session.later, filled, owner=self))
                finally:
                    session.call_soon(partial(session.later, self._model_ended, owner=self))

        self._fill.setEnabled(False)
        self._fill.setText("The model is reading…")
        session.job("Reading reviews", work, None, self._model_failed, owner=self)

    def _filled(self, result: ReportedResult) -> None:
        if result.review not in self._typed | self._confirmed:
            self._results[result.review] = result
            if result.review == self._review:
                self._show()

    def _model_ended(self) -> None:
        self._fill.setEnabled(True)
        self._fill.setText("Fill in with the model")

    def _model_failed(self, error: StudioError) -> None:
        self._model_ended()
        self.show_error(error)
