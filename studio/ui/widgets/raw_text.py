"""The one switch between rendered and raw text, which every diff follows."""

from PySide6.QtCore import QObject, Signal

from studio.ui.widgets.buttons import Button


class _RawText(QObject):
    changed = Signal(bool)
    on = False

    def toggle(self) -> None:
        self.on = not self.on
        self.changed.emit(self.on)


raw_text = _RawText()


def raw_text_button(text: str = "Raw text") -> Button:
    tip = "Show every character as it is in the file (Ctrl+U)"
    button = Button(text, raw_text.toggle, icon="eye", tip=tip, name="Raw text")
    button.setCheckable(True)
    button.setChecked(raw_text.on)
    raw_text.changed.connect(button.setChecked)
    return button
