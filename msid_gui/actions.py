"""Tables of commands, turned into the menus and their shortcuts."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from msid_gui.views.parts import filled_on_show

_MENUS = ("&File", "&Sound", "&Bank", "&Method", "&Corpus", "&View", "&Help")


@dataclass(frozen=True, eq=False)
class Command:
    text: str
    run: Callable[[], object]
    key: str = ""
    _: KW_ONLY
    when: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None
    tool: tuple[str, str] | None = None
    """Its icon and label in the toolbar."""
    chooses_bank: bool = False
    """Also offered by the toolbar's Bank button."""


@dataclass(frozen=True)
class Submenu:
    text: str
    fill: Callable[[QMenu], object]


CommandTable = dict[str, list[Command | Submenu | None]]
"""Each menu's entries, with None for a separator. Several tables can add to one menu."""


class Actions:
    def __init__(self, window: QMainWindow, *tables: CommandTable) -> None:
        self.by_command: dict[Command, QAction] = {}
        for title in sorted({title for table in tables for title in table}, key=_MENUS.index):
            menu = window.menuBar().addMenu(title)
            menu.aboutToShow.connect(self.refresh)
            for entry in (entry for table in tables for entry in table.get(title, ())):
                if entry is None:
                    menu.addSeparator()
                elif isinstance(entry, Submenu):
                    filled_on_show(menu.addMenu(entry.text), entry.fill)
                else:
                    action = QAction(entry.text, window, checkable=entry.checked is not None)
                    action.setShortcut(QKeySequence(entry.key))
                    action.setToolTip(f"{entry.text.rstrip('…')} ({entry.key})" if entry.key else entry.text)
                    action.triggered.connect(partial(self._run, entry))
                    menu.addAction(action)
                    # The shortcuts must outlive the menu bar, which presentation mode hides.
                    window.addAction(action)
                    self.by_command[entry] = action

    def _run(self, command: Command, _: bool = False) -> None:
        try:
            if command.when():
                command.run()
        finally:
            self.refresh()

    def refresh(self) -> None:
        for command, action in self.by_command.items():
            action.setEnabled(bool(command.when()))
            if command.checked:
                action.setChecked(command.checked())

    @property
    def shortcuts(self) -> list[tuple[str, str]]:
        native = QKeySequence.SequenceFormat.NativeText
        return [(QKeySequence(c.key).toString(native), c.text.rstrip("…")) for c in self.by_command if c.key]
