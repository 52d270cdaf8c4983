"""What has been typed and not saved. The tree and the table share it, so that each can go on with the other's."""

from PySide6.QtCore import QObject, Signal

from studio.jobs import Control
from studio.ui.knowledge.typed_text import TypedText, keep_draft, kept_drafts
from studio.ui.shell import Shell


class UnsavedTexts(QObject):
    changed = Signal()
    wanted = Signal()
    """Any open editor must hand over its text and close, or it would write over what happens to that text next."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._session = shell, shell.session
        self.by_key: dict[str, TypedText] = {}
        workspace = self._session.workspace

        def load(_: Control) -> tuple[list[TypedText], list[str]]:
            problems: list[str] = []
            return kept_drafts(workspace, problems), problems

        self._session.read("knowledge.drafts", load, self._loaded, owner=self)

    def store(self, key: str, draft: TypedText | None) -> None:
        """None forgets it."""
        if self.by_key.get(key) == draft:
            return
        if draft:
            self.by_key[key] = draft
        else:
            del self.by_key[key]
        workspace = self._session.workspace
        self._session.write("Keeping your text", lambda _: keep_draft(workspace, key, draft), refresh=False)
        self.changed.emit()

    def _loaded(self, found: tuple[list[TypedText], list[str]]) -> None:
        self.by_key = {draft.key: draft for draft in found[0]} | self.by_key
        self.changed.emit()
        if found[1]:
            self._shell.banner.warning(found[1][0])
