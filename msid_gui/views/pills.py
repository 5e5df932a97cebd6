"""Flat buttons that show which of several things is on."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QAbstractButton, QMenu, QSizePolicy, QTabBar, QWidget

from msid_gui.theme import faded
from msid_gui.views.parts import Redraw, by_keyboard, described, row

_RADIUS = 5


class Pill(QAbstractButton):
    """Whoever owns it says when it is checked. A click only asks."""

    def __init__(
        self, text: str, action: Callable[[], object], explanation: str = "", *, is_bold: bool = False
    ) -> None:
        super().__init__(text=text, checkable=True)
        by_keyboard(described(self, text, explanation))
        self._is_bold = is_bold
        self._reserved = ""
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: action())

    @classmethod
    def of_action(cls, text: str, action: QAction, *, is_bold: bool = False) -> Pill:
        pill = cls(text, action.trigger, action.toolTip(), is_bold=is_bold)

        def follow() -> None:
            pill.setEnabled(action.isEnabled())
            pill.setChecked(action.isChecked())

        Redraw(pill, follow, action.changed)
        return pill

    def reserve(self, text: str) -> None:
        """Stay as wide as this text needs, so that a change of words moves no neighbour."""
        self._reserved = text
        self.updateGeometry()

    def nextCheckState(self) -> None:
        pass

    def sizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        words = max(map(self.fontMetrics().horizontalAdvance, (self.text(), self._reserved)))
        return QSize(words + line + 2, line + (8 if self._is_bold else 5))

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self.palette()
        accent, text = palette.accent().color(), palette.windowText().color()
        fill = faded(text.name(), 20 if self.underMouse() and self.isEnabled() else 0)
        if self.isChecked() and self._is_bold:
            fill, text = accent, palette.base().color()
        elif self.isChecked():
            fill = faded(accent.name(), 50)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(accent if self.hasFocus() else QColor(Qt.GlobalColor.transparent))
            painter.setBrush(fill)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), _RADIUS, _RADIUS)
            painter.setPen(text)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text())


def menu_pill(text: str, menu: QMenu, explanation: str) -> Pill:
    pill: Pill = Pill(text, lambda: menu.popup(pill.mapToGlobal(pill.rect().bottomLeft())), explanation)
    return pill


class Segments(QWidget):
    """Pills in one frame, of which one is on."""

    def __init__(self, pills: Sequence[Pill]) -> None:
        super().__init__()
        self.setLayout(row(*pills, margin=2, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(self.palette().mid().color())
            painter.setBrush(self.palette().base())
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), _RADIUS + 2, _RADIUS + 2)


class Tabs(QTabBar):
    """Plain words, with a line under the current one."""

    def __init__(self) -> None:
        super().__init__(expanding=False, drawBase=False)

    def tabSizeHint(self, index: int) -> QSize:
        line = self.fontMetrics().height()
        return QSize(self.fontMetrics().horizontalAdvance(self.tabText(index)) + line + 4, line + 9)

    def minimumTabSizeHint(self, index: int) -> QSize:
        """In a narrow bar the gaps shrink before any tab scrolls out of view."""
        return self.tabSizeHint(index) - QSize(round(0.75 * self.fontMetrics().height()), 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, role = self.palette(), QPalette.ColorRole
        with QPainter(self) as painter:
            for index in filter(self.isTabVisible, range(self.count())):
                box, is_current = self.tabRect(index), index == self.currentIndex()
                painter.setPen(palette.color(role.WindowText if is_current else role.PlaceholderText))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.tabText(index))
                if is_current:
                    thickness = 4 if self.hasFocus() else 2
                    painter.fillRect(box.adjusted(4, box.height() - thickness, -4, 0), palette.accent())
