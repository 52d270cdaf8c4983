"""The Team section of Settings."""

from datetime import UTC, datetime

from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from studio.sync.settings import TeamSettings
from studio.ui.shell import Shell
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import column, row

_SHARING = "From now on, in workspaces that have a team. Your own edits, and anything with a secret, stay private."
_SENDING = "Each commit is followed by a sync. Offline, it waits on this computer until the next one."


def _explained(box: QCheckBox, text: str) -> QVBoxLayout:
    box.setAccessibleName(box.text())
    return column(box, row(Label(text, "small", "muted", wrap=True), margins=(24, 0, 0, 0)), spacing=2)


class TeamSettingsForm(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._session = shell.session
        self._share, self._send = QCheckBox("Share every new proposal"), QCheckBox("Committing also sends")
        self.setLayout(column(_explained(self._share, _SHARING), _explained(self._send, _SENDING), spacing=10))
        self.setEnabled(False)
        self._session.read("team-settings", lambda _: TeamSettings.load(), self._show)

    def _show(self, settings: TeamSettings) -> None:
        self._share.setChecked(settings.share_since is not None)
        self._send.setChecked(settings.send_on_commit)
        self._share.toggled.connect(lambda on: self._save(share_since=datetime.now(UTC) if on else None))
        self._send.toggled.connect(lambda on: self._save(send_on_commit=on))
        self.setEnabled(True)

    def _save(self, **changes: object) -> None:
        self._session.write("Save settings", lambda _: TeamSettings.update(**changes), refresh=False)
