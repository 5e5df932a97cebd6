"""The status bar: the band being scored, and each long job with its time left."""

import time

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from msid_core.explain.words import clock
from msid_gui.model.layouts import Layouts
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.tasks import Jobs, Task
from msid_gui.views.parts import Facts, Line, Redraw, described, row, tooltip
from msid_gui.views.pills import Pill

_POLL_MS = 200
_SHOWN_AFTER_SECONDS = 0.3
_SLOTS = 3
_PADDING = 10


class _JobSlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.task: Task | None = None
        self.text, self._bar = Line(), described(QProgressBar(maximum=1000, textVisible=False), "Progress")
        self._bar.setFixedSize(50, 10)
        self.cancel = Pill("Cancel", lambda: self.task.cancel() if self.task else None, "Stop this job")
        self.setLayout(row(self.cancel, self._bar, self.text, grow=self.text))

    def follow(self, task: Task | None) -> None:
        self.task = task
        self.setVisible(task is not None)
        if task:
            left = "" if task.seconds_left is None else f"{clock(task.seconds_left)} left: "
            self.text.setText(left + task.title)
            self.text.setToolTip(tooltip(f"{self.text.text()}\n{task.step}"))
            self._bar.setValue(round(1000 * task.fraction))


class StatusBar(QStatusBar):
    def __init__(self, scoring: ScoringModel, jobs: Jobs, layouts: Layouts) -> None:
        super().__init__(sizeGripEnabled=False)
        self._scoring, self._jobs, self._layouts = scoring, jobs, layouts
        self.facts = Facts()
        self.facts.setContentsMargins(8, 0, 0, 0)
        self.addWidget(self.facts, 3)
        self.slots = [_JobSlot() for _ in range(_SLOTS)]
        for slot in self.slots:
            self.addPermanentWidget(slot, 4)
            slot.hide()
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._draw_jobs)
        jobs.changed.connect(self._draw_jobs)
        Redraw(self, self._draw_facts, scoring.stage_one_changed, layouts.changed)

    def sizeHint(self) -> QSize:
        """Tall enough for a job, so that nothing moves when one shows."""
        return QSize(0, self.fontMetrics().height() + _PADDING)

    minimumSizeHint = sizeHint

    def _draw_facts(self) -> None:
        first, facts = self._scoring.stage_one, []
        if first and self._layouts.current == "inspect":
            credible = int((first.ranking.credible_for >= 0).sum())
            facts = [
                f"{len(first.evidence)} of {len(first.frames.active)} frames active, {credible} credible",
                f"scored from {first.frames.band} ({len(first.frames.band)} channels)",
            ]
        self.facts.show_facts(["F11 leaves full screen"] * self._layouts.is_full_screen + facts)

    def _draw_jobs(self) -> None:
        tasks = [task for task in self._jobs.tasks if not task.is_cancelled]
        shown = [task for task in tasks if time.monotonic() - task.started > _SHOWN_AFTER_SECONDS]
        for index, slot in enumerate(self.slots):
            slot.follow(shown[index] if index < len(shown) else None)
        if not tasks:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()
