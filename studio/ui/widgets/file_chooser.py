"""The system's dialog for choosing a file or a folder, and what a typed path means."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from PySide6.QtWidgets import QAbstractButton, QFileDialog, QWidget

from studio.ui.icons import icon
from studio.user_files import with_home

Wanted = Literal["file", "folder", "new file"]
_ARROWS = {"backButton": "chevron-left", "forwardButton": "chevron-right", "toParentButton": "arrow-up"}


def typed_path(text: str, start: Path) -> Path:
    """A relative one begins at `start`, as does a name that only looks like somebody's home folder."""
    return start / with_home(text)


def choose_path(
    parent: QWidget, wanted: Wanted, title: str, then: Callable[[str], object], start: Path | str = "", types: str = ""
) -> None:
    """`types` is Qt's list of name filters, such as "Markdown (*.md);;All files (*)"."""
    chooser = QFileDialog(parent, title, str(start), types)
    if wanted == "folder":
        chooser.setFileMode(QFileDialog.FileMode.Directory)
        chooser.setOption(QFileDialog.Option.ShowDirsOnly)
    elif wanted == "file":
        chooser.setFileMode(QFileDialog.FileMode.ExistingFile)
    else:
        chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    chooser.fileSelected.connect(then)
    chooser.finished.connect(chooser.deleteLater)
    chooser.open()
    # Where the system has no dialog, Qt's own stands in, with black arrows that the dark theme would hide.
    for button in chooser.findChildren(QAbstractButton):
        if arrow := _ARROWS.get(button.objectName()):
            button.setIcon(icon(arrow))
