"""The system's dialog for choosing a file or a folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from PySide6.QtWidgets import QFileDialog, QWidget

Wanted = Literal["file", "folder", "new file"]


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
