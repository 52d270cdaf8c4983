"""The “Your tools” card: how each coding tool stands, and the new conversations. It keeps itself up to date."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from studio.actions.connecting import ToolState, tool_states
from studio.actions.conversations import NewConversations, ReadConversations, new_conversations
from studio.connections.tools import TOOL_SETUPS
from studio.errors import StudioError
from studio.ui.connect.edits_dialog import show_edits
from studio.ui.shell import Shell
from studio.ui.teach import show_teach
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Hairline
from studio.ui.widgets.labels import Chip, ElidedLabel, Label
from studio.ui.widgets.layout import boxed, column, row
from studio.ui.wording import age
from studio.wording import counted

_LOOK_EVERY = 60_000  # Milliseconds. The tools ask and save without telling the window.


class _ToolRow(QWidget):
    def __init__(self, title: str, *controls: QWidget) -> None:
        super().__init__()
        self.detail = ElidedLabel("…", role="small", tone="muted")
        words = column(Label(title, "button"), self.detail, spacing=2)
        line = row(words, *controls, spacing=10, margins=(13, 9, 13, 9), grow=words)
        self.setLayout(column(Hairline(), line, spacing=0))


class _ConnectionRow(_ToolRow):
    def __init__(self, shell: Shell, tool_id: str, *, roomy: bool) -> None:
        tool = TOOL_SETUPS[tool_id]
        self._chip = Chip("Connected", "success")
        self._connect = Button("Connect…", partial(show_edits, shell, tool))
        disconnect = partial(show_edits, shell, tool, remove=True)
        self._disconnect = Button("Disconnect…" if roomy else "", disconnect, kind="quiet", tip="Disconnect…")
        self._disconnect.restyle(icon="" if roomy else "x")
        self._connect.setAccessibleName(f"Connect {tool.label}")
        self._disconnect.setAccessibleName(f"Disconnect {tool.label}")
        super().__init__(tool.label, self._chip, self._connect, self._disconnect)
        self._chip.hide()
        self._disconnect.hide()

    def show_state(self, now: ToolState) -> None:
        asked = "Has not asked for lessons yet"
        if now.last_asked:
            asked = f"Asked for lessons {age(now.last_asked)} ago".replace("just now ago", "just now")
        details = {
            "connected": asked,
            "outdated": "Its settings are incomplete, or start another copy of the studio",
            "disconnected": now.tool.reads,
            "not found": "Not found on this computer",
            "unreadable": "Its settings cannot be read",
        }
        self.detail.setText(details[now.state])
        self.detail.set_tone("warning" if now.state in ("outdated", "unreadable") else "muted")
        verb = "Repair" if now.state == "outdated" else "Connect"
        self._connect.setText(f"{verb}…")
        self._connect.setAccessibleName(f"{verb} {now.tool.label}")
        self._connect.setVisible(now.state != "connected")
        self._chip.setVisible(now.state == "connected")
        self._disconnect.setVisible(now.state in ("connected", "outdated"))


class ToolsCard(Card):
    def __init__(self, shell: Shell, *, every_tool: bool = False, leaving: Callable[[], object] = lambda: None) -> None:
        """Tools that are not installed are left out, unless none is. `leaving` is called before Teach opens."""
        self._rows = {tool_id: _ConnectionRow(shell, tool_id, roomy=every_tool) for tool_id in TOOL_SETUPS}
        self._learn = Button("Learn…", self._teach)
        self._conversations = _ToolRow("Conversations", self._learn)
        heading = boxed(row(Label("Your tools", "strong"), margins=(13, 10, 13, 10)))
        super().__init__(heading, *self._rows.values(), self._conversations, margins=0, spacing=0)
        self._shell, self._every_tool, self._leaving = shell, every_tool, leaving
        shell.session.changed.connect(self.refresh)
        timer = QTimer(self, interval=_LOOK_EVERY)
        timer.timeout.connect(self.refresh)
        timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        session = self._shell.session
        if not (session.is_open and self.isVisible()):
            return
        workspace = session.workspace
        session.read((id(self), "tools"), lambda _: tool_states(workspace), self._show_tools, self._fail, owner=self)
        look = partial(new_conversations, workspace, session.keep(ReadConversations))
        session.read((id(self), "conversations"), look, self._show_conversations, self._fail, owner=self)

    def _show_tools(self, states: list[ToolState]) -> None:
        shown = [each for each in states if self._every_tool or each.state != "not found"] or states
        for each in states:
            self._rows[each.tool.id].show_state(each)
            self._rows[each.tool.id].setVisible(each in shown)

    def _show_conversations(self, new: NewConversations | None) -> None:
        if new is None:
            text = "Read only if you allow it"
        elif new.listed:
            text = f"{len(new.listed)} new, with {counted(new.corrections, 'correction')}"
        else:
            text = "None new"
        self._conversations.detail.setText(text)

    def _fail(self, error: StudioError) -> None:
        self._conversations.detail.setText(error.message)

    def _teach(self) -> None:
        self._leaving()
        show_teach(self._shell, tab="Your tools")
