"""The Trials section of Settings."""

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from studio.errors import StudioError
from studio.learning.trials.answers import MOST_REPEATS, PROMPT_FILE, WORKSPACE, TrialSettings, check_command
from studio.ui.shell import Shell
from studio.ui.widgets.cards import OptionalStrip
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, column, form, row

_HELP = (
    f"Optional. Trials can ask your own agent in place of a model. {PROMPT_FILE} becomes a file that holds the prompt, "
    f"and {WORKSPACE} this folder. The question arrives on standard input, and the answer is read from standard output."
)


class TrialSettingsForm(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._session = shell.session
        self._repeats = QSpinBox(minimum=1, maximum=MOST_REPEATS)
        self._repeats.setAccessibleName("Answers per question")
        self._timeout = QSpinBox(minimum=1, maximum=3600, suffix=" seconds")
        self._timeout.setAccessibleName("Wait for it")
        self._command = QLineEdit(placeholderText=f"my-agent --system-prompt {PROMPT_FILE}")
        self._problem = OptionalStrip()
        fields = form(
            ("Answers per question", row(self._repeats, STRETCH)),
            ("Agent command", self._command),
            ("", Label(_HELP, "small", "muted", wrap=True)),
            ("Wait for it", row(self._timeout, STRETCH)),
        )
        self.setLayout(column(fields, self._problem))
        self.setEnabled(False)
        self._session.read("trial-settings", lambda _: TrialSettings.load(), self._show)

    def _show(self, settings: TrialSettings) -> None:
        self._repeats.setValue(settings.repeats)
        self._timeout.setValue(settings.agent_timeout)
        self._command.setText(settings.agent_command)
        for signal in (self._repeats.valueChanged, self._timeout.valueChanged, self._command.editingFinished):
            signal.connect(self._save)
        self.setEnabled(True)

    def _save(self) -> None:
        repeats, timeout, command = self._repeats.value(), self._timeout.value(), self._command.text().strip()

        def save(_: object) -> None:
            # Saved even when it is wrong, so that a long command need not be typed again.
            TrialSettings.update(repeats=repeats, agent_timeout=timeout, agent_command=command)
            if command:
                check_command(command)

        self._problem.show_notice("")
        self._session.write("Save settings", save, failed=self._fail, refresh=False)

    def _fail(self, error: StudioError) -> None:
        self._problem.show_notice(error.message, "danger")
