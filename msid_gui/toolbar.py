"""The commands in most use, and the bank, microphone, channel and method."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from msid_core.methods.table import METHODS
from msid_gui.actions import Actions
from msid_gui.flows.menus import Menus
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.theme import Theme
from msid_gui.views.parts import Redraw, by_keyboard, choice, described, filled_on_show, menu_text
from msid_gui.views.plots import short


class Toolbar(QToolBar):
    def __init__(
        self, source: SourceModel, scoring: ScoringModel, theme: Theme, actions: Actions, menus: Menus
    ) -> None:
        super().__init__("Toolbar", movable=False, iconSize=QSize(18, 18))
        self.setObjectName("toolbar")
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._source, self._scoring, self._theme = source, scoring, theme
        self._icons: list[tuple[Callable[..., object], str]] = []
        for command, action in actions.by_command.items():
            if command.tool:
                if command.tool[0] in ("record", "play", "lessons"):
                    self.addSeparator()
                action.setIconText(command.tool[1])
                action.setIconVisibleInMenu(False)
                self.addAction(action)
                self._icons.append((action.setIcon, command.tool[0]))
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)

        self._channel = self.addWidget(
            self._menu_button("Channel", "Which channel or sound track of the file to analyse", menus.channels)
        )
        microphone = self._menu_button("Microphone", "Choose the input device", menus.microphones)

        def fill_banks(menu: QMenu) -> None:
            menus.banks(menu)
            menu.addSeparator()
            menu.addActions([action for command, action in actions.by_command.items() if command.chooses_bank])

        self.bank = self._menu_button("Bank", "The speakers to choose among", fill_banks)
        self._icons += [(microphone.setIcon, "microphone"), (self.bank.setIcon, "bank")]
        self.method = choice(
            "Method",
            [method.title for method in METHODS.values()],
            "\n".join(f"{method.title}: {method.summary}" for method in METHODS.values()),
        )
        self.method.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.method.activated.connect(lambda index: scoring.change(method=list(METHODS)[index]))
        for widget in (microphone, self.bank, self.method):
            self.addWidget(widget)
        Redraw(self, self._draw_icons, theme.changed)
        Redraw(self, self._draw, scoring.bank_changed, scoring.parameters_changed, source.changed, source.loaded)

    def _menu_button(self, name: str, explanation: str, fill: Callable[[QMenu], object]) -> QToolButton:
        made = by_keyboard(described(QToolButton(), name, explanation))
        made.setText(f"{name}  ")
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        made.setMenu(filled_on_show(QMenu(made), fill))
        return made

    def _draw_icons(self) -> None:
        for set_icon, name in self._icons:
            set_icon(self._theme.icon(name))

    def _draw(self) -> None:
        bank, recording = self._scoring.bank, self._source.recording
        name = "none" if bank is None else "Demo (synthetic)" if bank.synthetic else short(bank.path.name, 24)
        self.bank.setText(menu_text(f"Bank: {name}  "))
        self.method.setCurrentIndex(list(METHODS).index(self._scoring.parameters.method))
        self._channel.setVisible(bool(recording and (recording.channels > 1 or recording.other_tracks)))
