"""The page of the chosen row: where it is, its title and buttons, what to know about it, and its content."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from studio.text.invisible import reveal
from studio.ui.health.finding_strips import FindingStrips
from studio.ui.knowledge.nodes import Spot
from studio.ui.knowledge.row_body import RowBody
from studio.ui.knowledge.row_details import RowDetails
from studio.ui.loading_marks import ICONS, explained, tone_of
from studio.ui.prompt import show_prompt
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Link, Strip
from studio.ui.widgets.labels import ElidedLabel, Label, one_line
from studio.ui.widgets.layout import STRETCH, ScrollPage, clear, column, row
from studio.wording import shortened

_LONGEST_TITLE, _LONGEST_CRUMB = 140, 28
_LAYOUT_MS = 50


def title_of(details: RowDetails) -> str:
    """A list item has no title but its own text, which the page shows anyway."""
    node, is_log = details.node, details.info is not None and details.info.access == "log"
    if node.entry and node.entry.kind in ("item", "bullet", "paragraph") and not is_log:
        return details.trail[-1][0] if details.trail else node.label
    return node.label


class RowPage(ScrollPage):
    """`buttons` stands beside the title and `below` under the content. Both outlast a change of details."""

    def __init__(self, shell: Shell, go: Callable[[Spot], object]) -> None:
        self._shell, self._go = shell, go
        self._details: RowDetails | None = None
        self._is_whole = False
        self._trail = row(spacing=3)
        self._title = Label(role="title", wrap=True)
        self._content = column(spacing=10)
        self.buttons = row()
        self.below = column(spacing=10)
        heading = row(self._title, column(self.buttons, STRETCH, spacing=0), grow=self._title)
        super().__init__(self._trail, heading, self._content, 8, self.below, spacing=10)

    def show_details(self, details: RowDetails, *, whole: bool = False) -> None:
        is_other = self._details is None or self._details.node.key != details.node.key
        self._details, self._is_whole = details, whole or (self._is_whole and not is_other)
        self._show_trail(details)
        self._title.setText(reveal(one_line(title_of(details), _LONGEST_TITLE)))
        clear(self._content)
        show_all = None if self._is_whole else partial(self.show_details, details, whole=True)
        strips = FindingStrips(self._shell)
        for widget in RowBody(details, self._go, show_all).widgets([strips, *self._notices(details)]):
            self._content.addWidget(widget)
            if widget is not strips:
                widget.show()  # Now, or the page would be short for a moment and lose its scroll position.
        if details.document and not details.document.problem and details.node.kind in ("entry", "document"):
            strips.show_for(details.node.path, details.entry.locator if details.entry else None)
        if is_other:
            self.verticalScrollBar().setValue(0)

    def bring_into_view(self, widget: QWidget) -> None:
        """Once the layouts, which take a few turns of the event loop, have made room for it."""
        QTimer.singleShot(_LAYOUT_MS, widget, partial(self.ensureWidgetVisible, widget, 0, 12))

    def _show_trail(self, details: RowDetails) -> None:
        clear(self._trail)
        for at, (name, spot) in enumerate(details.trail):
            if at:
                self._trail.addWidget(Label("›", tone="muted"))
            short = shortened(name, _LONGEST_CRUMB)
            crumb = Button(short, partial(self._go, spot), kind="quiet", tip=name if short != name else "")
            crumb.setFixedSize(crumb.fontMetrics().horizontalAdvance(short) + 4, 20)
            crumb.setAccessibleName(f"Go to {name}")
            self._trail.addWidget(crumb)
        if details.node.kind in ("agent", "document"):
            self._trail.addWidget(ElidedLabel(" · " * bool(details.trail) + details.summary, tone="muted"))
        self._trail.addStretch(1)

    def _link(self, text: str, command: str) -> Link:
        return text, partial(self._shell.commands.trigger, f"knowledge.{command}")

    def _notices(self, details: RowDetails) -> Iterator[QWidget]:
        info, document, node = details.info, details.document, details.node
        if node.kind == "removed":
            yield Strip("This entry goes when you commit your edits.", "danger", icon="trash-2")
        if node.writable and not (details.parts or details.entry or details.prose or node.is_broken):
            yield Strip("There are no entries here yet.", "neutral", self._link("Add one", "add"))
        if node.kind == "agent" and details.places and all(i.access == "people" for i in details.agent.documents):
            yield Strip(f"{node.label} has not learned anything yet.", "neutral", self._link("Add a lesson", "add"))
        if info is None or document is None:
            return
        if document.problem:
            mend = [] if document.too_large or not details.can_retype else [self._link("Mend as text", "text")]
            yield Strip(document.complaint, "danger", *mend)
        if document.encoding.guessed:
            guess = f"This file does not name its encoding. {document.encoding.name} is a guess, and edits keep to it."
            yield Strip(guess, "warning")
        for loading, words in explained(details.loadings):
            show = partial(show_prompt, self._shell, details.agent, info.path, loading.tool)
            is_saved = details.saved_path == info.path
            links = [("Show where", show)] if loading.cut and is_saved else []
            yield Strip(words, tone_of(loading), *links, icon=ICONS[loading.when])
        if details.never_loaded:
            opening = "Probably not loaded" if details.is_assumed else "Not loaded"
            yield Strip(f"{opening}. {details.never_loaded}", "neutral", icon=ICONS["never"])
        if info.twin_of:
            other = ("Open it", partial(self._go, Spot(path=info.twin_of)))
            yield Strip(f"There is another copy of this file, {info.twin_of}.", "warning", other)
        if details.entry and node.writable and self._shell.session.workspace.repository.is_private:
            share = self._link("Share with the project…", "contribute")
            yield Strip("This lesson is only on your computer.", "neutral", share, icon="user")
        if details.pinned:
            yield Strip("Pinned: no model may change or remove it.", "accent", self._link("Unpin", "pin"), icon="pin")
        if info.access == "sealed" and not node.writable:
            copy = [self._link("Copy to the draft", "copy")] if details.entry else []
            yield Strip(f"{info.section} is sealed and never changes.", "neutral", *copy, icon="lock")
        elif info.access == "sealed":
            yield Strip(f"{info.section} is sealed, so an edit starts the next draft.", "neutral", icon="layers")
        elif info.access == "people" and node.kind == "document":
            yield Strip("Only people may change this. No model can.", "neutral", icon="lock")
        elif info.access == "log" and node.kind == "document" and not document.problem:
            yield Strip("A record is added with each approved change. The newest is first.", "neutral", icon="lock")
