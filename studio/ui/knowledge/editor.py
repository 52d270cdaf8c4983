"""The editor of one entry or one whole document."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QComboBox, QLineEdit, QStackedWidget, QTabBar, QWidget

from studio.errors import StudioError
from studio.knowledge.change import Conflict, TargetGone
from studio.knowledge.document import is_json
from studio.knowledge.paths import name_of
from studio.knowledge.word_diff import diff_rows
from studio.ui.knowledge.lesson_form import CAPTION_WIDTH, LessonForm
from studio.ui.knowledge.nodes import group_label
from studio.ui.knowledge.row_body import readable_markdown
from studio.ui.knowledge.typed_text import TypedText
from studio.ui.session import Session
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Strip
from studio.ui.widgets.diff_view import DiffView
from studio.ui.widgets.focus import Area
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import PAGE_MARGINS, STRETCH, clear, column, form, row
from studio.ui.widgets.markdown import MarkdownView
from studio.ui.widgets.text_editor import TextEditor

_FORM_HEIGHT, _ITEM_HEIGHT = 440, 220


class Editor(Area):
    typed = Signal()

    def __init__(
        self, session: Session, draft: TypedText, save: Callable[[bool], object], cancel: Callable[[], object]
    ):
        """`save` is told whether to overrule what was written there meanwhile."""
        super().__init__()
        self._draft, self._save, self._cancel = draft, save, cancel
        start = draft.start
        self._source = TextEditor(
            "Source" if self._has_form() else "Text", draft.text, code=start.on_file or start.literal
        )
        self._form = LessonForm(session, draft) if self._has_form() else None
        self._writing: LessonForm | TextEditor = self._form or self._source
        self._preview = MarkdownView(name="Preview", fit=False)
        self._views, self._tabs = QStackedWidget(), QTabBar()
        self._tabs.setAccessibleName("View")
        self._position = Label(role="small", tone="muted")
        self._group, self._reason = QComboBox(), QLineEdit(draft.reason)
        self._reason.setPlaceholderText("Optional. The history keeps it beside the change.")
        self._trouble = column()
        self._add_views()
        name = name_of(draft.name) if draft.name == start.path else draft.name
        title = ElidedLabel(name[0].upper() + name[1:] if start.action == "add" else f"Editing {name}", "title")
        buttons = (
            Button("Cancel", cancel, key="Esc"),
            Button("Save", lambda: save(False), key="Ctrl+S", kind="primary"),
        )
        self.setLayout(
            layout := column(
                row(title, STRETCH, *buttons),
                *([row(self._tabs, STRETCH, self._position)] if self._tabs.count() > 1 or start.on_file else []),
                self._trouble,
                form(*self._group_field(), caption_width=CAPTION_WIDTH),
                self._views,
                form(("Why", self._reason), caption_width=CAPTION_WIDTH),
                *([] if start.on_file else [STRETCH]),
                spacing=10,
                margins=PAGE_MARGINS,
                grow=self._views,
            )
        )
        self.first_focus = self._writing
        self._source.textChanged.connect(self.typed)
        self._reason.textChanged.connect(self.typed)
        self._group.editTextChanged.connect(self.typed)
        if self._form:
            self._form.changed.connect(self.typed)
        if start.on_file:
            self._source.cursorPositionChanged.connect(self._show_position)
            self._source.setTextCursor(QTextCursor(self._source.document().findBlockByNumber(draft.line - 1)))
            self._show_position()
        else:
            layout.setStretchFactor(self._views, 100)
            self._views.setMaximumHeight(_FORM_HEIGHT if self._form else _ITEM_HEIGHT)
            self._source.setPlaceholderText("One lesson, short enough to act on.")
            self._source.moveCursor(QTextCursor.MoveOperation.End)

    def draft(self) -> TypedText:
        typed = {"text": self._writing.text(), "reason": self._reason.text(), "group": self._chosen_group()}
        return self._draft.model_copy(update=typed)

    def show_trouble(self, error: StudioError) -> None:
        clear(self._trouble)
        if not isinstance(error, Conflict) or not self._moved_on(error):
            self._trouble.addWidget(Strip(error.message, "danger"))
            return
        happened = "changed" if error.current is not None else "removed"
        notice = Strip(f"This was {happened} while you typed.", "warning", ("Use my text", lambda: self._save(True)))
        was, now = self._draft.start.before or "", error.current or ""
        # There is room for a few lines, which unchanged ones would fill.
        meanwhile = DiffView(max_height=140)
        meanwhile.set_texts(was, now, rows=[line for line in diff_rows(was, now) if line.changed])
        self._trouble.addWidget(Card(notice, meanwhile, margins=0, spacing=0))

    def _moved_on(self, conflict: Conflict) -> bool:
        return self._draft.start.action != "add" and (conflict.current is not None or isinstance(conflict, TargetGone))

    def _has_form(self) -> bool:
        return self._draft.start.kind == "section" and (self._draft.start.after or "").lstrip().startswith("#")

    def _add_views(self) -> None:
        views: list[tuple[str, QWidget]] = [("Form", self._form)] if self._form else []
        views.append(("Markdown" if self._form else "Write", self._source))
        if not is_json(self._draft.start.path):
            views.append(("Preview", Card(self._preview, margins=16)))
        for name, view in views:
            self._tabs.addTab(name)
            self._views.addWidget(view)
        self._tabs.setExpanding(False)
        self._tabs.currentChanged.connect(self._switch)
        if len(views) == 1:
            self._tabs.hide()

    def _switch(self, index: int) -> None:
        text, view = self._writing.text(), self._views.widget(index)
        if isinstance(view, LessonForm | TextEditor):
            if view is not self._writing:
                view.set_text(text)
            self._writing = view
        else:
            self._preview.set_markdown(readable_markdown(text))
        self._views.setCurrentIndex(index)

    def _group_field(self) -> list[tuple[str, QWidget]]:
        draft = self._draft
        self._group_keys = {group_label(draft.start.path, name): name for name in (*draft.groups, draft.group)}
        if draft.start.action != "add" or (draft.start.kind != "field" and not any(draft.groups)):
            return []
        self._group.setEditable(True)
        self._group.addItems(list(self._group_keys))
        self._group.setCurrentText(group_label(draft.start.path, draft.group))
        return [("Field" if draft.start.kind == "field" else "Under", self._group)]

    def _chosen_group(self) -> str:
        if not self._group.isEditable():
            return self._draft.group
        typed = self._group.currentText().strip()
        new = "_".join(typed.lower().split()) if is_json(self._draft.start.path) else typed
        return self._group_keys.get(typed, new)

    def _show_position(self) -> None:
        self._position.setText(f"Line {self._source.textCursor().blockNumber() + 1}")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._cancel()
        else:
            super().keyPressEvent(event)
