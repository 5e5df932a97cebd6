"""Who is speaking now. Each name keeps its place, and lights up."""

import math
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from msid_core.timelines.confidence import is_doubtful
from msid_gui.conversation.scene import TimelineScene
from msid_gui.theme import faded
from msid_gui.views.parts import Redraw, described, scaled_font, text_colour_on

_MOST_IN_A_ROW = 5
_GAP = 8
_RADIUS = 10
_STRIPE_PIXELS = 6
_DOUBTFUL_ALPHA = 110
_SCALES = (5, 4.2, 3.5, 3, 2.5, 2.1, 1.8, 1.5, 1.25)
"""Of the names' type. The largest that fits them all is used."""
_NAME_SHARE = 0.45
"""Of a tile's height, at most."""
_FITTED_CHARACTERS = 14
"""A longer name is cut short before it makes the others any smaller."""


class Tile(NamedTuple):
    label: str
    colour: str
    is_lit: bool = False
    is_doubtful: bool = False
    remark: str = ""
    action: Callable[[], object] | None = None


class NameTiles(QWidget):
    def __init__(self, scene: TimelineScene, name_voice: Callable[[], object], enrol: Callable[[], object]) -> None:
        super().__init__()
        described(self, "Speaking now")
        self.setToolTip("")
        self._scene = scene
        self._name_voice = name_voice
        self._enrol = enrol
        self.tiles: list[Tile] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(4 * self.fontMetrics().height())
        self.setMouseTracking(True)
        Redraw(self, self._follow, scene.editor.changed)

    def _follow(self) -> None:
        palette, now, tiles = self._scene.scoring.palette, self._scene.timeline.speaking_now, []
        for lane in self._scene.editor.lanes:
            turn = now.get(lane.speaker)
            tile = Tile(lane.label, palette[lane.speaker], turn is not None, turn is not None and is_doubtful(turn))
            if not lane.speaker:
                tile = tile._replace(remark="Click to name" if lane.turns else "", action=self._name_voice)
            tiles.append(tile)
        if not self._scene.scoring.names:
            tiles = [Tile("Nobody is enrolled", palette[None], remark="Click to add a speaker", action=self._enrol)]
        if tiles != self.tiles:
            self.tiles = tiles
            self.setAccessibleDescription(", ".join(tile.label for tile in tiles if tile.is_lit))
            self.update()

    @property
    def boxes(self) -> list[QRectF]:
        """One for each place, though in a large bank some wait for someone to be heard."""
        count = max(self._scene.editor.live_places, len(self.tiles), 1)
        rows = math.ceil(count / _MOST_IN_A_ROW)
        columns = math.ceil(count / rows)
        width, height = (self.width() + _GAP) / columns, (self.height() + _GAP) / rows
        cells = (QRectF(place % columns * width, place // columns * height, width, height) for place in range(count))
        return [cell.adjusted(1, 1, -_GAP - 1, -_GAP - 1) for cell in cells]

    def _name_scale(self, box: QRectF) -> float:
        labels = [tile.label[:_FITTED_CHARACTERS] for tile in self.tiles if not tile.action]
        return _largest_scale(labels, box)

    def paintEvent(self, event: QPaintEvent) -> None:
        boxes = self.boxes
        scale = self._name_scale(boxes[0])
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(self._scene.theme.colours.line), 1, Qt.PenStyle.DashLine))
            for box in boxes[len(self.tiles) :]:
                painter.drawRoundedRect(box, _RADIUS, _RADIUS)
            for tile, box in zip(self.tiles, boxes, strict=False):
                label, own_scale = _fitted(tile.label, box, scale) if tile.action else (tile.label, scale)
                self._draw_tile(painter, tile._replace(label=label), box, own_scale)

    def _draw_tile(self, painter: QPainter, tile: Tile, box: QRectF, scale: float) -> None:
        colours, line = self._scene.theme.colours, self.fontMetrics().height()
        is_solid = tile.is_lit and not tile.is_doubtful
        painter.setPen(QColor(tile.colour if tile.is_lit else colours.line))
        painter.setBrush(QColor(tile.colour if is_solid else colours.panel))
        painter.drawRoundedRect(box, _RADIUS, _RADIUS)
        if tile.is_doubtful:
            painter.setBrush(faded(tile.colour, _DOUBTFUL_ALPHA))
            painter.drawRoundedRect(box, _RADIUS, _RADIUS)
        ink = QColor(
            text_colour_on(QColor(tile.colour)) if is_solid else colours.text if tile.is_lit else colours.muted
        )
        painter.setPen(ink)
        painter.setFont(scaled_font(scale, bold=True))
        metrics, room = painter.fontMetrics(), int(box.width()) - 2 * _GAP
        text = "\n".join(metrics.elidedText(part, Qt.TextElideMode.ElideRight, room) for part in tile.label.split("\n"))
        name = QRectF(box.left(), 0, box.width(), metrics.size(0, text).height())
        name.moveCenter(box.center())
        painter.drawText(name, Qt.AlignmentFlag.AlignCenter, text)
        below = QRectF(box.left(), (name.bottom() + box.bottom() - line) / 2 - 2, box.width(), line)
        if remark := "  ·  ".join(filter(None, ["Unsure" * tile.is_doubtful, tile.remark])):
            painter.setFont(self.font())
            painter.drawText(below, Qt.AlignmentFlag.AlignCenter, remark)
        elif not tile.is_lit:
            stripe = QRectF(0, 0, 3 * line, _STRIPE_PIXELS)
            stripe.moveCenter(below.center())
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(tile.colour))
            painter.drawRoundedRect(stripe, _STRIPE_PIXELS / 2, _STRIPE_PIXELS / 2)

    def _action_at(self, event: QMouseEvent) -> Callable[[], object] | None:
        under = (tile for tile, box in zip(self.tiles, self.boxes, strict=False) if box.contains(event.position()))
        return next((tile.action for tile in under), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setCursor(Qt.CursorShape.PointingHandCursor if self._action_at(event) else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (action := self._action_at(event)):
            action()


def _fits(label: str, box: QRectF, scale: float) -> bool:
    size = QFontMetrics(scaled_font(scale, bold=True)).size(0, label)
    return size.width() <= box.width() - 3 * _GAP and size.height() <= _NAME_SHARE * box.height()


def _largest_scale(labels: list[str], box: QRectF) -> float:
    return next((scale for scale in _SCALES if all(_fits(label, box, scale) for label in labels)), _SCALES[-1])


def _fitted(label: str, box: QRectF, largest: float) -> tuple[str, float]:
    """The text and its scale: on one line, or with a word to a line if the type can then be larger."""
    texts = label, label.replace(" ", "\n")
    choices = ((text, scale) for scale in (*_SCALES, 1) if scale <= largest for text in texts)
    return next(((text, scale) for text, scale in choices if _fits(text, box, scale)), (label, 1))
