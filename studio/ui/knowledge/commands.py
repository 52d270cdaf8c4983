"""What each command does to the chosen row, and when it can."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QCursor

from studio.actions import editing
from studio.knowledge.entry import Entry, Landing
from studio.ui.knowledge import typed_text
from studio.ui.knowledge.dialogs import IncludeDialog, MoveDialog, NewDialog, owners_for
from studio.ui.knowledge.editor_host import EditorHost
from studio.ui.knowledge.navigator import Navigator
from studio.ui.knowledge.nodes import Node, entry_label
from studio.ui.knowledge.pending_edits import PendingEdits
from studio.ui.memory.share_dialog import share_with_project
from studio.ui.shell import Shell
from studio.ui.widgets.dialog import confirm
from studio.ui.widgets.menus import PopupMenu, add_item

Run = Callable[[], object]


class Commands:
    def __init__(self, shell: Shell, navigator: Navigator, editor_host: EditorHost, pending: PendingEdits) -> None:
        self._shell, self._navigator, self._editor_host, self._pending = shell, navigator, editor_host, pending

    def possible(self) -> dict[str, Run]:
        """The commands that can run now, by name."""
        navigator, editor_host = self._navigator, self._editor_host
        if editor_host.editor:
            return {"save": editor_host.save, "commit": editor_host.save}
        found: dict[str, Run] = {}
        if navigator.edited.undo:
            found["undo"] = navigator.undo
        if navigator.edited.redo:
            found["redo"] = navigator.redo
        if navigator.edited.proposal:
            found["commit"] = self._pending.commit
        if node := navigator.tree.current():
            found |= self._on_place(node)
            found |= self._on_entry(node, node.entry) if node.entry and node.kind != "removed" else {}
        return found

    def start(self, kind: str) -> None:
        """A new discipline, specialist, skill or file; or "include", for Markdown that is already there."""
        shell, navigator = self._shell, self._navigator
        self._editor_host.set_aside()
        if kind == "include":
            IncludeDialog(shell, navigator).open()
        elif kind in ("specialist", "skill") or owners_for(kind, navigator.edited.snapshot):
            NewDialog(shell, navigator, kind).open()
        elif kind == "discipline":
            shell.banner.info("A discipline belongs to an experience tree, and this workspace has none.")
        else:
            shell.banner.info(
                "No agent here has a folder of its own.", ("Add Markdown…", lambda: self.start("include"))
            )

    def drop(self, node: Node, landing: Landing) -> None:
        if node.entry:
            self._navigator.edit(
                "Move", partial(editing.move, path=node.path, locator=node.entry.locator, landing=landing)
            )

    def _on_place(self, node: Node) -> dict[str, Run]:
        details = self._navigator.details
        details = details if details and details.node.key == node.key else None
        found: dict[str, Run] = {}
        if details and details.places:
            found["add"] = partial(self._choose_place, details.places)
        if node.writable or (details and details.can_retype):
            found["text"] = partial(self._editor_host.begin, partial(typed_text.draft_of_text, path=node.path))
            if node.kind == "document":
                found["edit"] = found["text"]
        if node.writable and node.kind == "document":
            found["remove"] = partial(self._remove_document, node)
        if node.writable and not node.is_broken and not (node.entry and node.entry.kind == "file"):
            found["add"] = partial(self._add, node.path, node.group or None, node.entry)
        return found

    def _on_entry(self, node: Node, entry: Entry) -> dict[str, Run]:
        edit, path, locator = self._navigator.edit, node.path, entry.locator
        info = self._navigator.edited.snapshot.info(path)
        if not node.writable:
            sealed = info is not None and info.access == "sealed"
            return {"copy": partial(edit, "Copy", partial(editing.copy_to_draft, entry=entry))} if sealed else {}
        found: dict[str, Run] = {} if info and info.access == "people" else {"pin": partial(self._toggle_pin, entry)}
        if node.kind == "entry":
            found["edit"] = partial(
                self._editor_host.begin, partial(typed_text.draft_of_entry, path=path, locator=locator)
            )
            found["remove"] = partial(edit, "Remove", partial(editing.removal, path=path, locator=locator))
        if self._shell.session.workspace.repository.is_private:
            found["contribute"] = partial(share_with_project, self._shell, entry)
        if node.movable:
            for name, direction in (("up", -1), ("down", 1)):
                found[name] = partial(
                    edit, "Move", partial(editing.shift, path=path, locator=locator, direction=direction)
                )
            found["move"] = lambda: MoveDialog(self._shell, self._navigator, entry).open()
        return found

    def _remove_document(self, node: Node) -> None:
        text = f"All of {node.path} is removed when you commit your edits. Until then, Undo brings it back."
        remove = partial(self._navigator.edit, "Remove", partial(editing.deletion, path=node.path))
        confirm(self._shell, "Remove this whole document?", text, "Remove", remove, danger=True)

    def _add(self, path: str, group: str | None = None, follows: Entry | None = None) -> None:
        self._editor_host.begin(
            partial(typed_text.draft_of_new, path=path, group=group, follows=follows.locator if follows else None)
        )

    def _choose_place(self, places: tuple[tuple[str, str], ...]) -> None:
        menu = PopupMenu(self._editor_host)
        menu.addAction("Add an entry to").setEnabled(False)
        for label, path in places:
            add_item(menu, label, partial(self._add, path))
        by_mouse = self._editor_host.rect().contains(self._editor_host.mapFromGlobal(QCursor.pos()))
        tree = self._navigator.tree
        beside_row = tree.viewport().mapToGlobal(tree.visualRect(tree.currentIndex()).topRight())
        menu.popup(QCursor.pos() if by_mouse else beside_row)

    def _toggle_pin(self, entry: Entry) -> None:
        session, banner = self._shell.session, self._shell.banner
        workspace, label = session.workspace, entry_label(entry)

        def tell(is_pinned: bool) -> None:
            text = "Pinned. No model may change or remove it." if is_pinned else "Unpinned."
            banner.success(text, undo=partial(self._toggle_pin, entry))

        session.write("Pinning", lambda _: editing.toggle_pin(workspace, entry.path, entry.locator, label), tell)
