"""The commands for undoing, and for checking and correcting a timeline."""

from functools import partial

from PySide6.QtWidgets import QMenu

from msid_gui.actions import Command, CommandTable, Submenu
from msid_gui.conversation.page import TALK_TIME
from msid_gui.flows.app_flows import AppFlows
from msid_gui.model.app_models import AppModels
from msid_gui.model.history import Step
from msid_gui.model.lanes import NUMBERED_LANES
from msid_gui.pages import Pages


def timeline_commands(models: AppModels, app_flows: AppFlows, pages: Pages) -> CommandTable:
    flows, corrections = app_flows.conversations, app_flows.corrections
    files, undoing = app_flows.files, app_flows.undoing
    source, scoring, timeline = models.source, models.scoring, models.timeline
    editor, history, banks = models.editor, models.history, models.banks

    def is_shown() -> bool:
        return timeline.is_conversation and models.layouts.current == "conversation" and not source.is_partly_loaded

    def has_turn() -> bool:
        return is_shown() and editor.chosen is not None

    def has_stretch() -> bool:
        return is_shown() and source.selection is not None

    def has_lane() -> bool:
        return is_shown() and editor.current_lane is not None

    def has_voice_to_name() -> bool:
        return (is_shown() or models.layouts.current == "live") and editor.lane_to_name is not None

    def has_reference() -> bool:
        return bool(models.reference.lanes)

    def last_title(steps: list[Step]) -> str:
        return f": {steps[-1].title}" if steps else ""

    def fill_speakers(menu: QMenu) -> None:
        if has_stretch():
            flows.fill_speakers(menu)
        else:
            menu.addAction("First click a turn, or drag over a stretch").setEnabled(False)

    def give_to_lane(index: int) -> Command:
        return Command(
            f"Give to lane {index + 1}",
            lambda: editor.give_to(editor.lanes[index].talker),
            str(index + 1),
            when=lambda: has_stretch() and index < len(editor.lanes),
            in_menu=False,
        )

    # fmt: off
    return {
        "&Edit": [
            # A change to a bank that is still under way would be the step to undo, so Undo waits for it.
            Command("Undo", undoing.undo, "Ctrl+Z",
                    when=lambda: history.done and not banks.unsaved_changes, detail=partial(last_title, history.done)),
            Command("Redo", undoing.redo, "Ctrl+Shift+Z",
                    when=lambda: history.undone and not banks.unsaved_changes,
                    detail=partial(last_title, history.undone)),
            None,
            Submenu("Give the turn to", fill_speakers, timeline_tool="Give to"),
            *map(give_to_lane, range(NUMBERED_LANES)),
            Command("Confirm the turn", editor.confirm, "C", when=has_turn, timeline_tool="Confirm"),
            Command("Split the turn at the cursor", editor.split, "S", when=has_turn, timeline_tool="Split"),
            Command("Merge the turns", editor.merge, "J", when=has_turn, timeline_tool="Merge"),
            Command("Delete the turn", editor.delete, "Del", when=has_turn, timeline_tool="Delete"),
            Command("Add the selection as a turn", editor.add, "A",
                    when=lambda: has_stretch() and editor.marked_lane, timeline_tool="Add"),
            Command("Choose all of the lane’s turns", editor.choose_lane, "Ctrl+A", when=has_lane),
        ],
        "&Timeline": [
            Command("Next turn", partial(editor.step_turn, 1), "N", when=is_shown, timeline_tool="Next turn"),
            Command("Previous turn", partial(editor.step_turn, -1), "Shift+N", when=is_shown),
            Command("Next overlap", partial(editor.step_overlap, 1), "O", when=is_shown, timeline_tool="Next overlap"),
            Command("Previous overlap", partial(editor.step_overlap, -1), "Shift+O", when=is_shown),
            Command("Next doubtful turn", partial(editor.step_doubtful, 1), "D",
                    when=is_shown, timeline_tool="Next doubtful"),
            Command("Previous doubtful turn", partial(editor.step_doubtful, -1), "Shift+D", when=is_shown),
            Command("Hear the lane alone", editor.hear_lane, "H", when=lambda: has_lane() or models.playback.solo),
            Command("Talk time", partial(models.layouts.toggle, TALK_TIME), "T", when=is_shown,
                    checked=partial(models.layouts.is_open, TALK_TIME), timeline_tool="Talk time"),
            None,
            Command("Name the unknown voice…", app_flows.naming.name_voice, "F2", when=has_voice_to_name),
            Command("Learn from my corrections", corrections.learn,
                    when=lambda: is_shown() and timeline.value.corrections, timeline_tool="Learn"),
            Command("Finish the timeline", timeline.update, when=lambda: timeline.is_stopped),
            None,
            Command("Strangers may be present", lambda: scoring.change(strangers=not scoring.parameters.strangers),
                    checked=lambda: scoring.parameters.strangers),
            Command("Turns may overlap", lambda: scoring.change(overlap=not scoring.parameters.overlap),
                    checked=lambda: scoring.parameters.overlap),
            None,
            Command("Open reference labels…", flows.choose_reference, when=is_shown),
            Command("Enrol from the reference labels", flows.enrol_from_reference, when=has_reference),
            Command("Match the labels to the voices found", models.reference.toggle_matching,
                    when=has_reference, checked=lambda: models.reference.is_matching),
            Command("Close the reference labels", partial(timeline.set_reference, None), when=has_reference),
            None,
            Command("Export who spoke when…", files.export,
                    when=lambda: is_shown() and timeline.findings, timeline_tool="Export…"),
            Command("Save a track for each person…", flows.save_tracks, when=lambda: is_shown() and timeline.findings),
        ],
    }
    # fmt: on
