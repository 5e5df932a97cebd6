"""One undo history, for corrections to the timeline and for changes to banks."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal


@dataclass(frozen=True, eq=False)
class Step:
    title: str
    revert: Callable[[Callable[[Step], None]], object]
    """Takes the step back and then, perhaps later, reports the step that would repeat it."""
    owner: object = None


class History(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.done: list[Step] = []
        self.undone: list[Step] = []

    def record(self, step: Step) -> None:
        self.done.append(step)
        self.undone.clear()
        self.changed.emit()

    def undo(self) -> None:
        self._move(self.done, self.undone)

    def redo(self) -> None:
        self._move(self.undone, self.done)

    def forget(self, owner: object) -> None:
        for steps in (self.done, self.undone):
            if any(step.owner is owner for step in steps):
                steps[:] = [step for step in steps if step.owner is not owner]
                self.changed.emit()

    def _move(self, source: list[Step], target: list[Step]) -> None:
        """A step that fails or is cancelled stays where it is, to be tried again."""
        step = source[-1]

        def reverted(inverse: Step) -> None:
            if step in source:
                source.remove(step)
                target.append(replace(inverse, title=step.title))
            self.changed.emit()

        step.revert(reverted)
