"""One table of commands, which yields the menus, the toolbar, the shortcuts and their help page."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from msid_gui.flows.menus import filled_on_show
from msid_gui.pages import TABS

if TYPE_CHECKING:
    from msid_gui.window import Window

GESTURES = (
    ("Drag", "Select a stretch, and analyse just that"),
    ("Click", "Choose where playback starts"),
    ("Ctrl+wheel", "Zoom"),
    ("Shift+wheel, Ctrl+← →", "Pan"),
    ("← →", "Step through frames, in the plots"),
    ("Shift+← →", "Select, in the plots"),
    ("↑ ↓", "Step through mixtures, candidates or pairs"),
    ("Tab", "Move between controls"),
)


@dataclass(frozen=True)
class Command:
    text: str
    run: Callable[[], object]
    key: str = ""
    _: KW_ONLY
    when: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None
    tool: tuple[str, str] | None = None
    """Its icon and label in the toolbar."""


@dataclass(frozen=True)
class Submenu:
    text: str
    fill: Callable[[QMenu], object]


def command_table(window: "Window") -> dict[str, list[Command | Submenu | None]]:
    desk, files, voices, corpora, menus = window.desk, window.files, window.voices, window.corpora, window.menus
    session, focus, capture, playback, banks = desk.session, desk.focus, desk.capture, desk.playback, desk.banks

    def has_recording() -> bool:
        return session.recording is not None and not session.recent

    def clear() -> None:
        if not (session.selection or focus.speaker or focus.chosen_pair):
            window.present(False)
        session.select(None)
        focus.clear_choice()
        playback.start_at(0)

    def switch_method() -> None:
        session.change(method="paper" if session.parameters.method == "refined" else "refined")

    # fmt: off
    return {
        "&File": [
            Command("Open a recording…", files.choose_recording, "Ctrl+O", tool=("open", "Open")),
            Submenu("Open recent", menus.recent_files),
            Command("Open the demo", window.show_demo),
            None,
            Command("Save the recording…", files.save_sound, "Ctrl+S", when=has_recording),
            Submenu("Unsaved takes", menus.unsaved_takes),
            Command("Export a figure, scores or labels…", files.export, "Ctrl+E", when=lambda: session.findings),
            None,
            Command("Open a workspace…", files.choose_workspace),
            Command("Save the workspace…", files.save_workspace, "Ctrl+Shift+S", when=has_recording),
            None,
            Command("Quit", window.close, "Ctrl+Q"),
        ],
        "&Sound": [
            Command("Record or stop", partial(capture.toggle, "record"), "R",
                    checked=lambda: capture.mode == "record", tool=("record", "Record")),
            Command("Identify live", partial(capture.toggle, "live"), "Ctrl+L",
                    checked=lambda: capture.mode == "live", tool=("live", "Live")),
            Command("Freeze the live sound", capture.freeze, "F",
                    when=lambda: capture.mode == "live", tool=("freeze", "Freeze")),
            Submenu("Microphone", menus.microphones),
            None,
            Command("Play or stop", playback.toggle, "Space",
                    when=has_recording, checked=lambda: playback.is_playing, tool=("play", "Play")),
            Command("Loop", playback.toggle_loop, "L", checked=lambda: playback.loop, tool=("loop", "Loop")),
            Submenu("Channel", menus.channels),
            Command("Clear the selection", clear, "Esc"),
        ],
        "&Bank": [
            Command("New bank…", voices.new_bank, "Ctrl+N"),
            Command("Open a bank…", voices.open_bank, "Ctrl+B"),
            Submenu("Switch to", menus.banks),
            None,
            Command("Add a speaker by microphone…", voices.add_by_microphone, "Ctrl+M"),
            Command("Add a speaker from files…", voices.add_from_files),
            Command("Add a speaker from the selection…", voices.add_from_selection, when=lambda: session.selection),
            Command("Enrol a folder of speakers…", voices.enrol_folder),
            None,
            Command("Undo removing a speaker", banks.undo_removal, "Ctrl+Z", when=lambda: banks.removed),
            Command("Train the refined method", banks.train, when=lambda: banks.can_train),
        ],
        "&Method": [
            Command("Switch between refined and paper", switch_method, "M"),
            Submenu("Presets", menus.presets),
            Command("Reset λ, γ and the gains", window.pages.controls.reset_values, "Ctrl+0"),
            Command("Run the full composition", session.compose_fully, when=lambda: has_recording() and session.result),
        ],
        "&Corpus": [
            Command("Open a folder of mixtures…", corpora.choose_folder, "Ctrl+Shift+O"),
            Command("Open a manifest…", corpora.choose_manifest),
            Command("Read talkers’ sexes from a table…", corpora.choose_talkers, when=lambda: desk.corpus.source),
            Command("Evaluate the folder", desk.corpus.evaluate, "F5", when=lambda: desk.corpus.mixtures),
            None,
            Command("Make a test set…", corpora.make_test_set),
            Command("Open demo mixtures (synthetic)", corpora.open_demo_set),
            Command("Download real voices…", corpora.download_real_voices),
            Command("Measure the paper’s tables…", corpora.reproduce_paper),
        ],
        "&View": [
            *(Command(title, partial(focus.show_tab, name), f"Ctrl+{number}")
              for number, (name, title) in enumerate(TABS.items(), start=1)),
            Command("Frame inspector", lambda: window.pages.inspect(not window.pages.is_inspecting), "I",
                    checked=lambda: window.pages.is_inspecting),
            None,
            *(Command(f"{name} panel", partial(window.toggle_panel, name), f"Alt+{number}")
              for number, name in enumerate(window.docks, start=1)),
            None,
            Command("Zoom in", partial(focus.zoom, 2), "Ctrl+="),
            Command("Zoom out", partial(focus.zoom, 0.5), "Ctrl+-"),
            Command("Fit the recording", focus.fit, "Ctrl+F"),
            None,
            Submenu("Theme", menus.themes),
            Command("Presentation mode", lambda: window.present(not window.theme.is_large), "F11",
                    checked=lambda: window.theme.is_large),
        ],
        "&Help": [
            Command("Lessons", desk.course.open, "Ctrl+T", tool=("lessons", "Lessons")),
            Command("Open lessons from a folder…", corpora.choose_lessons),
            Command("Shortcuts", window.show_shortcuts, "F1"),
        ],
    }
    # fmt: on


class Actions:
    def __init__(self, window: "Window") -> None:
        self.by_text: dict[str, QAction] = {}
        self.commands: list[Command] = []
        for title, entries in command_table(window).items():
            menu = window.menuBar().addMenu(title)
            menu.aboutToShow.connect(self.refresh)
            for entry in entries:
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
                    self.by_text[entry.text] = action
                    self.commands.append(entry)

    def _run(self, command: Command, _: bool = False) -> None:
        try:
            if command.when():
                command.run()
        finally:
            self.refresh()

    def refresh(self) -> None:
        for command in self.commands:
            action = self.by_text[command.text]
            action.setEnabled(bool(command.when()))
            if command.checked:
                action.setChecked(command.checked())

    @property
    def shortcuts(self) -> list[tuple[str, str]]:
        native = QKeySequence.SequenceFormat.NativeText
        return [
            *((QKeySequence(c.key).toString(native), c.text.rstrip("…")) for c in self.commands if c.key),
            *GESTURES,
        ]
