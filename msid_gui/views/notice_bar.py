"""The newest notice, with its buttons."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QSizePolicy, QWidget

from msid_gui.model.notices import Notice, Notices
from msid_gui.theme import Theme, faded
from msid_gui.views.parts import button, column, holder, label, row

_MAX_CHARACTERS = 600


class NoticeBar(QWidget):
    def __init__(self, notices: Notices, theme: Theme) -> None:
        super().__init__()
        self._notices, self._theme = notices, theme
        self._layout = column()
        self._rows: list[QWidget] = []
        self.setLayout(self._layout)
        # Queued, because a notice's own button may be what removes it.
        for signal in (notices.changed, theme.changed):
            signal.connect(self._draw, Qt.ConnectionType.QueuedConnection)
        self.hide()

    def _draw(self) -> None:
        for old in self._rows:
            old.hide()
            old.deleteLater()
        self._rows = [self._row(*self._notices.shown)] if self._notices.shown else []
        for each in self._rows:
            self._layout.addWidget(each)
        self.setVisible(bool(self._rows))

    def _row(self, topic: str, notice: Notice) -> QWidget:
        text = label(notice.text[:_MAX_CHARACTERS], wrap=True)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        text.setMinimumWidth(200)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        text.setSizePolicy(policy)
        offers = (button(name, action) for name, action in notice.offers.items())
        waiting = len(self._notices.by_topic) - 1
        dismiss = button(f"Next ({waiting} more)" if waiting else "Dismiss", partial(self._notices.dismiss, topic))
        made = holder(row(text, *offers, dismiss, margin=4, grow=text))
        palette, colours = QPalette(), self._theme.colours
        palette.setColor(QPalette.ColorRole.Window, faded(colours.bad if notice.is_error else colours.accent, 40))
        made.setPalette(palette)
        made.setAutoFillBackground(True)
        return made
