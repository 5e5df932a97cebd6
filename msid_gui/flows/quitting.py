"""Closing the window without losing work."""

from msid_gui.flows.corrections import CorrectionFlows
from msid_gui.flows.dialogs import Dialogs
from msid_gui.flows.workspaces import WorkspaceFlows
from msid_gui.model.annotations import Annotations
from msid_gui.model.app_models import AppModels

_SAVE = "Save a workspace…"
_SHOW = "Show them"
_KEEP = "Keep for next time"
_DISCARD = "Discard"


def may_quit(models: AppModels, workspaces: WorkspaceFlows, corrections: CorrectionFlows, dialogs: Dialogs) -> bool:
    """Ask about unsaved corrections, and finish saves and changes to banks. If one fails, the window stays."""
    models.playback.stop()
    models.capture.stop()
    if not _finish_writing(models, dialogs):
        return False
    timeline = models.timeline
    discarded: list[Annotations] = []
    for annotations in reversed(timeline.store.unsaved):
        first = _SAVE if annotations is timeline.annotations else _SHOW
        answers = [first, _KEEP, _DISCARD] if annotations.recovery_file else [first, _DISCARD]
        answer = dialogs.ask("Quit", f"Your corrections to {annotations.title} aren’t saved.", *answers)
        if answer == _DISCARD:
            discarded.append(annotations)
        elif answer == _SAVE:
            workspaces.save()
            if not _finish_writing(models, dialogs) or annotations.is_unsaved:
                return False
        elif answer != _KEEP:
            if answer == _SHOW:
                corrections.show(annotations)
            return False
    for annotations in discarded:
        timeline.store.discard(annotations)
    return True


def _finish_writing(models: AppModels, dialogs: Dialogs) -> bool:
    tasks = [task for task in (*models.saves.tasks, *models.banks.unsaved_changes) if not task.is_cancelled]
    if not tasks:
        return True
    text = "\n".join(["msid will close when this is done:", *(task.title for task in tasks)])
    may_go = dialogs.wait(
        "Quit", text, models.jobs.changed, lambda: not set(tasks) & set(models.jobs.tasks), "Quit without it"
    )
    return may_go and not any(task.has_failed for task in tasks)
