"""What the tabs of the Teach dialog have in common."""

from collections.abc import Sequence

from PySide6.QtCore import Signal

from studio.learning.triggers import Trigger
from studio.ui.session import Session
from studio.ui.teach.dialog_data import TeachData
from studio.ui.widgets.focus import Area
from studio.ui.widgets.text_editor import TextEditor

MARGINS = (0, 14, 0, 0)


class Tab(Area):
    changed = Signal()
    failed = Signal(object)
    """A StudioError, or an empty text once it no longer holds."""

    name = ""
    needs_model = False
    sends_context = True
    """Its jobs may send knowledge-store and benchmark files."""

    def __init__(self, session: Session, teach_data: TeachData) -> None:
        super().__init__()
        self.session, self.teach_data = session, teach_data
        self.editors: list[TextEditor] = []

    def editor(self, name: str, placeholder: str, lines: int = 0) -> TextEditor:
        """A field whose text is kept until it has been sent, even across a restart."""
        editor = TextEditor(name, self.teach_data.typed.get(name, ""), placeholder=placeholder, lines=lines)
        editor.textChanged.connect(self.changed)
        self.editors.append(editor)
        return editor

    def activate(self) -> None:
        """Called when the tab is first shown."""

    def leave(self) -> None:
        """Called when the dialog closes."""

    def sent(self) -> None:
        """Called once its triggers are safely kept."""
        for editor in self.editors:
            editor.set_text("")

    def needs_consent(self) -> bool:
        """Whether what is chosen is itself a file that git ignores."""
        return False

    def cap(self) -> int:
        """The most tokens that its jobs may use between them. 0 is no cap."""
        return 0

    def verb(self) -> str:
        raise NotImplementedError

    def triggers(self) -> Sequence[Trigger]:
        """What the main button would start. It raises to say what is missing."""
        raise NotImplementedError
