"""Colours, fonts and the style sheet. Ask for a colour while painting, and a change of theme needs no further work."""

import json
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from studio.assets import resource_path, resource_text

_ROLE = QPalette.ColorRole
_PALETTE_ROLES = {
    "window": (_ROLE.Window,),
    "surface": (_ROLE.Base, _ROLE.Button, _ROLE.ToolTipBase, _ROLE.Light),
    "sunken": (_ROLE.AlternateBase,),
    "text": (_ROLE.WindowText, _ROLE.Text, _ROLE.ButtonText, _ROLE.ToolTipText, _ROLE.HighlightedText),
    "faint": (_ROLE.PlaceholderText,),
    "selection": (_ROLE.Highlight,),
    "accent": (_ROLE.Link, _ROLE.LinkVisited, _ROLE.Accent),
    "border": (_ROLE.Mid, _ROLE.Midlight, _ROLE.Dark),
}
_WEIGHT = QFont.Weight
_FONTS = {
    "body": (13, _WEIGHT.Normal),
    "reading": (14, _WEIGHT.Normal),
    "small": (12, _WEIGHT.Normal),
    "tiny": (11, _WEIGHT.Normal),
    "button": (13, _WEIGHT.Medium),
    "strong": (13, _WEIGHT.DemiBold),
    "caption": (11, _WEIGHT.DemiBold),
    "heading": (15, _WEIGHT.DemiBold),
    "title": (18, _WEIGHT.DemiBold),
    "figure": (24, _WEIGHT.DemiBold),
    "code": (12, _WEIGHT.Normal),
}


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name = ""
        self.choice = "system"
        self._colors: dict[str, QColor] = {}

    def choose(self, choice: str) -> None:
        """Use "light", "dark", or "system", which keeps following the desktop."""
        self.choice = choice
        if not self.name:
            self._prepare()
        self._apply()

    def color(self, name: str) -> QColor:
        """A colour named in resources/themes/light.json."""
        if not self.name:
            self.choose(self.choice)
        return self._colors[name]

    def _prepare(self) -> None:
        for file in sorted(resource_path("fonts").glob("*.ttf")):
            QFontDatabase.addApplicationFont(str(file))
        QApplication.setStyle("Fusion")
        QApplication.setFont(font())
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def _apply(self) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        name = self.choice if self.choice in ("light", "dark") else "dark" if system_is_dark else "light"
        app = QApplication.instance()
        if name == self.name or not isinstance(app, QApplication):
            return
        self.name = name
        values = json.loads(resource_text(f"themes/{name}.json"))
        self._colors = {key: QColor(value) for key, value in values.items()}
        palette = QPalette()
        for key, roles in _PALETTE_ROLES.items():
            for role in roles:
                palette.setColor(role, self._colors[key])
        for role in _PALETTE_ROLES["text"]:
            palette.setColor(QPalette.ColorGroup.Disabled, role, self._colors["faint"])
        app.setPalette(palette)
        sheet = Template(resource_text("themes/controls.qss"))
        app.setStyleSheet(sheet.substitute(values, folder=resource_path("themes").as_posix()))
        self.changed.emit()


theme = Theme()
color = theme.color


@cache
def font(role: str = "body") -> QFont:
    """One of the text styles in `_FONTS`. The font is shared: copy it before changing it."""
    size, weight = _FONTS[role]
    if role == "code":
        result = QFont(["Menlo", "Cascadia Mono", "Consolas", "DejaVu Sans Mono", "monospace"])
        result.setStyleHint(QFont.StyleHint.Monospace)
    else:
        result = QFont("Inter")
        result.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        # Inter would join "-->" into an arrow, and a reviewer must see the characters that are there.
        result.setFeature(QFont.Tag("calt"), 0)
    result.setPixelSize(size)
    result.setWeight(weight)
    return result
