"""The manual that came with the program. It needs no network."""

import re
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QLineEdit

from studio.assets import manual_folder
from studio.ui.screen import Page
from studio.ui.shell import Shell
from studio.ui.widgets.layout import ListPane, column, row
from studio.ui.widgets.markdown import MarkdownView
from studio.ui.widgets.row_list import Row, RowList

_FRONT = "README.md"
_LINKED_PAGE = re.compile(r"\((docs/[\w-]+\.md)")
_PICTURE_WIDTH = 520


def read_pages() -> dict[str, str]:
    """By path, in the order of the front page's table."""
    folder = manual_folder()
    front = (folder / _FRONT).read_text(encoding="utf-8")
    listed = [path for line in front.splitlines() if line.startswith("|") for path in _LINKED_PAGE.findall(line)]
    present = [f"docs/{file.name}" for file in sorted(folder.glob("docs/*.md"))]
    paths = dict.fromkeys([_FRONT, *(path for path in listed if path in present), *present])
    return {path: (folder / path).read_text(encoding="utf-8") for path in paths}


class ManualPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.session, shell.stack)
        self._pages: dict[str, str] = {}
        self._search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self._search.setAccessibleName("Search the manual")
        self._list, self._view = RowList("Pages"), _PageView()
        side = ListPane(column(row(self._search, margins=(12, 12, 12, 0)), self._list, margins=(0, 0, 0, 8)))
        reading = column(self._view, margins=(28, 16, 8, 8))
        self.setLayout(row(side, reading, spacing=0, grow=reading))
        self.first_focus = self._list
        self._search.textChanged.connect(self._list_pages)
        self._list.chosen.connect(self._show)
        self._view.anchorClicked.connect(self._follow)
        self.session.read("manual", lambda _: read_pages(), self._fill, owner=self)

    def _fill(self, pages: dict[str, str]) -> None:
        self._pages = pages
        self._list_pages()

    def _list_pages(self) -> None:
        words = self._search.text().casefold().split()
        found = {path: text for path, text in self._pages.items() if all(word in text.casefold() for word in words)}
        rows = [Row(path, text.partition("\n")[0].lstrip("# ")) for path, text in found.items()]
        self._list.set_rows(rows or [Row("", "No page has those words", heading=True)])
        self._show(self._list.current())

    def _show(self, chosen: Row | None) -> None:
        if chosen:
            self._view.show_page(manual_folder() / chosen.key, self._pages[chosen.key])
            if words := self._search.text().split():
                self._view.find(words[0])

    def _follow(self, url: QUrl) -> None:
        if url.isRelative():
            file = (self._view.file.parent / url.path()).resolve() if url.path() else self._view.file
            if path := next((path for path in self._pages if (manual_folder() / path).resolve() == file.resolve()), ""):
                self._search.clear()
                self._list.select(path)
                self._view.scrollToAnchor(url.fragment())


class _PageView(MarkdownView):
    """Unlike a workspace's text, the manual is our own, so its pictures and the links between its pages work."""

    def __init__(self) -> None:
        self.file = Path()
        super().__init__(name="Manual", fit=False)

    def show_page(self, file: Path, text: str) -> None:
        self.file = file
        self.set_markdown(text)

    def html_of(self, text: str) -> str:
        def anchored(heading: re.Match[str]) -> str:
            name = re.sub(r"<[^>]*>|&\w+;|[^\w -]", "", heading[2]).lower().replace(" ", "-")
            return f'{heading[1]}<a name="{name}"></a>{heading[2]}'

        html = MarkdownIt("commonmark", {"html": False}).enable("table").render(text)
        return re.sub(r"(<h\d>)(.*)(?=</h\d>)", anchored, html).replace("<p><img", '<p style="line-height: 100%"><img')

    def loadResource(self, type: int | QTextDocument.ResourceType, name: QUrl | str) -> Any:
        picture, ratio = QImage(str(self.file.parent / QUrl(name).path())), self.devicePixelRatioF()
        width = int(max(_PICTURE_WIDTH, self.viewport().width() - 24) * ratio)
        if picture.width() > width:
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(ratio)
        return picture
