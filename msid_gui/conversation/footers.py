"""The lines under the lanes: what is chosen, and the score against reference labels."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QToolButton, QWidget

from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_gui.conversation.captions import about_turns, from_to
from msid_gui.conversation.painting import PAD
from msid_gui.conversation.scene import TimelineScene
from msid_gui.model.derived import Explanations
from msid_gui.model.reference import ReferenceModel
from msid_gui.views.parts import Line, Redraw, by_keyboard, described, menu_text, row, swatch, tooltip
from msid_gui.views.plots import short

_NAME_CHARACTERS = 16


class ChoiceBar(QWidget):
    """On an overlap that was stepped to, it offers each of the two talkers alone."""

    def __init__(self, scene: TimelineScene, explanations: Explanations, hear: Callable[[int], object]) -> None:
        super().__init__()
        self._scene = scene
        self._shares = explanations.shares
        self.text = Line()
        self._hear = hear
        self.hear_buttons = [QToolButton(), QToolButton()]
        for side, each in enumerate(self.hear_buttons):
            by_keyboard(described(each, "Hear one talker", "This talker alone, separated from the other"))
            each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            each.clicked.connect(partial(self._hear_side, side))
        layout = row(self.text, *self.hear_buttons, grow=self.text)
        layout.setContentsMargins(PAD, 0, 0, 0)
        self.setLayout(layout)
        changes = scene.editor.changed, scene.editor.previewed, explanations.shares.changed, scene.theme.changed
        Redraw(self, self._draw, *changes)

    def _hear_side(self, side: int, _: bool = False) -> None:
        self._hear(side)

    def _draw(self) -> None:
        editor, selection = self._scene.editor, self._scene.source.selection
        self.setFixedHeight(round(1.9 * self.fontMetrics().height()))
        if turns := [editor.preview] if editor.preview else editor.chosen_turns:
            self.text.setText(about_turns(turns))
        elif selection:
            self.text.setText(f"Selected: {from_to(*selection)}")
        else:
            self.text.setText("Click a turn to hear it, or drag over a stretch." if editor.lanes else "")
        self.text.setEnabled(bool(turns or selection))
        pair = editor.overlap_pair
        shares = self._shares.get() if pair else None
        for side, each in enumerate(self.hear_buttons):
            each.setVisible(pair is not None)
            each.setEnabled(shares is not None and shares.pair == pair and self._is_fresh(shares.result.frames.start))
            if pair:
                talker = editor.overlap_talkers[side]
                each.setText(menu_text(f"Hear {short(talker.label, _NAME_CHARACTERS)}"))
                each.setIcon(swatch(self._scene.scoring.palette[talker.speaker]))

    def _is_fresh(self, first_frame: int) -> bool:
        """The last overlap's shares stay until this one's are ready."""
        selection = self._scene.source.selection
        return selection is not None and abs(first_frame - selection[0] * FRAMES_PER_SECOND) <= 1


class ReferenceBar(QWidget):
    def __init__(self, reference: ReferenceModel) -> None:
        super().__init__()
        self._reference = reference
        self.score = Line()
        explanation = "Pair the labels that aren’t in the bank with the voices found, which gives the diarisation error"
        self.match = by_keyboard(described(QCheckBox("Match labels to voices"), "Match labels to voices", explanation))
        self.match.clicked.connect(lambda: reference.toggle_matching())
        layout = row(self.score, self.match, grow=self.score)
        layout.setContentsMargins(PAD, 0, 0, 0)
        self.setLayout(layout)
        reference.changed.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        self.setHidden(not self._reference.lanes)
        self.score.setText(self._reference.summary)
        self.score.setToolTip(tooltip(self._reference.summary.replace("  ·  ", "\n")))
        self.match.setEnabled(bool(self._reference.strangers))
        self.match.setChecked(self._reference.is_matching)
