"""Every setting on one page. Each is saved as it changes."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QWidget

from studio.settings import Settings
from studio.ui.extension_points import SettingsSection
from studio.ui.screen import Page
from studio.ui.settings.identity_form import IdentityForm
from studio.ui.settings.model_form import ModelForm
from studio.ui.shell import Shell
from studio.ui.theme import theme
from studio.ui.welcome.git_setup import choose_git
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Strip
from studio.ui.widgets.drop_downs import ChoiceBox
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import FORM_PAGE_WIDTH, STRETCH, ScrollPage, boxed, column, form, row

_THEMES = {"system": "Same as the system", "light": "Light", "dark": "Dark"}


class SettingsPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.session, shell.stack)
        self.shell = shell
        self._sections = column(spacing=8)
        title = Label("Settings", "title")
        note = Label("These are yours, on this computer. They are saved as you change them.", tone="muted", wrap=True)
        self._content = boxed(column(title, note, self._sections, spacing=4))
        self._content.installEventFilter(self)
        self.setLayout(column(ScrollPage(self._content, widest=FORM_PAGE_WIDTH)))
        self.session.read("settings", lambda _: (Settings.load(), Settings.problem()), self._fill)

    def _fill(self, loaded: tuple[Settings, str]) -> None:
        settings, problem = loaded
        if problem:
            self._sections.addSpacing(8)
            self._sections.addWidget(Strip(problem))
        own = [
            SettingsSection("Model", lambda: ModelForm(self.shell, settings), 10),
            SettingsSection("You", lambda: IdentityForm(self.session), 15),
            SettingsSection("This program", lambda: self._program_form(settings), 20),
        ]
        for section in sorted([*own, *self.shell.extensions.settings_sections], key=lambda section: section.order):
            self._sections.addSpacing(12)
            self._sections.addWidget(Label(section.title, "strong"))
            self._sections.addWidget(Card(section.build(), margins=16))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling the page must not change the setting that passes under the pointer."""
        if watched is self._content and event.type() == QEvent.Type.LayoutRequest:
            self._watch_controls()  # A section may add its controls long after it was built.
        elif watched is not self._content and event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False

    def _watch_controls(self) -> None:
        for control in (*self.findChildren(QComboBox), *self.findChildren(QAbstractSpinBox)):
            control.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            control.installEventFilter(self)

    def _program_form(self, settings: Settings) -> QWidget:
        self._theme = ChoiceBox("Theme", _THEMES, settings.theme)
        self._theme.currentIndexChanged.connect(self._choose_theme)
        self._git = ElidedLabel()
        self._usual_git = Button("Use the usual one", self._forget_git, kind="link")
        locate = Button("Locate…", lambda: choose_git(self.shell, self._show_git))
        git = row(self._git, locate, self._usual_git, STRETCH, spacing=12)
        fields = boxed(form(("Theme", row(self._theme, STRETCH)), ("Git program", git)))
        self._show_git(settings.git_path)
        return fields

    def _show_git(self, path: str) -> None:
        self._git.setText(path or "The one installed on this computer")
        self._usual_git.setVisible(bool(path))

    def _forget_git(self) -> None:
        self._show_git("")
        self._save(git_path="")

    def _choose_theme(self) -> None:
        theme.choose(self._theme.currentData())
        self._save(theme=theme.choice)

    def _save(self, **changes: Any) -> None:
        self.session.write("Saving settings", lambda _: Settings.update(**changes), refresh=False)
