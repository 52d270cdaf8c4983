"""The lab's part of Settings: the sandbox, when a newcomer counts as stuck, and each worker's caps."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QLineEdit, QSpinBox, QWidget

from studio.lab.settings import LabSettings
from studio.ui.shell import Shell
from studio.ui.widgets.drop_downs import ChoiceBox
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, boxed, column, form, row

_SANDBOXES = {"auto": "Bubblewrap, or else Docker", "bubblewrap": "Bubblewrap", "docker": "Docker"}
_NUMBERS = {
    "When the expert may give a hint": (
        ("stuck_seconds", "Seconds without progress"),
        ("stuck_attempts", "Failed attempts at one thing"),
        ("escalation_seconds", "Seconds until the next level"),
    ),
    "Caps for each worker": (
        ("max_steps", "Steps"),
        ("max_minutes", "Minutes"),
        ("max_tokens", "Tokens"),
        ("max_reviews", "Completion reviews"),
        ("command_seconds", "Seconds for a command"),
        ("output_bytes", "Bytes of output"),
    ),
}


class LabSettingsSection(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._session = shell.session
        self._holder = column()
        self.setLayout(self._holder)
        self._session.read("lab settings", lambda _: LabSettings.load(), self._show)

    def _show(self, settings: LabSettings) -> None:
        sandbox = ChoiceBox("Sandbox", _SANDBOXES, settings.sandbox)
        sandbox.currentIndexChanged.connect(lambda: self._save("sandbox", sandbox.currentData()))
        image = QLineEdit(settings.docker_image)
        image.editingFinished.connect(lambda: self._save("docker_image", image.text().strip()))
        contexts = QLineEdit(", ".join(settings.docker_contexts))
        contexts.setPlaceholderText("Optional: engines to share the workers among, with commas")
        contexts.editingFinished.connect(
            lambda: self._save("docker_contexts", contexts.text().replace(",", " ").split())
        )
        workers = self._number(settings, "workers")
        workers.setAccessibleName("Workers in a cohort")
        workers.setMinimumWidth(90)
        general = form(
            ("Workers in a cohort", row(workers, STRETCH)),
            ("Sandbox", sandbox),
            ("Docker image", image),
            ("Docker contexts", contexts),
        )
        body = column(general, spacing=10)
        for title, fields in _NUMBERS.items():
            grid = QGridLayout()
            grid.setSpacing(10)
            for place, (name, caption) in enumerate(fields):
                box = self._number(settings, name)
                box.setAccessibleName(caption)
                grid.addLayout(column(Label(caption, "small", "muted"), box, spacing=3), *divmod(place, 3))
                grid.setColumnStretch(place % 3, 1)
            body.addSpacing(4)
            body.addWidget(Label(title, "strong"))
            body.addLayout(grid)
        self._holder.addWidget(boxed(body))  # As one widget, so that the page is laid out once.

    def _number(self, settings: LabSettings, name: str) -> QSpinBox:
        lowest, highest = LabSettings.model_fields[name].metadata
        box = QSpinBox(minimum=lowest.ge, maximum=highest.le)
        box.setKeyboardTracking(False)
        box.setValue(getattr(settings, name))
        box.setGroupSeparatorShown(True)
        box.valueChanged.connect(partial(self._save, name))
        return box

    def _save(self, name: str, value: object) -> None:
        self._session.write("Saving settings", lambda _: LabSettings.update(**{name: value}), refresh=False)
