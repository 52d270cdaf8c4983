"""The Teach dialog: a tab for each thing that an agent can learn from."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QTabWidget

from studio.actions.conversations import NewConversation
from studio.errors import StudioError
from studio.learning.experience_context import IGNORED_CONTEXT
from studio.settings import set_consent
from studio.ui.shell import Shell
from studio.ui.teach.benchmarks_tab import BenchmarksTab
from studio.ui.teach.conversation_tab import ConversationTab
from studio.ui.teach.dialog_data import TeachData, save_typed
from studio.ui.teach.feedback_tab import FeedbackTab
from studio.ui.teach.recent_tab import RecentTab
from studio.ui.teach.reflection_tab import ReflectionTab
from studio.ui.teach.start_jobs import start_jobs
from studio.ui.teach.tab import Tab
from studio.ui.teach.unfinished_tab import UnfinishedTab
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.labels import ElidedLabel

_PAUSE_BEFORE_SAVING = 700
_CONSENT = "Let the model read this workspace's knowledge-store and benchmark files that git ignores"


class TeachDialog(Dialog):
    def __init__(self, shell: Shell, teach_data: TeachData, tab_name: str) -> None:
        text = "What it learns comes to the Inbox as a proposal. Nothing changes until you approve it."
        super().__init__(shell, "Teach an agent", text, width=740, height=600, close="Close")
        self._shell, self._teach_data = shell, teach_data
        session = shell.session
        self._feedback, self._conversation = FeedbackTab(session, teach_data), ConversationTab(session, teach_data)
        recent = RecentTab(session, teach_data)
        recent.opened.connect(self._pick_replies)
        self._all: list[Tab] = [
            self._feedback,
            BenchmarksTab(session, teach_data),
            self._conversation,
            recent,
            ReflectionTab(session, teach_data),
        ]
        unfinished = UnfinishedTab(session, teach_data)
        if unfinished.is_empty:
            unfinished.deleteLater()
        else:
            self._all.append(unfinished)
        self._activated: set[Tab] = set()
        self._saved = teach_data.typed
        self._sending: Tab | None = None
        self._tabs = QTabWidget()
        self._tabs.setAccessibleName("Ways to teach")
        self._consent = QCheckBox(_CONSENT)
        self._consent.setChecked(teach_data.consented)
        self._consent.setAccessibleName(_CONSENT)
        self._consent.toggled.connect(self._save_consent)
        self.body.addWidget(self._tabs, 1)
        self.body.addWidget(self._consent)
        self._model = ElidedLabel(role="small", tone="muted")
        self.footer.insertWidget(0, self._model)
        self.footer.insertWidget(1, Button("Change" if teach_data.model else "Choose one", self._settings, kind="link"))
        self._go = self.add_button("Learn", self._start)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_BEFORE_SAVING)
        self._pause.timeout.connect(self._save)
        for tab in self._all:
            self._tabs.addTab(tab, tab.name)
            tab.changed.connect(self._changed)
            tab.failed.connect(self.show_error)
            self.finished.connect(tab.leave)
        self._tabs.setCurrentWidget(next((tab for tab in self._all if tab.name == tab_name), self._feedback))
        self._tabs.currentChanged.connect(self._switched)
        self.finished.connect(self._save)
        session.closing.connect(self._save)
        self._switched()
        self._tab.setFocus()

    @property
    def _tab(self) -> Tab:
        return self._all[self._tabs.currentIndex()]

    def _switched(self) -> None:
        tab, model = self._tab, self._teach_data.model
        self.show_error("")
        self._consent.setVisible(bool(model) and tab.sends_context and self._teach_data.has_ignored_context)
        without = "This needs a model." if tab.needs_model else "No model is set, so the words are filed as they are."
        self._model.setText(f"Drafted by {model}." if model else without)
        self._update_button()
        if tab not in self._activated:
            self._activated.add(tab)
            tab.activate()

    def _pick_replies(self, new: NewConversation) -> None:
        self._conversation.show_new(new)
        self._tabs.setCurrentWidget(self._conversation)

    def _changed(self) -> None:
        self._update_button()
        self._pause.start()

    def _update_button(self) -> None:
        self._go.setText(self._tab.verb())
        self._go.setEnabled(self._sending is None and bool(self._teach_data.model or not self._tab.needs_model))

    def _start(self) -> None:
        try:
            triggers = self._tab.triggers()
        except StudioError as error:
            self.show_error(error)
            return
        if self._tab.needs_consent() and not self._consent.isChecked():
            self.show_error("Git ignores these results. Tick the box above to let the model read them.")
            return
        self._sending = self._tab
        self._update_button()
        start_jobs(self._shell, triggers, self._started, self._not_started, self, self._tab.cap())

    def _started(self) -> None:
        if self._sending:
            self._sending.sent()
        self.accept()

    def _not_started(self, error: StudioError) -> None:
        self._sending = None
        self._update_button()
        self.show_error(error)

    def _save(self) -> None:
        self._pause.stop()
        typed = {editor.accessibleName(): editor.text() for tab in self._all for editor in tab.editors if editor.text()}
        typed["Agent"], workspace = self._feedback.agents.agent.id, self._teach_data.workspace
        if typed != self._saved:
            self._saved = typed
            self._shell.session.write("Keeping what you typed", lambda _: save_typed(workspace, typed), refresh=False)

    def _save_consent(self, given: bool) -> None:
        folder = self._teach_data.workspace.folder
        self._shell.session.write(
            "Saving consent", lambda _: set_consent(folder, IGNORED_CONTEXT, given), refresh=False
        )

    def _settings(self) -> None:
        self.reject()
        self._shell.go("settings")
