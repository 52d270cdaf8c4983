"""A drop-down list that a long item cannot widen."""

from PySide6.QtWidgets import QComboBox


class NarrowBox(QComboBox):
    def __init__(self, name: str, characters: int = 12) -> None:
        """It always has room for this many `characters`."""
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
