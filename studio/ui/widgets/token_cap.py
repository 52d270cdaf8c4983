"""The field in which a person limits what a long job may use."""

from PySide6.QtWidgets import QSpinBox


class TokenCapBox(QSpinBox):
    """0 is no cap."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Use at most")
        self.setRange(0, 100_000_000)
        self.setSingleStep(50_000)
        self.setSpecialValueText("No cap")
        self.setGroupSeparatorShown(True)
        self.setFixedWidth(130)
