"""What a coding tool or an agent is given, part by part."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit

from studio.actions.context import context_of
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.knowledge.paths import name_of
from studio.knowledge.prompt import in_words
from studio.knowledge.tools import TOOLS
from studio.knowledge.tools.base import project_of
from studio.text.encoding import with_lf
from studio.ui.prompt.command_dialog import PromptCommandDialog
from studio.ui.prompt.outline import Passage, PromptExcerpt, PromptOutline, agent_outline, context_outline
from studio.ui.prompt.text_view import PromptText
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Card, OptionalStrip, Strip
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.drop_downs import ChoiceBox, NarrowBox, distinct_names
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import LIST_WIDTH, boxed, column, row
from studio.ui.widgets.path_field import PathField
from studio.ui.widgets.row_list import Row, RowList

_MATCHES_LISTED = 4
_NOT_YET = "Nothing below is in the prompt."


class PromptDialog(Dialog):
    def __init__(self, shell: Shell, agent: Agent | None, path: str = "", tool: str = "") -> None:
        """It starts at the document `path`, and for a tool's own files, with `tool` started beside it."""
        super().__init__(
            shell, "Prompt", "The text that the agent reads before a task.", width=1040, height=720, close="Close"
        )
        self._shell, self._session = shell, shell.session
        self._text, self._wanted = "", path
        self._readers = self._reader_box(agent.id if agent else shell.session.browsed_agent)
        self._task = QLineEdit(placeholderText="Describe a task, to see which principles it brings in")
        self._task.setAccessibleName("Task")
        self._design = ChoiceBox("Design context", {"": "No design context"})
        self._design.setFixedWidth(220)
        request = row(self._task, self._design, grow=self._task)
        request.addStretch(0)  # It takes the room when the task is hidden.
        self._request = boxed(request)
        self._folder = PathField(self._session, lambda _: True, "The top folder", folders_only=True)
        self._folder.setAccessibleName("Started in")
        self._folder.setFixedWidth(170)
        if tool and agent and agent.tool:
            self._readers.setCurrentIndex(self._readers.findData(f"tool:{tool}"))
            self._folder.setText(project_of(path))
        self._files = PathField(self._session, lambda _: True, "Files, with commas between them")
        self._files.setAccessibleName("Working on")
        self._start = boxed(row(Label("Started in"), self._folder, Label("Working on"), self._files, grow=self._files))
        self._sureness, self._matches, self._notice = OptionalStrip(), Strip(), OptionalStrip()
        for widget in (self._request, self._start, self._matches):
            widget.hide()
        self._parts = RowList("Parts")
        self._caption = ElidedLabel(role="small", tone="muted")
        self._view = PromptText()
        self._size = Label(tone="muted")
        self._copy = self.add_copy_button("Copy the whole prompt", lambda: self._text)
        self.footer.insertWidget(0, self._size)

        listing = Card(self._parts, margins=0)
        listing.setFixedWidth(LIST_WIDTH)
        reading = column(self._matches, self._notice, self._view, self._caption, grow=self._view)
        top = row(self._readers, self._request, self._start, spacing=12, grow=self._request)
        top.setStretchFactor(self._start, 1)
        top.addStretch(0)
        self.body.addLayout(top)
        self.body.addLayout(row(listing, reading, spacing=12, grow=reading), 1)
        self.body.addWidget(self._sureness)
        self._parts.chosen.connect(self._show_part)
        self._readers.currentIndexChanged.connect(self._another_reader)
        for field in (self._task, self._folder, self._files):
            field.textChanged.connect(self._load)
        for signal in (self._design.currentIndexChanged, self._session.changed):
            signal.connect(self._load)
        self._load()

    def _reader_box(self, chosen_id: str) -> NarrowBox:
        """Each item holds a tool's name or an agent's id. A tool's own files are shown as that tool."""
        agents, box = self._session.snapshot.agents, NarrowBox("Agent", 16)
        box.setFixedWidth(LIST_WIDTH)
        box.setMaxVisibleItems(24)
        for tool in TOOLS.values():
            box.addItem(tool.label, f"tool:{tool.name}")
        box.insertSeparator(box.count())
        names = distinct_names(agents)
        for agent in agents:
            if not agent.tool:
                box.addItem(names[agent.id], f"agent:{agent.id}")
        chosen = next((agent for agent in agents if agent.id == chosen_id), agents[0])
        box.setCurrentIndex(box.findData(f"tool:{chosen.tool}" if chosen.tool else f"agent:{chosen.id}"))
        return box

    def _another_reader(self) -> None:
        self._wanted = "whole"
        self._load()

    def _load(self) -> None:
        workspace, snapshot = self._session.workspace, self._session.snapshot
        kind, _, name = self._readers.currentData().partition(":")
        task, design, folder = self._task.text().strip(), self._design.currentData(), self._folder.text().strip()
        files = [path for typed in self._files.text().split(",") if (path := typed.strip())]

        def load(_: Control) -> PromptOutline:
            if kind == "tool":
                return context_outline(snapshot, context_of(workspace, name, folder, files, snapshot))
            return agent_outline(snapshot, snapshot.agent(name), task, design)

        self._start.setVisible(kind == "tool")
        if kind == "tool":
            self._request.hide()
        self._copy.setEnabled(False)
        self._session.read("prompt", load, self._show, self._fail, owner=self)

    def _show(self, found: PromptOutline) -> None:
        self.show_error("")
        self._text = found.text
        self._copy.setEnabled(bool(found.text))
        self._size.setText(f"About {found.tokens:,} tokens ({in_words(found.tokens)}), estimated from its length")
        self._request.setVisible(found.has_principles or bool(found.decision_records))
        self._task.setVisible(found.has_principles)
        for path in found.decision_records if self._design.count() == 1 else ():
            self._design.addItem(name_of(path), path)
        self._design.setVisible(bool(found.decision_records))
        listed, rest = found.matches[:_MATCHES_LISTED], len(found.matches) - _MATCHES_LISTED
        matches = "\n".join([*listed, *([f"And {rest} more, marked in the list."] if rest > 0 else [])])
        self._matches.show_notice(matches or "No principle matches this task.", "success" if matches else "neutral")
        self._matches.setVisible(found.has_principles and bool(self._task.text().strip()))
        link = ("Run it again…" if found.is_observed else "Check against the real prompt…", self._ask_for_command)
        self._sureness.show_notice(found.sureness, "neutral", *([link] if found.can_be_observed else []))
        self._parts.set_rows(found.rows)
        if self._wanted and (keys := [r.key for r in found.rows if r.key.partition(":")[0] == self._wanted]):
            self._parts.select(keys[0])
        self._wanted = ""
        self._show_part(self._parts.current())

    def _ask_for_command(self) -> None:
        agent = self._session.snapshot.agent(self._readers.currentData().partition(":")[2])
        PromptCommandDialog(self._shell, agent).open()

    def _fail(self, error: StudioError) -> None:
        self._parts.set_rows(())
        self._show_part(None)
        self._size.setText("")
        self.show_error(error)

    def _show_part(self, chosen: Row | None) -> None:
        excerpt: PromptExcerpt = chosen.value if chosen else PromptExcerpt()
        self._show_excerpt(excerpt)
        if excerpt.unread:
            snapshot = self._session.snapshot

            def show(text: str) -> None:
                if (current := self._parts.current()) and current.value is excerpt:
                    self._show_excerpt(replace(excerpt, passages=(*excerpt.passages, Passage(text, _NOT_YET))))

            self._session.read(
                "prompt.file", lambda _: with_lf(snapshot.document(excerpt.unread).text), show, owner=self
            )

    def _show_excerpt(self, excerpt: PromptExcerpt) -> None:
        self._view.show_passages(excerpt.passages)
        self._caption.setText(excerpt.caption)
        self._notice.show_notice(excerpt.notice, excerpt.tone, icon=excerpt.icon)
