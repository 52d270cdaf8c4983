"""Rendered Markdown that cannot run, fetch or hide anything: HTML shows as written and images as their captions."""

from functools import cache
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextDocument
from PySide6.QtWidgets import QSizePolicy, QTextBrowser

from studio.text.invisible import reveal
from studio.ui.theme import color, font, theme

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_LONGEST = 60_000
_SHEET = """
p, li {{ line-height: 125%; }} p, ul, ol, pre, table {{ margin-top: 0; margin-bottom: 8px; }}
h1, h2, h3, h4, h5, h6 {{ font-weight: 600; margin-top: 10px; margin-bottom: 6px; }}
h1 {{ font-size: large; }} h2, h3, h4, h5, h6 {{ font-size: medium; }} strong, th {{ font-weight: 600; }}
code, pre {{ font-family: {code}; font-size: 12px; background-color: {neutral_soft}; color: {neutral}; }}
pre {{ white-space: pre-wrap; }} pre code {{ background-color: transparent; }}
a {{ color: {accent}; }} blockquote {{ color: {muted}; margin-left: 14px; }}
table {{ border-collapse: collapse; }} td, th {{ border: 1px solid {border}; padding: 4px 8px; }}
"""


@cache
def _renderer() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Link definitions stay visible: a renderer that swallowed them would be a place to hide instructions.
    options = {"html": False, "breaks": False}
    return MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).disable(["image", "reference"])


class MarkdownView(QTextBrowser):
    """With `fit` it is as tall as its text, for use in a card or a scrolling page; without, it scrolls."""

    def __init__(self, text: str = "", *, name: str = "Text", fit: bool = True) -> None:
        super().__init__()
        self._fit = fit
        self.setAccessibleName(name)
        self.setProperty("bare", True)
        self.setFont(font("reading"))
        self.setOpenLinks(False)
        self.document().setDocumentMargin(0)
        self.document().setIndentWidth(20)
        self.anchorClicked.connect(self._open)
        theme.changed.connect(self._render)
        if fit:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        self.set_markdown(text)

    def set_markdown(self, text: str) -> None:
        self._text = text
        self._render()

    def html_of(self, text: str) -> str:
        return str(_renderer().render(reveal(text)))

    def _render(self) -> None:
        colors = {name: color(name).name() for name in ("neutral", "neutral_soft", "accent", "muted", "border")}
        code = ", ".join(f"'{family}'" for family in font("code").families())
        self.document().setDefaultStyleSheet(_SHEET.format(code=code, **colors))
        html = self.html_of(self._text[:_LONGEST].replace("\r\n", "\n")) if self._text else ""
        if len(self._text) > _LONGEST:
            html += f"<blockquote>{len(self._text) - _LONGEST:,} more characters are not shown here.</blockquote>"
        self.setHtml(html)

    def _open(self, url: QUrl) -> None:
        if url.scheme() in ("http", "https", "mailto"):
            QDesktopServices.openUrl(url)

    def loadResource(self, type: int | QTextDocument.ResourceType, name: QUrl | str) -> Any:
        return b""

    def sizeHint(self) -> QSize:
        return QSize(200, int(self.document().size().height()) + 2) if self._fit else super().sizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.sizeHint().height() if self._fit else 40)
