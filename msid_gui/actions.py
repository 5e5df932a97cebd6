"""Tables of commands, turned into the menus and their shortcuts."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from msid_gui.views.parts import filled_on_show, menu_text
from msid_gui.views.pills import Pill

_MENUS = ("&File", "&Edit", "&Sound", "&Timeline", "&Bank", "&Method", "&Corpus", "&View", "&Help")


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
    timeline_tool: str = ""
    """Its label among the timeline's tools."""
    layout: str = ""
    """Its label in the toolbar's switch between layouts."""
    fold: str = ""
    """Its label in the status bar, which offers what can be unfolded."""
    in_menu: bool = True
    detail: Callable[[], str] | None = None
    """Words that follow its text and change, such as what Undo would undo."""


@dataclass(frozen=True)
class Submenu:
    text: str
    fill: Callable[[QMenu], object]
    timeline_tool: str = ""


CommandTable = dict[str, list[Command | Submenu | None]]
"""Each menu's entries, with None for a separator. Several tables can add to one menu."""


class Actions:
    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self.by_command: dict[Command, QAction] = {}
        self.timeline_tools: list[QAction] = []

    def add(self, *tables: CommandTable) -> None:
        window = self._window
        for title in sorted({title for table in tables for title in table}, key=_MENUS.index):
            menu = window.menuBar().addMenu(title)
            menu.aboutToShow.connect(self.refresh)
            for entry in (entry for table in tables for entry in table.get(title, ())):
                if entry is None:
                    menu.addSeparator()
                    continue
                if isinstance(entry, Submenu):
                    action = filled_on_show(menu.addMenu(entry.text), entry.fill).menuAction()
                else:
                    action = QAction(entry.text, window, checkable=entry.checked is not None)
                    action.setShortcut(QKeySequence(entry.key))
                    action.setToolTip(f"{entry.text.rstrip('…')} ({entry.key})" if entry.key else entry.text)
                    action.triggered.connect(partial(self._run, entry))
                    if entry.in_menu:
                        menu.addAction(action)
                    # The shortcuts must outlive the menu bar, which presentation mode hides.
                    window.addAction(action)
                    self.by_command[entry] = action
                if entry.timeline_tool:
                    action.setIconText(entry.timeline_tool)
                    self.timeline_tools.append(action)

    def _run(self, command: Command, _: bool = False) -> None:
        try:
            if command.when():
                command.run()
        finally:
            self.refresh()

    def refresh(self) -> None:
        for command, action in self.by_command.items():
            action.setEnabled(bool(command.when()))
            if command.detail:
                action.setText(menu_text(command.text + command.detail()))
            if command.checked:
                action.setChecked(command.checked())

    def pills(self, label_of: Callable[[Command], str], *, is_bold: bool = False) -> list[Pill]:
        """A button for each command that has such a label."""
        labelled = ((label_of(command), action) for command, action in self.by_command.items())
        return [Pill.of_action(label, action, is_bold=is_bold) for label, action in labelled if label]

    @property
    def shortcuts(self) -> list[tuple[str, str]]:
        native = QKeySequence.SequenceFormat.NativeText
        return [(QKeySequence(c.key).toString(native), c.text.rstrip("…")) for c in self.by_command if c.key]
