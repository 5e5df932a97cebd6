"""A lesson's Markdown and equations, in the largest type that fits."""

import re
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QResizeEvent,
    QTextCursor,
    QTextDocument,
    QTextLength,
    QTextTable,
)
from PySide6.QtWidgets import QFrame, QTextBrowser

from msid_core.explain.pictures import Pixels, rgba
from msid_gui.theme import Theme
from msid_gui.views.parts import Redraw, described, scaled_font

_SCALES = (1.4, 1.3, 1.2, 1.1, 1.0, 0.9)
"""Of the window's type. Text that doesn't fit at the last one scrolls."""
_EQUATION = re.compile(r"\$\$(.+?)\$\$", re.DOTALL)
_EQUATION_SCALE = 1.1
_TYPESET_PIXELS = 64
"""Equations are set once at this size, and then scaled."""
_PARSER_LOCK = Lock()
"""matplotlib has one parser for all threads."""
_MARKDOWN = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML


def load_typesetter() -> None:
    """It takes seconds the first time, so do it on another thread before an equation is wanted."""
    typeset("x")


@lru_cache(64)
def typeset(tex: str) -> Pixels | None:
    """(rows, columns) ink from 0 to 255, or None if matplotlib can't read it."""
    from matplotlib.font_manager import FontProperties  # Slow to import.
    from matplotlib.mathtext import MathTextParser

    try:
        with _PARSER_LOCK:
            parsed = MathTextParser("agg").parse(f"${' '.join(tex.split())}$", 72, FontProperties(size=_TYPESET_PIXELS))
    except ValueError:
        return None
    return np.array(parsed.image, np.uint8)


def _space_out(document: QTextDocument, pixels: float) -> None:
    """Qt's Markdown leaves the same small gaps at any size of type, which is `pixels` high."""
    block = document.begin()
    while block.isValid():
        cursor, spacing = QTextCursor(block), block.blockFormat()
        if not cursor.currentTable():
            spacing.setTopMargin(0)
            spacing.setBottomMargin((0.35 if block.textList() else 0.7) * pixels if block.text() else 0)
            cursor.setBlockFormat(spacing)
        block = block.next()
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            style = table.format()
            style.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
            style.setTopMargin(0.4 * pixels)
            style.setBottomMargin(0.4 * pixels)
            table.setFormat(style)


class LessonText(QTextBrowser):
    def __init__(self, theme: Theme) -> None:
        super().__init__(openLinks=False)
        self._theme = theme
        self._markdown = ""
        described(self, "Lesson text").setToolTip("")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumSize(1, 1)
        self.viewport().setAutoFillBackground(False)
        self.document().setDocumentMargin(2)
        self.anchorClicked.connect(lambda url: url.scheme() in ("http", "https") and QDesktopServices.openUrl(url))
        Redraw(self, self._fit, theme.changed)

    def show_markdown(self, markdown: str, folder: Path) -> None:
        """Its images are in `folder`."""
        self._markdown = markdown
        self.setSearchPaths([str(folder)])
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        for scale in _SCALES:
            self._lay_out(scale)
            if fits := self.document().size().height() <= self.height():
                break
        # Left to itself, the bar would come and go as each size is tried.
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOff if fits else policy.ScrollBarAlwaysOn)

    def _lay_out(self, scale: float) -> None:
        document, font = self.document(), scaled_font(scale)
        images: dict[str, QImage] = {}
        pixels = font.pointSizeF() * self.logicalDpiY() / 72

        def link(found: re.Match[str]) -> str:
            if (ink := typeset(found[1])) is None:
                return f"`{found[1]}`"
            name = f"equation:{len(images)}-{pixels:.1f}"
            images[name] = self._inked(ink, _EQUATION_SCALE * pixels / _TYPESET_PIXELS)
            return f"![equation]({name})"

        document.clear()
        document.setDefaultFont(font)
        document.setMarkdown(_EQUATION.sub(link, self._markdown), _MARKDOWN)
        for name, image in images.items():
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        _space_out(document, pixels)
        document.markContentsDirty(0, document.characterCount())
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def _inked(self, ink: Pixels, scale: float) -> QImage:
        rows, columns = ink.shape
        pixels = np.full((rows, columns, 4), rgba(QColor(self._theme.colours.text).name()), np.uint8)
        pixels[:, :, 3] = ink
        image = QImage(pixels.tobytes(), columns, rows, QImage.Format.Format_RGBA8888).copy()
        width = max(1, min(columns * scale, self.viewport().width() - 2 * self.document().documentMargin()))
        scaled = image.scaledToWidth(int(width * self.devicePixelRatio()), Qt.TransformationMode.SmoothTransformation)
        scaled.setDevicePixelRatio(self.devicePixelRatio())
        return scaled
