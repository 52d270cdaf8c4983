"""Which model drafts lessons, how to reach it, and how hard to work it."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QComboBox, QLayout, QLineEdit, QSpinBox, QWidget

from studio.errors import StudioError
from studio.llm import Failure, ModelChoice, check_connection, installed_agents, list_models
from studio.settings import PROVIDERS, Key, Provider, Settings, find_key, save_key
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.drop_downs import ChoiceBox
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, column, form, row
from studio.wording import counted

_WITHOUT_MODEL = (
    "Without a model you can review, edit and check everything, and your feedback is filed in your own words. "
    "With one, the studio drafts lessons for you to review."
)
_WITH_AGENT = "{} answers with its own sign-in and allowance. It runs in an empty folder, with its tools switched off."


class _Number(QSpinBox):
    def __init__(self, name: str, value: int, low: int, high: int, step: int = 1) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setRange(low, high)
        self.setSingleStep(step)
        self.setValue(value)
        self.setGroupSeparatorShown(True)
        self.setKeyboardTracking(False)
        self.setFixedWidth(110)


class ModelForm(QWidget):
    def __init__(self, shell: Shell, settings: Settings) -> None:
        super().__init__()
        self._session = shell.session
        providers = {name: info.label for name, info in PROVIDERS.items()}
        self._provider = ChoiceBox("Provider", providers, settings.provider)
        self._url = QLineEdit(settings.base_url)
        self._key = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self._key.setAccessibleName("API key")
        self._key_note = Label(role="small", tone="muted", wrap=True)
        self._forget = Button("Forget key", lambda: self._store_key(""))
        self._model = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self._model.setAccessibleName("Model")
        self._model.setEditText(settings.model)
        self._outcome = Strip()
        self._without = Label(_WITHOUT_MODEL, tone="muted", wrap=True)
        self._workspace = QLineEdit(settings.anthropic_workspace, placeholderText="Only if your key serves several")
        self._workspace.editingFinished.connect(lambda: self._save(anthropic_workspace=self._workspace.text().strip()))
        self._key_row = column(row(self._key, self._forget), self._key_note, spacing=4)
        self._list = Button("List models", self._list_models)
        self._installed = Strip()
        self._form = form(
            ("Provider", row(self._provider, STRETCH)),
            ("Address", self._url),
            ("API key", self._key_row),
            ("Workspace ID", self._workspace),
            ("Model", row(self._model, self._list, grow=self._model)),
            ("", row(Button("Test connection", self._test), STRETCH)),
            ("", self._outcome),
            *self._limits(settings),
        )
        self.setLayout(column(self._form, self._without, self._installed))
        self._provider.currentIndexChanged.connect(self._switch_provider)
        self._url.editingFinished.connect(self._save_address)
        self._key.editingFinished.connect(self._save_key)
        self._model.currentTextChanged.connect(self._save_model)
        self._show_provider()

    def _limits(self, settings: Settings) -> list[tuple[str, QLayout]]:
        jobs = _Number("Jobs at once", settings.concurrency, 1, 32)
        jobs.valueChanged.connect(self._save_concurrency)
        budget = _Number("Token budget", settings.token_budget, 1_000, 2_000_000, 1_000)
        budget.valueChanged.connect(lambda value: self._save(token_budget=value))
        patience = _Number("Wait at most", round(settings.model_timeout), 1, 7200, 30)
        patience.valueChanged.connect(lambda value: self._save(model_timeout=value))
        return [
            (number.accessibleName(), row(number, Label(note, "small", "muted"), STRETCH, spacing=12))
            for number, note in (
                (jobs, "more wait their turn"),
                (budget, "the most that one job sends"),
                (patience, "seconds for an answer"),
            )
        ]

    def _choice(self) -> ModelChoice:
        provider: Provider = self._provider.currentData()
        typed = (self._model.currentText(), self._url.text(), self._key.text())
        return ModelChoice(provider, *(text.strip() for text in typed))

    def _show_provider(self) -> None:
        provider = self._choice().provider
        info = PROVIDERS[provider]
        for line in range(1, self._form.rowCount()):
            self._form.setRowVisible(line, provider != "none")
        self._form.setRowVisible(self._outcome, False)
        has_server = provider != "none" and not info.program
        self._form.setRowVisible(self._url, has_server)
        self._form.setRowVisible(self._key_row, has_server)
        self._form.setRowVisible(self._workspace, provider == "anthropic")
        self._list.setVisible(has_server)
        self._installed.hide()
        self._session.read("settings.agents", lambda _: installed_agents(), self._show_installed)
        self._without.setVisible(provider == "none")
        self._url.setPlaceholderText(info.default_url or "For example http://localhost:8080/v1")
        if field := self._model.lineEdit():
            field.setPlaceholderText(
                info.default_model or ("Its own default" if info.program else "The name that the server uses")
            )
        self._look_for_key()

    def _show_installed(self, found: list[Provider]) -> None:
        provider, box = self._choice().provider, self._provider
        info = PROVIDERS[provider]
        if provider == "none" and found:
            uses = [
                (f"Use {PROVIDERS[name].label}", partial(box.setCurrentIndex, box.findData(name))) for name in found
            ]
            self._installed.show_notice(
                "A coding agent on this computer can be the model, with no key.", "accent", *uses
            )
        elif provider in found:
            self._installed.show_notice(_WITH_AGENT.format(info.label), "neutral")
        elif info.program:
            self._installed.show_notice(Failure.NO_PROGRAM.value.format(server=info.label), "warning")
        self._installed.setVisible(bool(info.program or (provider == "none" and found)))

    def _switch_provider(self) -> None:
        # An address or key left from the last provider must not be sent to the next.
        self._save(provider=self._choice().provider)
        self._url.clear()
        self._key.clear()
        self._model.clear()
        self._model.clearEditText()
        self._show_provider()

    def _save(self, **changes: Any) -> None:
        self._session.write("Saving settings", lambda _: Settings.update(**changes), refresh=False)

    def _save_address(self) -> None:
        self._save(base_url=self._choice().base_url)
        self._look_for_key()

    def _save_model(self) -> None:
        self._save(model=self._choice().model)

    def _save_concurrency(self, value: int) -> None:
        self._session.jobs.set_concurrency(value)
        self._save(concurrency=value)

    def _save_key(self) -> None:
        if key := self._choice().key:
            self._store_key(key)

    def _store_key(self, key: str) -> None:
        choice = self._choice()

        def stored(_: str) -> None:
            if self._key.text().strip() == key:
                self._key.clear()
            self._look_for_key()

        self._session.write(
            "Saving the key",
            lambda _: save_key(choice.provider, key, choice.base_url),
            stored,
            owner=self,
            refresh=False,
        )

    def _look_for_key(self) -> None:
        choice = self._choice()
        if PROVIDERS[choice.provider].key_variable:
            self._session.read("settings.key", lambda _: find_key(choice.provider, choice.base_url), self._show_key)

    def _show_key(self, key: Key | None) -> None:
        provider = self._choice().provider
        variable = PROVIDERS[provider].key_variable
        notes = {
            "keyring": "Kept in this computer's keyring.",
            "environment": f"Taken from {variable}.",
            "memory": f"There is no keyring here, so the key is kept only until you quit. To keep it, set {variable}.",
        }
        self._key_note.setText(notes[key.source] if key else f"It goes to this computer's keyring. Or set {variable}.")
        self._key_note.set_tone("warning" if key and key.source == "memory" else "muted")
        wanted = "Only if the server asks for one" if provider == "compatible" else "Paste your key"
        self._key.setPlaceholderText("••••••••••••" if key else wanted)
        self._forget.setVisible(key is not None and key.source != "environment")

    def _list_models(self) -> None:
        choice = self._choice()
        self._say("Asking which models there are…", "neutral")
        self._session.read("settings.ask", lambda control: list_models(choice, control), self._offer, self._failed)

    def _offer(self, models: list[str]) -> None:
        typed = self._model.currentText()
        self._model.blockSignals(True)
        self._model.clear()
        self._model.addItems(models)
        self._model.setCurrentIndex(self._model.findText(typed))
        self._model.setEditText(typed)
        self._model.blockSignals(False)
        if len(models) == 1 and not typed:
            self._model.setCurrentIndex(0)
        self._say(f"Found {counted(len(models), 'model')}." + (" Choose from the list." if models[1:] else ""))

    def _test(self) -> None:
        choice = self._choice()
        self._say("Asking the model one short question…", "neutral")
        self._session.read(
            "settings.ask",
            lambda control: check_connection(choice, control),
            self._say,
            self._failed,
            title="Testing the connection",
        )

    def _failed(self, error: StudioError) -> None:
        self._say(error.message, "danger")

    def _say(self, text: str, tone: str = "success") -> None:
        self._outcome.show_notice(text, tone)
        self._form.setRowVisible(self._outcome, self._choice().provider != "none")
