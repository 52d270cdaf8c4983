"""Any agent's prompt, part by part."""

from PySide6.QtWidgets import QComboBox, QLineEdit

from studio.errors import StudioError
from studio.knowledge.layouts.base import Agent
from studio.knowledge.paths import name_of
from studio.ui.prompt.outline import Excerpt, PromptOutline, outline
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Card, Strip
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.drop_downs import AgentBox
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import LIST_WIDTH, boxed, column, row
from studio.ui.widgets.row_list import Row, RowList
from studio.ui.widgets.text_editor import TextEditor

_MATCHES_LISTED = 4


class PromptDialog(Dialog):
    def __init__(self, shell: Shell, agent: Agent | None) -> None:
        super().__init__(shell, "Prompt", width=1040, height=720, close="Close")
        self._session = shell.session
        self._text = ""
        self._agents = AgentBox(shell.session.snapshot.agents, agent.id if agent else shell.session.browsed_agent)
        self._agents.setFixedWidth(LIST_WIDTH)
        self._task = QLineEdit(placeholderText="Describe a task, to see which principles it brings in")
        self._task.setAccessibleName("Task")
        self._design = QComboBox()
        self._design.setAccessibleName("Design context")
        self._design.setFixedWidth(220)
        self._design.addItem("No design context", "")
        self._request = boxed(row(self._task, self._design, grow=self._task))
        self._request.hide()
        self._matches = Strip()
        self._matches.hide()
        self._parts = RowList("Parts")
        self._caption = ElidedLabel(role="small", tone="muted")
        self._warning = Strip()
        self._warning.hide()
        self._view = TextEditor("Prompt text", code=True)
        self._view.setReadOnly(True)
        self._size = Label(tone="muted")
        self._copy = self.add_copy_button("Copy the whole prompt", lambda: self._text)
        self.footer.insertWidget(0, self._size)

        listing = Card(self._parts, margins=0)
        listing.setFixedWidth(LIST_WIDTH)
        reading = column(self._matches, self._warning, self._view, self._caption, grow=self._view)
        top = row(self._agents, self._request, spacing=12, grow=self._request)
        top.addStretch(0)
        self.body.addLayout(top)
        self.body.addLayout(row(listing, reading, spacing=12, grow=reading), 1)
        self._parts.chosen.connect(self._show_part)
        self._agents.currentIndexChanged.connect(self._another_agent)
        for signal in (self._task.textChanged, self._design.currentIndexChanged, self._session.changed):
            signal.connect(self._load)
        self._load()

    def _another_agent(self) -> None:
        self._parts.select("whole")
        self._load()

    def _load(self) -> None:
        snapshot, agent_id = self._session.snapshot, self._agents.agent.id
        task, design = self._task.text().strip(), self._design.currentData()
        self._copy.setEnabled(False)
        self._session.read(
            "prompt", lambda _: outline(snapshot, snapshot.agent(agent_id), task, design), self._show, self._fail
        )

    def _show(self, found: PromptOutline) -> None:
        self.show_error("")
        self._text = found.text
        self._copy.setEnabled(bool(found.text))
        self._size.setText(f"About {found.tokens:,} tokens, estimated from its length")
        self._request.setVisible(found.takes_a_task)
        for path in found.decision_records if self._design.count() == 1 else ():
            self._design.addItem(name_of(path), path)
        self._design.setVisible(bool(found.decision_records))
        listed, rest = found.matches[:_MATCHES_LISTED], len(found.matches) - _MATCHES_LISTED
        matches = "\n".join([*listed, *([f"And {rest} more, marked in the list."] if rest > 0 else [])])
        self._matches.show_notice(matches or "No principle matches this task.", "success" if matches else "neutral")
        self._matches.setVisible(found.takes_a_task and bool(self._task.text().strip()))
        self._parts.set_rows(found.rows)
        self._show_part(self._parts.current())

    def _fail(self, error: StudioError) -> None:
        self._parts.set_rows(())
        self._size.setText("")
        self.show_error(error)

    def _show_part(self, chosen: Row | None) -> None:
        excerpt: Excerpt = chosen.value if chosen else Excerpt("", "")
        if excerpt.text != self._view.text():
            self._view.set_text(excerpt.text)
        self._caption.setText(excerpt.caption)
        self._warning.show_notice(excerpt.warning)
        self._warning.setVisible(bool(excerpt.warning))
