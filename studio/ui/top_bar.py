"""The bar over every screen: where you are, search, running jobs, and the features that are always at hand."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtWidgets import QWidget

from studio.ui.jobs_indicator import JobsIndicator
from studio.ui.session import Session
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel, plain_tooltip
from studio.ui.widgets.layout import STRETCH, Pane, boxed, row
from studio.wording import shortened

_LONGEST_NAME = 24
Slot = Literal["centre", "right"]
_ABOUT_THE_BRANCH = (
    "The git branch: the version of this workspace that you see, and that your decisions go to. Click to review another"
)
_ABOUT_NO_BRANCH = "A detached HEAD: what you commit here is left behind when you switch to a branch"


class TopBar(Pane):
    def __init__(self, session: Session, choose_branch: Callable[[], object]) -> None:
        self._name = ElidedLabel(role="strong")
        self._branch = Button(on_click=choose_branch, icon="git-branch", kind="quiet", name="Branch", opens_list=True)
        self._slots = {"centre": row(), "right": row(spacing=10)}
        self._widgets: list[tuple[Slot, int, QWidget]] = []
        left = row(self._name, self._branch, STRETCH, spacing=8)
        right = row(STRETCH, JobsIndicator(session), self._slots["right"])
        layout = row(left, self._slots["centre"], right, margins=(16, 0, 16, 0), spacing=16)
        layout.setStretch(0, 1)
        layout.setStretch(2, 1)
        super().__init__(layout, edge="bottom")
        self.setFixedHeight(46)

    def add(self, widget: QWidget, slot: Slot, order: int) -> None:
        place = sum(other_slot == slot and other <= order for other_slot, other, _ in self._widgets)
        holder = boxed(row(widget))
        self._slots[slot].insertWidget(place, holder)
        self._widgets.append((slot, order, holder))

    def show_workspace(self, name: str, branch: str, is_detached: bool) -> None:
        self._name.setText(name or "Knowledge Studio")
        self._branch.setText(f"On no branch ({branch})" if is_detached else shortened(branch, _LONGEST_NAME))
        self._branch.restyle(tone="warning" if is_detached else "muted")
        self._branch.setToolTip(plain_tooltip(_ABOUT_NO_BRANCH if is_detached else _ABOUT_THE_BRANCH))
        self._branch.setVisible(bool(branch))
        for _, _, holder in self._widgets:
            holder.setVisible(bool(name))
