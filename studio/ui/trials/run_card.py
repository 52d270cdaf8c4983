"""Who will answer, how many calls that takes, and the button that makes them."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QSpinBox

from studio.actions.trials import plan_trial
from studio.errors import StudioError
from studio.jobs import Job
from studio.learning.trials.answers import MOST_REPEATS, TrialSettings
from studio.learning.trials.comparison import Comparison
from studio.learning.trials.run import TrialRun
from studio.learning.trials.subjects import Subject
from studio.llm import ModelChoice, open_model
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card
from studio.ui.widgets.drop_downs import ChoiceBox
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, boxed, row
from studio.workspace.trials import WITHOUT_TOOLS, Trial

_MODEL, _OWN_AGENT = "model", "own agent"


@dataclass(frozen=True)
class _Offer:
    answerers: dict[str, str]
    repeats: int
    run: TrialRun | None
    sentence: str


def _offer(comparison: Comparison, folder: Path, who: str, repeats: int | None, fresh: bool) -> _Offer:
    settings, model = TrialSettings.load(), open_model(ModelChoice.from_settings())
    answerers = {_MODEL: model.name or "The model"} if model else {}
    answerers |= {_OWN_AGENT: "My agent command"} if settings.agent_command else {}
    repeats = repeats or settings.repeats
    own_agent = who == _OWN_AGENT and who in answerers
    try:
        run = plan_trial(comparison, folder, model, own_agent=own_agent, repeats=repeats, fresh=fresh)
    except StudioError as error:
        return _Offer(answerers, repeats, None, error.message)
    return _Offer(answerers, repeats, run, str(run.calls()) if own_agent else f"{run.calls()} {WITHOUT_TOOLS}")


class TrialRunCard(Card):
    started = Signal()

    def __init__(self, shell: Shell) -> None:
        self._who = ChoiceBox("Answered by")
        self._who.setMaximumWidth(200)
        self._repeats = QSpinBox(minimum=1, maximum=MOST_REPEATS, suffix=" ×")
        self._repeats.setAccessibleName("Answers per question")
        self._repeats.setToolTip("Answers per question. Several show how much of a difference is chance")
        self._fresh = QCheckBox("Ignore the cache")
        self._fresh.setToolTip("Ask again, even where an answer from an earlier trial is kept")
        self._fresh.setAccessibleName(self._fresh.text())
        self._options = boxed(row(Label("Ask", tone="muted"), self._who, self._repeats, 6, self._fresh, STRETCH))
        self._sentence = Label(wrap=True)
        self._start = Button("Run trial", self._run, kind="primary", icon="play")
        self._cancel = Button("Cancel", self._stop)
        self._settings = Button("Open Settings", lambda: shell.go("settings"))
        buttons = (self._settings, self._cancel, self._start)
        super().__init__(self._options, row(self._sentence, *buttons, grow=self._sentence))
        self._shell, self._session = shell, shell.session
        self._shown: tuple[Subject, Comparison] | None = None
        self._offer: _Offer | None = None
        self._chosen_repeats: int | None = None
        self._jobs: dict[str, Job[Trial]] = {}
        self._who.activated.connect(self._count_calls)
        self._fresh.clicked.connect(self._count_calls)
        self._repeats.valueChanged.connect(self._choose_repeats)
        self._session.jobs_changed.connect(self._show_state)

    def show_comparison(self, subject: Subject, comparison: Comparison) -> None:
        self._shown = subject, comparison
        self._count_calls()

    def showEvent(self, event: QShowEvent) -> None:
        self._count_calls()  # The settings may have changed meanwhile.

    def _choose_repeats(self, repeats: int) -> None:
        self._chosen_repeats = repeats
        self._count_calls()

    def _count_calls(self) -> None:
        if self._shown:
            comparison, folder = self._shown[1], self._session.folder
            choices = self._who.currentData(), self._chosen_repeats, self._fresh.isChecked()
            self._offer = None
            self._show_state()
            self._session.read("trial-calls", lambda _: _offer(comparison, folder, *choices), self._take_offer)

    def _take_offer(self, offer: _Offer) -> None:
        self._offer = offer
        self._who.set_choices(offer.answerers)
        self._repeats.blockSignals(True)
        self._repeats.setValue(offer.repeats)
        self._repeats.blockSignals(False)
        self._options.setVisible(bool(offer.answerers))
        self._show_state()

    def _running(self) -> Job[Trial] | None:
        job = self._jobs.get(self._shown[0].key) if self._shown else None
        return job if job and not job.status.state.finished else None

    def _show_state(self) -> None:
        job, offer = self._running(), self._offer
        unusable = offer is not None and offer.run is None
        if job:
            self._sentence.setText(job.status.progress.text or "Waiting to start")
        elif offer:
            self._sentence.setText(offer.sentence)
        self._options.setEnabled(job is None)
        self._cancel.setVisible(job is not None)
        self._settings.setVisible(unusable and job is None)
        self._start.setVisible(job is None and not unusable)
        self._start.setEnabled(offer is not None)

    def _run(self) -> None:
        if not (self._shown and self._offer and self._offer.run):
            return
        subject = self._shown[0]

        def finished(trial: Trial) -> None:
            self._session.trial_saved.emit()
            if not self.isVisible():
                link = ("See the answers", lambda: self._shell.go("trials", Place(detail=subject)))
                self._shell.banner.info(f"Tried “{subject.title}”: {trial.summary}.", link)

        title = f"Trying “{subject.title}”"
        self._jobs[subject.key] = self._session.job(title, self._offer.run.run, finished, owner=self)
        self.started.emit()
        self._fresh.setChecked(False)
        self._show_state()

    def _stop(self) -> None:
        if job := self._running():
            job.cancel()
