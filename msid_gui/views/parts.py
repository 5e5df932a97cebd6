"""Small building blocks. Text from users always stays plain text in them."""

import html
from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QSize, Qt, SignalInstance
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QIcon,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QBoxLayout,
    QComboBox,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QSizePolicy,
    QTreeWidget,
    QWidget,
)

STRETCH = None


class Redraw(QObject):
    """Calls `draw` on any of the signals while the widget is visible, or else when it next shows."""

    def __init__(self, widget: QWidget, draw: Callable[[], object], *signals: SignalInstance) -> None:
        super().__init__(widget)
        self._is_visible, self._draw, self._is_stale = widget.isVisible, draw, True
        widget.installEventFilter(self)
        for signal in signals:
            signal.connect(self._request)

    def _request(self) -> None:
        self._is_stale = not self._is_visible()
        if not self._is_stale:
            self._draw()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and self._is_stale:
            self._request()
        return False


class _KeepsSpace(QObject):
    """Space plays, except on a button that was reached with Tab."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.key() == Qt.Key.Key_Space
        ):
            event.accept()
        return False


class Line(QLabel):
    """One line that is cut short rather than widening the window."""

    def __init__(self, *, muted: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setForegroundRole(QPalette.ColorRole.PlaceholderText if muted else QPalette.ColorRole.WindowText)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), self.alignment(), text)


class Facts(QLabel):
    """Short statements, most important first. Those that don't fit whole are left to the tooltip."""

    def __init__(self, lines: int = 1) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=lines > 1)
        self._lines = lines
        self._facts: Sequence[str] = ()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setForegroundRole(QPalette.ColorRole.PlaceholderText)

    def hasHeightForWidth(self) -> bool:
        return False

    def sizeHint(self) -> QSize:
        return QSize(0, self._lines * self.fontMetrics().lineSpacing())

    minimumSizeHint = sizeHint

    def show_facts(self, facts: Sequence[str]) -> None:
        self._facts = facts
        self.setToolTip(tooltip("\n".join(facts)) if facts else "")
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        metrics, room, text = self.fontMetrics(), self.contentsRect(), ""
        for fact in self._facts:
            longer = f"{text}  ·  {fact}" if text else fact
            needed = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, longer)
            if needed.height() <= self.sizeHint().height() + 1 and needed.width() <= room.width():
                text = longer
        self.setText(text)


def label(text: str = "", *, muted: bool = False, bold: bool = False, wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if muted:
        made.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if bold:
        made.setFont(bold_font())
    return made


def bold_font() -> QFont:
    """It follows the size of the widget's inherited font."""
    font = QFont()
    font.setBold(True)
    return font


def scaled_font(scale: float, *, bold: bool = False) -> QFont:
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    return font


def line_height() -> int:
    """Pixels, in the window's type."""
    return QFontMetrics(scaled_font(1)).height()


def tooltip(text: str) -> str:
    return f"<p>{html.escape(text).replace(chr(10), '<br>')}</p>"


def menu_text(text: str) -> str:
    return text.replace("&", "&&")


def filled_on_show(menu: QMenu, fill: Callable[[QMenu], object]) -> QMenu:
    def refill() -> None:
        menu.clear()
        fill(menu)
        if menu.isEmpty():
            menu.addAction("None").setEnabled(False)

    menu.aboutToShow.connect(refill)
    return menu


def described[Widget: QWidget](widget: Widget, name: str, explanation: str = "") -> Widget:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(explanation)
    widget.setToolTip(tooltip(explanation or name))
    return widget


def by_keyboard[Button: QAbstractButton](made: Button) -> Button:
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.installEventFilter(_KeepsSpace(made))
    return made


def button(text: str, action: Callable[[], object], explanation: str = "") -> QPushButton:
    made = by_keyboard(described(QPushButton(menu_text(text), autoDefault=False), text, explanation))
    made.clicked.connect(lambda: action())
    return made


def choice(name: str, options: Sequence[str], explanation: str = "", *, shrinks: bool = False) -> QComboBox:
    """One that `shrinks` is cut short rather than widening the window."""
    made = described(QComboBox(), name, explanation)
    if shrinks:
        made.setMinimumWidth(60)
    made.addItems(options)
    return made


def flat_list(*headings: str) -> QTreeWidget:
    made = QTreeWidget()
    made.setRootIsDecorated(False)
    made.setHeaderLabels(headings)
    return made


def _box(
    direction: QBoxLayout.Direction,
    items: Sequence[QWidget | QLayout | None],
    margin: int,
    grow: QWidget | None,
    spacing: int,
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item, int(item is grow))
    return layout


def row(*items: QWidget | QLayout | None, margin: int = 0, grow: QWidget | None = None, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, margin, grow, spacing)


def column(
    *items: QWidget | QLayout | None, margin: int = 0, grow: QWidget | None = None, spacing: int = 6
) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin, grow, spacing)


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def text_colour_on(background: QColor) -> str:
    return "black" if background.lightness() > 95 or background.green() > 140 else "white"


def swatch(colour: str) -> QIcon:
    pixmap = QPixmap(20, 20)
    pixmap.fill(QColor(colour))
    return QIcon(pixmap)
