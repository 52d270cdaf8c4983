"""Holds the open editor, and keeps whatever has been typed until it is saved or discarded."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.review.my_edits import Edited
from studio.ui.knowledge.editor import Editor
from studio.ui.knowledge.nodes import Spot
from studio.ui.knowledge.typed_text import TypedText, finished, keep_draft
from studio.ui.knowledge.unsaved_texts import UnsavedTexts
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.dialog import confirm
from studio.ui.widgets.layout import clear, column
from studio.workspace import Snapshot

_KEEP_AFTER_MS, _MOST_REMINDERS = 300, 3


class EditsKeeper(Protocol):
    """What keeps the tree or the table in step with My edits."""

    edited: Edited

    def go(self, spot: Spot) -> None: ...

    def edit(
        self,
        label: str,
        build: Callable[[Snapshot], Change | None],
        done: Callable[[], object],
        failed: Callable[[StudioError], object],
        *,
        afterwards: Callable[[], object],
    ) -> None: ...


class EditorHost(QWidget):
    """Shows `page` whenever no editor is open. `home` gets the keyboard when one closes."""

    mode_changed = Signal()

    def __init__(self, shell: Shell, navigator: EditsKeeper, page: QWidget, home: QWidget) -> None:
        super().__init__()
        self._home = home
        self._shell, self._session, self._navigator = shell, shell.session, navigator
        self.editor: Editor | None = None
        self._unsaved = self._session.keep(UnsavedTexts, shell)
        self._is_saving = False
        self._reminders = column(spacing=1)
        self._stack = QStackedWidget()
        self._stack.addWidget(page)
        self.setLayout(column(self._reminders, self._stack, spacing=0, grow=self._stack))
        self._pause = QTimer(self, singleShot=True, interval=_KEEP_AFTER_MS)
        self._pause.timeout.connect(self._keep)
        self._session.closing.connect(self._keep)
        self._unsaved.wanted.connect(self.set_aside)
        self._unsaved.changed.connect(self._remind)
        self._remind()

    def begin(self, start: Callable[[Snapshot], TypedText]) -> None:
        snapshot = self._navigator.edited.snapshot
        self._session.read("knowledge.begin", lambda _: start(snapshot), self._open)

    def set_aside(self) -> None:
        """Close the editor. What was typed waits in a reminder."""
        self._keep()
        self._close()

    def save(self, overrule: bool = False) -> None:
        if self.editor is None or self._is_saving:
            return
        editor, draft, workspace = self.editor, self.editor.draft(), self._session.workspace
        if draft.text == draft.start.after and draft.start.action != "add":
            self._discard(draft.key)
            return
        self._keep()
        self._is_saving = True

        def saved() -> None:
            self._is_saving = False
            self._unsaved.store(draft.key, None)
            if self.editor is editor and editor.draft() != draft:
                self.set_aside()  # More was typed while this was being saved.
            elif self.editor is editor:
                self._close()

        def failed(error: StudioError) -> None:
            self._is_saving = False
            (editor.show_trouble if self.editor is editor else self._shell.banner.error)(error)

        self._navigator.edit(
            "Add" if draft.start.action == "add" else "Edit",
            partial(finished, draft=draft, overrule=overrule),
            saved,
            failed,
            afterwards=partial(keep_draft, workspace, draft.key, None),
        )

    def _open(self, draft: TypedText) -> None:
        self._unsaved.wanted.emit()
        self.editor = Editor(self._session, self._unsaved.by_key.get(draft.key, draft), self.save, self._cancel)
        self.editor.typed.connect(self._typed)
        self._stack.addWidget(self.editor)
        self._stack.setCurrentWidget(self.editor)
        self.editor.setFocus()
        self._remind()
        self.mode_changed.emit()

    def _resume(self, draft: TypedText) -> None:
        start = draft.start
        self._navigator.go(Spot(path=start.path, group=start.group, locator=start.target, text=start.before or ""))
        self._open(draft)

    def _close(self) -> None:
        if editor := self.editor:
            self.editor = None
            self._pause.stop()
            self._stack.removeWidget(editor)
            self._home.setFocus()
            editor.deleteLater()
            self._remind()
            self.mode_changed.emit()

    def _cancel(self) -> None:
        if self.editor and (draft := self.editor.draft()).is_modified:
            self._confirm_discard(draft)
        elif self.editor:
            self._discard(self.editor.draft().key)

    def _confirm_discard(self, draft: TypedText) -> None:
        text = f"What you typed for {draft.name} has not been saved."
        confirm(self, "Discard your text?", text, "Discard", partial(self._discard, draft.key), danger=True)

    def _discard(self, key: str) -> None:
        self._unsaved.wanted.emit()
        self._unsaved.store(key, None)

    def _typed(self) -> None:
        if not self._pause.isActive():
            self._pause.start()

    def _keep(self) -> None:
        self._pause.stop()
        if self.editor:
            draft = self.editor.draft()
            self._unsaved.store(draft.key, draft if draft.is_modified else None)

    def _remind(self) -> None:
        clear(self._reminders)
        for draft in [] if self.editor else list(self._unsaved.by_key.values())[-_MOST_REMINDERS:]:
            links = (("Continue", partial(self._resume, draft)), ("Discard", partial(self._confirm_discard, draft)))
            self._reminders.addWidget(
                Strip(f"You have unsaved text for {draft.name}.", "accent", *links, icon="pencil")
            )
        self._reminders.setContentsMargins(22, 12 * bool(self._reminders.count()), 22, 0)
