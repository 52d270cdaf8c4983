"""What the tabs of the Teach dialog have in common."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from studio.knowledge.layouts import LAYOUTS
from studio.knowledge.layouts.base import Agent
from studio.learning.triggers import Trigger
from studio.ui.session import Session
from studio.ui.teach.opening import Opening
from studio.ui.widgets.text_editor import TextEditor

MARGINS = (0, 14, 0, 0)


class Tab(QWidget):
    changed = Signal()
    failed = Signal(object)
    """A StudioError, or an empty text once it no longer holds."""

    name = ""
    needs_model = False
    sends_context = True
    """Its jobs may send knowledge-store and benchmark files."""

    def __init__(self, session: Session, opening: Opening) -> None:
        super().__init__()
        self.session, self.opening = session, opening
        self.editors: list[TextEditor] = []

    def editor(self, name: str, placeholder: str, lines: int = 0) -> TextEditor:
        """A field whose text is kept until it has been sent, even across a restart."""
        editor = TextEditor(name, self.opening.typed.get(name, ""), placeholder=placeholder, lines=lines)
        editor.textChanged.connect(self.changed)
        self.editors.append(editor)
        return editor

    def activate(self) -> None:
        """Called when the tab is first shown."""

    def verb(self) -> str:
        raise NotImplementedError

    def triggers(self) -> Sequence[Trigger]:
        """What the main button would start. It raises to say what is missing."""
        raise NotImplementedError


def narrow_combo(name: str) -> QComboBox:
    """One that a long item cannot widen."""
    combo = QComboBox()
    combo.setAccessibleName(name)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.setMinimumContentsLength(12)
    return combo


class AgentPicker(QComboBox):
    def __init__(self, agents: Sequence[Agent], chosen: str = "") -> None:
        super().__init__()
        self._agents = agents
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        names = [agent.name for agent in agents]
        for agent in agents:
            self.addItem(f"{agent.name} · {agent.id if names.count(agent.name) > 1 else LAYOUTS[agent.layout].label}")
        self.choose(chosen)

    @property
    def agent(self) -> Agent:
        return self._agents[self.currentIndex()]

    def choose(self, agent_id: str) -> None:
        self.setCurrentIndex(next((at for at, agent in enumerate(self._agents) if agent.id == agent_id), 0))
