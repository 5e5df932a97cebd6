"""Closing the window without losing work."""

from msid_gui.flows.dialogs import Dialogs
from msid_gui.flows.workspaces import WorkspaceFlows
from msid_gui.model.app_models import AppModels

_SAVE, _SHOW, _DISCARD = "Save a workspace…", "Show them", "Discard"


def may_quit(models: AppModels, workspaces: WorkspaceFlows, dialogs: Dialogs) -> bool:
    """Ask about unsaved corrections, and finish saves and changes to banks. If one fails, the window stays."""
    models.playback.stop()
    models.capture.stop()
    if not _finish_writing(models, dialogs):
        return False
    for path in [path for path, annotations in models.timeline.set_aside.items() if annotations.is_unsaved]:
        answer = dialogs.ask("Quit", f"Your corrections to {path.name} aren’t saved.", _SHOW, _DISCARD)
        if answer == _SHOW:
            models.source.open_file(path)
        if answer != _DISCARD:
            return False
    annotations = models.timeline.annotations
    if not annotations.is_unsaved:
        return True
    answer = dialogs.ask("Quit", f"Your corrections to {models.source.title} aren’t saved.", _SAVE, _DISCARD)
    if answer == _SAVE:
        workspaces.save()
        return _finish_writing(models, dialogs) and not annotations.is_unsaved
    return answer == _DISCARD


def _finish_writing(models: AppModels, dialogs: Dialogs) -> bool:
    tasks = [task for task in (*models.saves.tasks, *models.banks.unsaved_changes) if not task.is_cancelled]
    if not tasks:
        return True
    text = "\n".join(["msid will close when this is done:", *(task.title for task in tasks)])
    may_go = dialogs.wait(
        "Quit", text, models.jobs.changed, lambda: not set(tasks) & set(models.jobs.tasks), "Quit without it"
    )
    return may_go and not any(task.has_failed for task in tasks)
