"""The switch between layouts, the commands in most use, and the bank, microphone, channel and method."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from msid_core.methods.table import METHODS
from msid_gui.actions import Actions
from msid_gui.flows.menus import Menus
from msid_gui.model.banks import bank_title
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.theme import Theme
from msid_gui.views.parts import Redraw, by_keyboard, choice, described, filled_on_show, holder, menu_text, row
from msid_gui.views.pills import Segments
from msid_gui.views.plots import short

_WHILE_LISTENING = ("freeze", "stop")
_WHILE_NOT_LISTENING = ("play", "loop")
_FIRST_WITHOUT_WORDS = ("loop", "open", "play", "record", "lessons")
_SPACING = 2
_MARGINS = 16


class Toolbar(QToolBar):
    def __init__(
        self, source: SourceModel, scoring: ScoringModel, theme: Theme, actions: Actions, menus: Menus
    ) -> None:
        super().__init__("Toolbar", movable=False, iconSize=QSize(18, 18))
        self.setObjectName("toolbar")
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._source, self._scoring, self._theme = source, scoring, theme
        self._icons: list[tuple[Callable[..., object], str]] = []
        self.setStyleSheet(f"QToolBar {{ border: none; padding: 3px 4px 0 4px; spacing: {_SPACING}px }}")
        self.toggleViewAction().setVisible(False)
        self.addWidget(Segments(actions.pills(lambda command: command.layout, is_bold=True)))
        self.addWidget(holder(row(margin=4)))
        self._tools: dict[str, QAction] = {}
        for command, action in actions.by_command.items():
            if command.tool:
                icon, text = command.tool
                action.setIconText(text)
                action.setIconVisibleInMenu(False)
                tool = QToolButton(autoRaise=True, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
                tool.setDefaultAction(action)
                self._tools[icon] = self.addWidget(by_keyboard(tool))
                self._icons.append((action.setIcon, icon))
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)

        self._channel = self.addWidget(
            self._menu_button("Channel", "Which channel or sound track of the file to analyse", menus.channels)
        )
        self._microphone = microphone = self._menu_button("Microphone", "Choose the input device", menus.microphones)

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
        Redraw(self, self._draw_tools, source.changed, source.loaded)
        Redraw(self, self._draw_bank, scoring.bank_changed)
        Redraw(self, self._draw_method, scoring.parameters_changed)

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

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _draw_tools(self) -> None:
        source, recording = self._source, self._source.recording
        for name in _WHILE_LISTENING:
            self._tools[name].setVisible(source.stream is not None)
        for name in _WHILE_NOT_LISTENING:
            self._tools[name].setVisible(source.stream is None)
        has_channels = bool(recording and (recording.channels > 1 or recording.other_tracks))
        self._channel.setVisible(has_channels and not source.stream)
        self._fit()

    def _draw_bank(self) -> None:
        bank = self._scoring.bank
        name = "none" if bank is None else "Demo (synthetic)" if bank.synthetic else short(bank_title(bank.path), 24)
        self.bank.setText(menu_text(f"{name}  "))
        self._fit()

    def _draw_method(self) -> None:
        self.method.setCurrentIndex(list(METHODS).index(self._scoring.parameters.method))

    def _fit(self) -> None:
        """In a narrow window the buttons whose icons say most lose their words, so that none is pushed out."""
        shown = [self.widgetForAction(action) for action in self.actions() if action.isVisible()]
        terse = [self._microphone, *(self.widgetForAction(self._tools[name]) for name in _FIRST_WITHOUT_WORDS)]
        buttons = [each for each in terse if isinstance(each, QToolButton)]
        for each in buttons:
            each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for each in buttons:
            if sum(max(0, widget.sizeHint().width()) + _SPACING for widget in shown) + _MARGINS > self.width():
                each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
