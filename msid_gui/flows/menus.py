"""Menus whose entries are listed afresh each time that they open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from msid_core.parameters import Parameters
from msid_core.presets import BUILT_IN, change_preset, preset_notice, read_presets
from msid_gui.devices import portaudio, takes
from msid_gui.flows.corrections import CorrectionFlows
from msid_gui.flows.dialogs import Dialogs
from msid_gui.flows.files import FileFlows
from msid_gui.model.app_models import AppModels
from msid_gui.model.wording import counted
from msid_gui.places import DEMO_BANK, user_file
from msid_gui.theme import CHOICES, Theme
from msid_gui.views.parts import menu_text

_PRESETS = "presets.json"


def _entry(
    menu: QMenu, text: str, action: Callable[[], object], checked: bool | None = None, enabled: bool = True
) -> None:
    entry = menu.addAction(menu_text(text), action)
    entry.setCheckable(checked is not None)
    entry.setChecked(bool(checked))
    entry.setEnabled(enabled)


class Menus:
    def __init__(
        self, models: AppModels, theme: Theme, dialogs: Dialogs, files: FileFlows, corrections: CorrectionFlows
    ) -> None:
        self._models = models
        self._source = models.source
        self._scoring = models.scoring
        self._theme = theme
        self._dialogs = dialogs
        self._files = files
        self._corrections = corrections

    def recent_files(self, menu: QMenu) -> None:
        for path in self._models.preferences.recent("files"):
            _entry(menu, str(path), partial(self._files.open, path))

    def unsaved_takes(self, menu: QMenu) -> None:
        for path in takes.unsaved_takes():
            _entry(menu, path.stem, partial(self._files.open, path))
        if not menu.isEmpty():
            menu.addSeparator()
            _entry(menu, "Discard all…", self._files.discard_takes)

    def unsaved_corrections(self, menu: QMenu) -> None:
        for annotations in self._corrections.set_aside:
            _entry(menu, annotations.title, partial(self._corrections.show, annotations))
        if not menu.isEmpty():
            menu.addSeparator()
            _entry(menu, "Discard all…", self._corrections.discard_set_aside)

    def channels(self, menu: QMenu) -> None:
        source, recording = self._source, self._source.recording
        if not (recording and recording.path):
            return
        count = recording.channels
        options: dict[int | None, str] = {None: "All, combined"}
        options |= {index: ("Left", "Right")[index] if count == 2 else f"Channel {index + 1}" for index in range(count)}
        for channel, text in options.items():
            _entry(menu, text, partial(self._files.reopen, channel, source.track), source.channel == channel, count > 1)
        if recording.other_tracks:
            menu.addSeparator()
            for track in sorted([recording.track, *recording.other_tracks]):
                _entry(
                    menu, f"Sound track {track + 1}", partial(self._files.reopen, None, track), track == recording.track
                )

    def banks(self, menu: QMenu) -> None:
        bank, banks = self._scoring.bank, self._models.banks
        _entry(menu, "Demo (synthetic voices)", banks.open_demo, bool(bank and bank.path == DEMO_BANK))
        for path in self._models.preferences.recent("banks"):
            _entry(menu, str(path), partial(banks.open, path), bool(bank and bank.path == path))

    def microphones(self, menu: QMenu) -> None:
        capture = self._models.capture
        idle = capture.mode is None
        try:
            chosen = portaudio.choose_input(capture.device_name)
            for device in portaudio.input_devices():
                _entry(menu, device.name, partial(capture.choose_device, device.name), device == chosen, idle)
        except portaudio.DeviceError as error:
            self._models.notices.report(error)
        menu.addSeparator()
        _entry(menu, "Rescan", self.rescan, enabled=idle)

    def rescan(self) -> None:
        self._models.playback.stop()
        portaudio.rescan()
        self._models.notices.tell(f"Found {counted(len(portaudio.input_devices()), 'input device')}.")
        self._models.notices.dismiss("error")

    def themes(self, menu: QMenu) -> None:
        for choice in CHOICES:
            _entry(menu, choice, partial(self._theme.choose, choice), choice == self._theme.choice)

    def presets(self, menu: QMenu) -> None:
        path = user_file(_PRESETS)
        for name, parameters in BUILT_IN.items():
            _entry(
                menu, name, partial(self._scoring.set_parameters, parameters), parameters == self._scoring.parameters
            )
        own = read_presets(path)
        for name, parameters in own.items():
            _entry(menu, name, partial(self._use_own_preset, name, parameters), parameters == self._scoring.parameters)
        menu.addSeparator()
        _entry(menu, "Save as a preset…", self.save_preset)
        for name in (name for name, parameters in own.items() if parameters == self._scoring.parameters):
            _entry(menu, f"Delete {name}", partial(change_preset, path, name, None))

    def _use_own_preset(self, name: str, parameters: Parameters) -> None:
        self._scoring.set_parameters(parameters)
        if notice := preset_notice(user_file(_PRESETS), name):
            self._models.notices.tell(notice)

    def save_preset(self) -> None:
        name, path = self._dialogs.text("Save a preset", "Name"), user_file(_PRESETS)
        if name and (
            name not in read_presets(path) or self._dialogs.ask("Save a preset", f"Replace {name}?", "Replace")
        ):
            change_preset(path, name, self._scoring.parameters)
