"""Light and dark colours, type size and toolbar icons."""

from dataclasses import dataclass

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QImage, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from msid_core.corpus.evaluation import Mark
from msid_gui.model.preferences import Preferences

CHOICES = ("System", "Light", "Dark")

_PROJECTOR = QSize(1024, 768)
_PROJECTOR_ENLARGEMENT = 1.4
"""The factor on type for presenting on such a screen. It grows and shrinks with the screen."""
_ICON_PIXELS = 48
_ICONS = {
    "open": '<path d="M3 6h6l2 2h10v11H3z"/>',
    "record": '<circle cx="12" cy="12" r="6" fill="#E5484D" stroke="#E5484D"/>',
    "stop": '<rect x="6" y="6" width="12" height="12" rx="1"/>',
    "freeze": '<path d="M9 6v12M15 6v12"/>',
    "play": '<path d="M8 5l11 7-11 7z"/>',
    "loop": '<path d="M5 12V8h14l-3-3M19 12v4H5l3 3"/>',
    "bank": '<circle cx="12" cy="8" r="3.5"/><path d="M5 20c0-8 14-8 14 0"/>',
    "microphone": '<rect x="9" y="3" width="6" height="11" rx="3"/><path d="M6 11c0 9 12 9 12 0M12 18v3"/>',
    "lessons": '<path d="M2 9l10-5 10 5-10 5zM6 12v5c3 3 9 3 12 0v-5"/>',
}


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    line: str
    text: str
    muted: str
    accent: str
    good: str
    bad: str
    caution: str

    def of_mark(self, mark: Mark | None) -> str:
        return {"right": self.good, "best guess only": self.caution, "wrong": self.bad, None: self.text}[mark]


LIGHT = Colours("#EFF1F4", "#FFFFFF", "#D3D8DF", "#1A1E24", "#5A6370", "#1667C9", "#12794F", "#C2362B", "#9A6700")
DARK = Colours("#20242B", "#14171C", "#383F49", "#E8EBEF", "#9BA4B0", "#5AA7FF", "#4CC38A", "#FF7B6E", "#E3B341")


class Theme(QObject):
    changed = Signal()

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self._normal_font = QApplication.font()
        self.colours = LIGHT
        self._enlargement = 1.0
        QApplication.setStyle("Fusion")
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    @property
    def choice(self) -> str:
        return str(self._preferences["theme"] or CHOICES[0])

    def choose(self, choice: str) -> None:
        self._preferences["theme"] = choice
        self._apply()

    def enlarge_for(self, screen: QSize | None) -> None:
        """Type for the back of a room, or with None the usual size."""
        room = min(screen.width() / _PROJECTOR.width(), screen.height() / _PROJECTOR.height()) if screen else 0
        enlargement = max(1.0, round(_PROJECTOR_ENLARGEMENT * room, 1))
        if enlargement != self._enlargement:
            self._enlargement = enlargement
            font = QFont(self._normal_font)
            font.setPointSizeF(font.pointSizeF() * enlargement)
            QApplication.setFont(font)
            # Qt only posts the change, and views would be laid out again in the old type.
            QApplication.sendPostedEvents(None, QEvent.Type.ApplicationFontChange)
            self.changed.emit()

    def _apply(self) -> None:
        system = DARK if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
        self.colours = colours = {"Light": LIGHT, "Dark": DARK}.get(self.choice, system)
        role, palette = QPalette.ColorRole, QPalette(QColor(colours.window), QColor(colours.window))
        for colour, roles in (
            (colours.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
            (colours.panel, (role.Base, role.ToolTipBase, role.HighlightedText)),
            (colours.window, (role.AlternateBase,)),
            (colours.muted, (role.PlaceholderText,)),
            (colours.line, (role.Mid, role.Light)),
            (colours.accent, (role.Highlight, role.Accent, role.Link)),
        ):
            for each in roles:
                palette.setColor(each, QColor(colour))
        for each in (role.WindowText, role.Text, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, each, faded(colours.muted, 140))
        QApplication.setPalette(palette)
        # Fusion's dark menus have no border to speak of, and would merge with the plots under them.
        palette.setColor(role.Base, QColor(colours.window).lighter(135))
        QApplication.setPalette(palette, "QMenu")  # type: ignore[arg-type]
        self.changed.emit()

    def icon(self, name: str) -> QIcon:
        drawing = (
            f'<svg viewBox="0 0 24 24"><g fill="none" stroke="{self.colours.text}" stroke-width="1.8" '
            f'stroke-linecap="round" stroke-linejoin="round">{_ICONS[name]}</g></svg>'
        )
        image = QImage(_ICON_PIXELS, _ICON_PIXELS, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(0)
        with QPainter(image) as painter:
            QSvgRenderer(QByteArray(drawing.encode())).render(painter)
        return QIcon(QPixmap.fromImage(image))


def faded(colour: str, alpha: int) -> QColor:
    result = QColor(colour)
    result.setAlpha(alpha)
    return result
