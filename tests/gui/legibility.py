"""Finds text that is cut or overprinted, by recording every piece that a window paints."""

from functools import cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QFontMetricsF, QPaintDevice, QPaintEngine, QPainter, QRegion
from PySide6.QtWidgets import QAbstractItemView, QWidget

import msid_gui
from msid_gui.views.notice_bar import NoticeBar

_SLACK = 1.5
"""Pixels by which ink may cross an edge, or other ink, without harm."""


class Text(NamedTuple):
    words: str
    ink: QRectF
    room: QRectF
    """What clipping leaves of the widget."""


class _Recorder(QPaintEngine):
    def __init__(self):
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.texts = []

    def begin(self, device):
        return True

    def end(self):
        return True

    def type(self):
        return QPaintEngine.Type.User

    def ignore(self, *_):
        pass

    updateState = drawPixmap = drawImage = drawTiledPixmap = drawPath = ignore
    drawPolygon = drawLines = drawRects = drawPoints = drawEllipse = ignore

    def drawTextItem(self, origin, item):
        painter = self.painter()
        if item.text().strip() and painter.opacity() and painter.pen().color().alpha():
            ink = QFontMetricsF(item.font()).tightBoundingRect(item.text()).translated(origin)
            ink.setRight(min(ink.right(), origin.x() + item.width()))
            room = painter.clipBoundingRect() if painter.hasClipping() else ink
            self.texts.append(Text(item.text().strip(), *map(painter.combinedTransform().mapRect, (ink, room))))


class _Page(QPaintDevice):
    def __init__(self, widget):
        super().__init__()
        self.recorder, self._widget = _Recorder(), widget

    def paintEngine(self):
        return self.recorder

    def metric(self, metric):
        return self._widget.metric(metric)


def texts_of(window):
    """In the window's coordinates, each with its widget."""
    for widget in window.findChildren(QWidget):
        if widget.isVisible() and widget.window() is window:
            page, corner = _Page(widget), widget.mapTo(window, QPoint())
            with QPainter(page) as painter:
                QWidget.render(widget, painter, QPoint(), QRegion(), QWidget.RenderFlag(0))
            for text in page.recorder.texts:
                room = text.room.translated(corner) & _visible_part(widget, window)
                yield widget, Text(text.words, text.ink.translated(corner), room)


def _visible_part(widget, window):
    box = QRectF(widget.rect()).translated(widget.mapTo(window, QPoint()))
    return box if widget is window else box & _visible_part(widget.parentWidget(), window)


@cache
def _source():
    return "".join(path.read_text("utf-8") for path in Path(msid_gui.__file__).parent.rglob("*.py"))


def _is_elided(words):
    """Buttons and hints end in an ellipsis too, but theirs was typed."""
    return "…" in words and f'{words}"' not in _source()


def _is_on_a_notice(widget):
    """A notice is opaque, and is meant to lie over the page."""
    return widget is not None and (isinstance(widget, NoticeBar) or _is_on_a_notice(widget.parentWidget()))


def faults(window):
    found, texts = [], []
    for widget, text in texts_of(window):
        inner = text.ink.adjusted(_SLACK, _SLACK, -_SLACK, -_SLACK)
        room = text.room
        if isinstance(widget.parent(), QAbstractItemView):
            # A list scrolls, so its edge may cut a row.
            is_cut = room.isValid() and not (room.left() <= inner.left() and inner.right() <= room.right())
        else:
            is_cut = not room.adjusted(-_SLACK, -_SLACK, _SLACK, _SLACK).contains(text.ink)
        if is_cut or _is_elided(text.words):
            found.append(f"“{text.words}” is cut in {type(widget).__name__}")
        texts.append((text.words, text.ink & room, _is_on_a_notice(widget)))
    for (first, box, layer), (second, other, other_layer) in combinations(texts, 2):
        # A text box draws its selection over the same words.
        common = box & other if first != second else QRectF()
        if min(common.width(), common.height()) > _SLACK and layer == other_layer:
            found.append(f"“{first}” overprints “{second}”")
    return found
