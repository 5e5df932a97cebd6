"""One undo history, for corrections to the timeline and for changes to banks."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from msid_gui.model.notices import Notices


@dataclass(frozen=True, eq=False)
class Step:
    title: str
    revert: Callable[[Callable[[Step], None]], object]
    """Takes the step back and then, perhaps later, reports the step that would repeat it."""
    owner: object = None
    where: str = ""
    """The bank that it changed, if any."""
    loss: str = ""
    """What reverting it deletes, as a sentence, if that is speech."""
    context: int = 0
    """`History.context` when the user asked for it."""


class History(QObject):
    changed = Signal()

    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self._notices = notices
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self.context = 0
        """Goes up whenever the user turns to something else."""

    def record(self, step: Step) -> None:
        self.done.append(step)
        self.undone.clear()
        self.changed.emit()

    def move_on(self) -> None:
        self.context += 1

    def needs_consent(self, step: Step) -> bool:
        """Whether reverting it deletes speech that the user may no longer have in mind."""
        return bool(step.loss) and step.context != self.context

    def undo(self) -> None:
        self.revert(self.done[-1])

    def redo(self) -> None:
        self.revert(self.undone[-1])

    def revert(self, step: Step) -> None:
        """Undo or redo it. A step that is cancelled stays where it is."""
        if step in self.done:
            source, target, verb = self.done, self.undone, "Undone"
        elif step in self.undone:
            source, target, verb = self.undone, self.done, "Redone"
        else:
            return

        def reverted(inverse: Step) -> None:
            if step in source:
                source.remove(step)
                target.append(replace(inverse, title=step.title))
            self._notices.tell(f"{verb}: {step.title}" + (f", in {step.where}." if step.where else "."))
            self.changed.emit()

        step.revert(reverted)

    def pass_over(self, step: Step) -> None:
        """A step that failed goes behind all the others. It isn't dropped, as it may hold the only copy of a voice."""
        for steps in (self.done, self.undone):
            if step in steps:
                steps.remove(step)
                steps.insert(0, step)
        self.changed.emit()

    def forget(self, owner: object) -> None:
        for steps in (self.done, self.undone):
            if any(step.owner is owner for step in steps):
                steps[:] = [step for step in steps if step.owner is not owner]
                self.changed.emit()
