"""Fields for saying whose voice it is, and which bank is to keep it."""

from collections.abc import Collection, Iterable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QComboBox, QCompleter, QLineEdit, QMenu, QStyle, QStyleOption

from msid_core.errors import MsidError
from msid_core.names import natural_order, one_spelling
from msid_gui.flows.dialogs import Dialogs
from msid_gui.model.banks import Banks, bank_title
from msid_gui.model.wording import counted
from msid_gui.views.parts import described, menu_text, tooltip

_NEW_BANK = "A new bank…"
_ARROW_PIXELS = 16


class BankChoice(QComboBox):
    """The bank that new voices go to, or a new one."""

    chosen = Signal()
    refused = Signal(str)

    def __init__(self, banks: Banks, dialogs: Dialogs) -> None:
        super().__init__()
        described(self, "Bank", "The bank that keeps this speech. It becomes the open one.")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._banks = banks
        self._dialogs = dialogs
        self._paths: list[Path] = []
        self.addItem(_NEW_BANK)
        self._offer(banks.destination)
        self.activated.connect(self._follow)

    def _offer(self, path: Path) -> None:
        names = self._banks.names_in(path)
        if path not in self._paths:
            size = counted(len(names), "speaker") if names else "empty"
            self.insertItem(len(self._paths), f"{bank_title(path)} ({size})")
            self.setItemData(len(self._paths), tooltip(str(path)), Qt.ItemDataRole.ToolTipRole)
            self._paths.append(path)
        self.path = path
        self.names = names
        self.setCurrentIndex(self._paths.index(path))

    def _follow(self, index: int) -> None:
        before = self.path
        is_new = index == len(self._paths)
        path = self._dialogs.destination("Name the new bank", "voices.bank") if is_new else self._paths[index]
        try:
            self._offer(path or before)
        except (MsidError, OSError) as error:
            self._offer(before)
            self.refused.emit(f"{error}.")
        if self.path != before:
            self.chosen.emit()

    def may_add_to(self, fields: Iterable[NameField]) -> bool:
        """A member's name that was typed, and not picked from the list, may be someone else's too."""
        taken = [field.name for field in fields if field.name in self.names and not field.is_picked]
        return agrees_to_add(self._dialogs, self.path, list(dict.fromkeys(taken)))


def agrees_to_add(dialogs: Dialogs, bank: Path, taken: Collection[str]) -> bool:
    """Speech enrolled under a name that is taken joins that person's, so the user is asked first."""
    question = (
        f"{bank_title(bank)} already has {', '.join(taken)}. If this is someone else, cancel and choose another name."
    )
    return not taken or bool(dialogs.ask("The name is taken", question, "Add to the same person"))


class NameField(QLineEdit):
    """Type a new name, or pick a member's."""

    def __init__(self, title: str, placeholder: str) -> None:
        super().__init__(placeholderText=placeholder)
        described(self, title, "Type a new name, or press ↓ to pick someone who is enrolled")
        self._picked = ""
        self.menu = QMenu(self)
        self.menu.triggered.connect(lambda action: self.pick(action.data()))
        self._list = QAction(self._arrow(), "Enrolled names", self)
        self._list.setShortcut(Qt.Key.Key_Down)
        self._list.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._list.triggered.connect(lambda: self.menu.popup(self.mapToGlobal(self.rect().bottomLeft())))
        self.addAction(self._list, QLineEdit.ActionPosition.TrailingPosition)

    def _arrow(self) -> QIcon:
        """The style's ready-made icon is black, which a dark theme hides."""
        picture, option = QPixmap(_ARROW_PIXELS, _ARROW_PIXELS), QStyleOption()
        picture.fill(Qt.GlobalColor.transparent)
        option.initFrom(self)
        option.rect = picture.rect()
        with QPainter(picture) as painter:
            self.style().drawPrimitive(QStyle.PrimitiveElement.PE_IndicatorArrowDown, option, painter)
        return QIcon(picture)

    @property
    def name(self) -> str:
        return one_spelling(self.text())

    @property
    def is_picked(self) -> bool:
        return self.name == self._picked

    def offer(self, members: Collection[str], closest: str | None = None) -> None:
        """The closest member comes first, but is never filled in: most unknown voices are nobody's in the bank."""
        names = sorted(members, key=lambda name: (name != closest, natural_order(name)))
        self._picked = ""
        self.menu.clear()
        for name in names:
            self.menu.addAction(menu_text(name) + "\tclosest" * (name == closest)).setData(name)
        self._list.setVisible(bool(names))
        completer = QCompleter(names, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        completer.activated.connect(self.pick)
        self.setCompleter(completer)

    def pick(self, name: str) -> None:
        self._picked = name
        self.setText(name)
