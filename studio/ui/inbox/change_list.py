"""What the cards of the open proposal show, and what a reviewer's commands need from the list of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from studio.knowledge.change import Change
from studio.ui.widgets.cards import Link
from studio.workspace.records import Proposal, Verdict


@dataclass(frozen=True)
class Remark:
    text: str
    tone: str
    links: Sequence[Link] = ()


@dataclass(frozen=True)
class CardItem:
    proposed: Change
    change: Change
    """With the reviewer's amendment."""
    verdict: Verdict
    where: Sequence[str]
    context: str
    remarks: Sequence[Remark]

    @property
    def editable(self) -> bool:
        return self.change.after is not None and self.change.kind != "spacing" and self.change.action != "rename"

    @property
    def editing(self) -> bool:
        return self.verdict.draft is not None and not self.verdict.state


class ChangeList(QWidget):
    """An `index` is a change's place in the proposal."""

    @property
    def proposal(self) -> Proposal:
        raise NotImplementedError

    def item(self, index: int) -> CardItem:
        raise NotImplementedError

    def point_at(self, index: int) -> None:
        raise NotImplementedError

    def focus_field(self, index: int) -> None:
        raise NotImplementedError
