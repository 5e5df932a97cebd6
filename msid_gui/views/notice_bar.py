"""The newest notice, with its buttons, on a card that lies over the page and so moves nothing."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from msid_gui.model.notices import Notice, Notices
from msid_gui.theme import Theme, faded
from msid_gui.views.parts import STRETCH, button, column, holder, label, row

_MAX_CHARACTERS = 600
_WIDEST_IN_LINES = 46
_MARGIN = 14
"""Pixels between the card and the page's edges."""
_PADDING = 9
_RADIUS = 7


class NoticeBar(QWidget):
    def __init__(self, page: QWidget, notices: Notices, theme: Theme) -> None:
        super().__init__(page)
        self._page = page
        self._notices = notices
        self._theme = theme
        self._content: QWidget | None = None
        self._is_error = False
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        page.installEventFilter(self)
        # Queued, because a notice's own button may be what removes it.
        for signal in (notices.changed, theme.changed):
            signal.connect(self._draw, Qt.ConnectionType.QueuedConnection)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self._content:
            self._draw()
        return False

    def _draw(self) -> None:
        if self._content:
            self._content.hide()
            self._content.deleteLater()
        self._content = self._card(*self._notices.shown) if self._notices.shown else None
        self.setVisible(self._content is not None)
        if self._content:
            size = self._content.size()
            self._content.setParent(self)
            self._content.show()
            self.resize(size)
            self.move((self._page.width() - size.width()) // 2, self._page.height() - size.height() - _MARGIN)
            self.raise_()
            self.update()

    def _card(self, topic: str, notice: Notice) -> QWidget:
        """The buttons go beside a short text, and under a long one."""
        self._is_error = notice.is_error
        text = label(notice.text[:_MAX_CHARACTERS])
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        waiting = len(self._notices.by_topic) - 1
        dismiss = button(f"Next ({waiting} more)" if waiting else "Dismiss", partial(self._notices.dismiss, topic))
        buttons = [*(button(name, action) for name, action in notice.offers.items()), dismiss]
        widest = min(_WIDEST_IN_LINES * self.fontMetrics().height(), self._page.width() - 2 * _MARGIN)
        buttons_width = sum(each.sizeHint().width() + _PADDING for each in buttons)
        wanted = text.sizeHint().width() + buttons_width + 2 * _PADDING
        text.setWordWrap(wanted > widest)
        if wanted <= widest or buttons_width < widest / 4:
            card = holder(row(text, *buttons, margin=_PADDING, grow=text, spacing=_PADDING))
        else:
            card = holder(column(text, row(STRETCH, *buttons), margin=_PADDING))
        width = min(wanted, widest)
        card.resize(width, card.heightForWidth(width) if text.wordWrap() else card.sizeHint().height())
        return card

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = self._theme.colours
        hue = colours.bad if self._is_error else colours.accent
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(hue), 1.2))
            for fill in (QColor(colours.panel), faded(hue, 28)):
                painter.setBrush(fill)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), _RADIUS, _RADIUS)
