"""The commands for files, sound, banks and the view."""

from collections.abc import Callable
from functools import partial

from msid_core.networks.download import MISSING_NOTE, is_turned_off
from msid_gui.actions import Command, CommandTable, Submenu
from msid_gui.flows.app_flows import AppFlows
from msid_gui.model.app_models import AppModels
from msid_gui.model.layouts import Layout
from msid_gui.pages import Pages
from msid_gui.panels import Panels
from msid_gui.tabs import TABS
from msid_gui.views.help import show_guide, show_version


def main_commands(
    models: AppModels,
    flows: AppFlows,
    pages: Pages,
    panels: Panels,
    quit_app: Callable[[], object],
    show_shortcuts: Callable[[], object],
) -> CommandTable:
    source, timeline, focus = models.source, models.timeline, models.focus
    capture, playback, banks = models.capture, models.playback, models.banks
    files, workspaces, voices, menus, layouts = flows.files, flows.workspaces, flows.voices, flows.menus, models.layouts

    def has_recording() -> bool:
        return source.recording is not None and not source.stream

    def can_export() -> object:
        if pages.inspect.scores_export:
            results = {"tuning": models.tuner.current, "compare": models.comparer.result}
            return results.get(focus.tab, models.corpus.reported.outcomes)
        return timeline.findings

    def export_view() -> None:
        inspect = pages.inspect
        if inspect.scores_export:
            inspect.scores_export.click()
        else:
            views = [inspect.tab, *["frame"] * inspect.shows_inspector] if inspect.isVisible() else ["timeline"]
            flows.corpora.exports.export_view(views, other=files.export)

    def export() -> None:
        (files.export if layouts.current == "conversation" else export_view)()

    def is_in(layout: Layout) -> bool:
        return layouts.current == layout

    def go_live() -> None:
        if layouts.home == "live":
            layouts.show("live")
        else:
            capture.start("live")

    def show_tab(name: str) -> None:
        layouts.show("inspect")
        focus.show_tab(name)

    def toggle_inspect() -> None:
        layouts.toggle_inspect()
        # A folder's tab would show nothing of the turn.
        if layouts.current == "inspect" and TABS[focus.tab].is_about_folder:
            focus.show_tab("mixture")

    def clear() -> None:
        if not (source.selection or focus.speaker or focus.chosen_pair):
            layouts.set_full_screen(False)
        source.select(None)
        focus.clear_choice()
        playback.start_at(0)

    # fmt: off
    return {
        "&File": [
            Command("Open a recording…", files.choose_recording, "Ctrl+O", tool=("open", "Open")),
            Submenu("Open recent", menus.recent_files),
            Command("Open the demo", files.show_demo),
            None,
            Command("Save", files.save, "Ctrl+S", when=lambda: workspaces.can_save),
            Command("Save the recording…", files.save_sound, when=has_recording),
            Submenu("Unsaved takes", menus.unsaved_takes),
            Submenu("Unsaved corrections", menus.unsaved_corrections),
            Command("Export a figure, scores or labels…", export, "Ctrl+E", when=can_export),
            Command("Export this view as a figure…", export_view, "Ctrl+Shift+E", when=can_export),
            None,
            Command("Open a workspace…", workspaces.choose),
            Command("Save the workspace…", workspaces.save_as, "Ctrl+Shift+S", when=lambda: workspaces.can_save),
            None,
            Command("Quit", quit_app, "Ctrl+Q"),
        ],
        "&Sound": [
            Command("Record or stop", partial(capture.toggle, "record"), "R",
                    checked=lambda: capture.mode == "record", tool=("record", "Record")),
            Command("Identify live", partial(capture.toggle, "live"), "Ctrl+L",
                    checked=lambda: capture.mode == "live"),
            Command("Freeze the live sound", capture.freeze, "F",
                    when=lambda: capture.mode == "live", tool=("freeze", "Freeze")),
            Command("Stop the microphone", capture.stop, when=lambda: layouts.home == "live", tool=("stop", "Stop")),
            Submenu("Microphone", menus.microphones),
            None,
            Command("Play or stop", playback.toggle, "Space",
                    when=has_recording, checked=lambda: playback.is_playing, tool=("play", "Play")),
            Command("Loop", playback.toggle_loop, "L", checked=lambda: playback.loop, tool=("loop", "Loop")),
            Submenu("Channel", menus.channels),
            Command("Clear the selection", clear, "Esc"),
        ],
        "&Bank": [
            Command("New bank…", voices.new_bank, "Ctrl+N", chooses_bank=True),
            Command("Open a bank…", voices.open_bank, "Ctrl+B", chooses_bank=True),
            Submenu("Switch to", menus.banks),
            None,
            Command("Add a speaker by microphone…", voices.add_by_microphone, "Ctrl+Shift+M", chooses_bank=True),
            Command("Add a speaker from files…", voices.add_from_files),
            Command("Add a speaker from the selection…", voices.add_from_selection, when=lambda: source.selection),
            Command("Find the voices…", voices.find_voices, "Ctrl+Shift+F",
                    when=lambda: voices.can_find_voices, timeline_tool="Find voices…"),
            Command("Enrol a folder of speakers…", voices.enrol_folder, chooses_bank=True),
            None,
            Command("Finish training the bank", banks.train, when=lambda: banks.can_train),
        ],
        "&View": [
            Command("Inspect layout", partial(layouts.show, "inspect"), layout="Inspect",
                    checked=partial(is_in, "inspect")),
            Command("Conversation layout", partial(layouts.show, "conversation"), layout="Conversation",
                    when=lambda: timeline.is_conversation, checked=partial(is_in, "conversation")),
            Command("Live layout", go_live, checked=partial(is_in, "live"), layout="Live"),
            Command("Presentation mode", lambda: layouts.set_full_screen(not layouts.is_full_screen), "F11",
                    checked=lambda: layouts.is_full_screen, layout="Present"),
            Command("Inspect, or go back", toggle_inspect, "I", timeline_tool="Inspect",
                    when=lambda: (layouts.current, layouts.home) != ("inspect", "inspect")),
            None,
            *(Command(tab.title, partial(show_tab, name), f"Ctrl+{number}")
              for number, (name, tab) in enumerate(TABS.items(), start=1)),
            Command("Frame inspector", lambda: pages.inspect.show_inspector(not pages.inspect.shows_inspector),
                    "Shift+I", checked=lambda: pages.inspect.shows_inspector),
            None,
            *(Command(f"{name} panel", partial(panels.toggle, name), f"Alt+{number}", fold=name,
                      when=partial(panels.offers, name), checked=partial(panels.shows, name))
              for number, name in enumerate(panels.docks, start=1)),
            *(Command(part.capitalize(), partial(layouts.toggle, part), key, fold=part.capitalize(),
                      when=lambda: not is_in("present"), checked=partial(layouts.is_open, part))
              for part, key in (("rankings", "W"), ("sliders", "P"))),
            None,
            Command("Zoom in", partial(focus.zoom, 2), "Ctrl+="),
            Command("Zoom out", partial(focus.zoom, 0.5), "Ctrl+-"),
            Command("Fit the recording", focus.fit, "Ctrl+F"),
            None,
            Submenu("Theme", menus.themes),
        ],
        "&Help": [
            Command("User guide", partial(show_guide, pages)),
            Command("Shortcuts", show_shortcuts, "F1"),
            Command("Download the segmentation model", flows.remedies.download,
                    when=lambda: timeline.value.note == MISSING_NOTE and not is_turned_off()),
            Command("About msid", partial(show_version, pages)),
        ],
    }
    # fmt: on
