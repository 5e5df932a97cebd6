"""Opening reference labels, and asking which tiers of a TextGrid say who speaks."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from textwrap import shorten

from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout, QScrollArea, QWidget

from msid_core.conversations.labelled import labels_for
from msid_core.conversations.labels import READABLE_SUFFIXES, tiers_in
from msid_core.conversations.textgrid import UnclearTiers
from msid_core.errors import FileError
from msid_core.timelines.timeline import Timeline
from msid_gui.model.app_models import AppModels
from msid_gui.model.notices import Notice
from msid_gui.model.tasks import Task
from msid_gui.views.parts import STRETCH, Line, button, choice, column, holder, label, row

type _Examples = dict[str, list[str]]
"""The first few texts of each tier."""

LABEL_FILES = "Labels (" + " ".join(f"*{suffix}" for suffix in (*READABLE_SUFFIXES, ".TextGrid")) + ")"

_USES = {"Leave out": None, "One talker": "speech", "The talkers’ names": "names"}


def open_reference(window: QWidget, models: AppModels, path: Path, tiers: Sequence[str] = ()) -> None:
    source, bank = models.source, models.scoring.bank
    recording = source.recording
    if not (recording and models.timeline.is_conversation) or source.is_partly_loaded:
        raise FileError(f"Open the conversation first, and then its labels, {path.name}.")

    def read(task: Task) -> None:
        try:
            labels = labels_for(recording, path, bank.names if bank else (), tier=tiers)
        except UnclearTiers as question:
            task.deliver(partial(ask, question.cause.replace(str(path), path.name, 1)), question.tiers)
        else:
            task.deliver(partial(show, labels), tiers_in(path))

    def show(labels: Timeline, examples: _Examples) -> None:
        if recording is not source.recording:
            return
        models.timeline.set_reference(labels)
        if examples and not tiers:
            text = f"Talkers in {path.name}: {shorten(', '.join(labels.talk_seconds) or 'none by name', 80)}"
            models.notices.post("news", Notice(text, offers={"Choose the tiers…": partial(ask, text, examples)}))

    def ask(cause: str, examples: _Examples) -> None:
        if recording is source.recording:
            dialog = TierDialog(window, cause, examples)
            dialog.accepted.connect(lambda: open_reference(window, models, path, dialog.chosen))
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    models.jobs.start(f"Reading {path.name}", read)


class TierDialog(QDialog):
    def __init__(self, parent: QWidget, cause: str, examples: _Examples) -> None:
        super().__init__(parent)
        self.setWindowTitle("Choose the tiers")
        advice = label(
            f"{cause}.\nSay which tier holds the talkers’ names, or which tiers are one talker each.", wrap=True
        )
        self.confirm = button("Open", self.accept)
        self.confirm.setEnabled(False)
        grid = QGridLayout()
        for place, heading in enumerate(("Tier", "Its first texts", "Read it as")):
            grid.addWidget(label(heading, bold=True), 0, place)
        grid.setColumnStretch(1, 1)
        grid.setHorizontalSpacing(16)
        self.uses: dict[str, QComboBox] = {}
        for line, (name, texts) in enumerate(examples.items(), start=1):
            use = self.uses[name] = choice(f"Use of the tier {name}", list(_USES))
            use.currentIndexChanged.connect(lambda: self.confirm.setEnabled(bool(self.chosen)))
            first_texts = Line(muted=True)
            first_texts.setText("  ·  ".join(texts))
            for place, widget in enumerate((label(name), first_texts, use)):
                grid.addWidget(widget, line, place)
        grid.setRowStretch(grid.rowCount(), 1)
        listing = QScrollArea(widgetResizable=True)
        listing.setWidget(holder(column(grid, margin=6)))
        buttons = row(STRETCH, button("Cancel", self.reject), self.confirm)
        self.setLayout(column(advice, listing, buttons, margin=12, grow=listing))
        self.resize(600, 300)

    @property
    def chosen(self) -> list[str]:
        """As `read_labels` takes them."""
        return [f"{name}={content}" for name, use in self.uses.items() if (content := _USES[use.currentText()])]
