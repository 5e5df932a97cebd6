"""Who talks in the whole conversation. It doesn't change with the selection."""

from PySide6.QtWidgets import QWidget

from msid_core.explain.words import clock
from msid_core.methods.table import untrained_note
from msid_gui.conversation.captions import who_talks
from msid_gui.conversation.scene import TimelineScene
from msid_gui.model.tasks import debounce
from msid_gui.model.wording import counted
from msid_gui.views.headline import Headline
from msid_gui.views.parts import Line, Redraw, column, described, tooltip

_DELAY_MS = 60
_COUNTED_AT_ONCE = 200
"""With more turns than this, an edit is repainted before they are counted again."""


class Heading(QWidget):
    def __init__(self, scene: TimelineScene) -> None:
        super().__init__()
        self._scene = scene
        self.headline = described(Headline(), "Who talks")
        self.details = Line(muted=True)
        self.setLayout(column(self.headline, self.details, spacing=0))
        self._later = debounce(self, _DELAY_MS, self._draw)
        Redraw(self, self._follow, scene.timeline.changed, scene.source.loaded)

    def _follow(self) -> None:
        if len(self._scene.timeline.value) > _COUNTED_AT_ONCE:
            self._later.start()
        else:
            self._draw()

    def _draw(self) -> None:
        scene, value = self._scene, self._scene.timeline.value
        if scene.source.stream:
            return
        self.headline.text, details = self._words()
        names = (name for name in value.talk_seconds if name in self.headline.text)
        self.headline.dots = {name: scene.scoring.palette[name] for name in names}
        is_unfinished = bool(value) and not scene.timeline.is_current
        self.headline.marks = [("Not finished", scene.theme.colours.muted)] * is_unfinished
        self.headline.setAccessibleDescription(self.headline.text)
        self.headline.update()
        self.details.setText("  ·  ".join(details))
        self.details.setToolTip(tooltip("\n".join(details)))

    def _words(self) -> tuple[str, list[str]]:
        scene, value, title = self._scene, self._scene.timeline.value, self._scene.source.title
        if not value and scene.scoring.bank and not scene.scoring.names:
            return "Nobody is enrolled yet", ["Find the voices of this recording, and name them", title]
        if not value and not (scene.timeline.is_current and scene.scoring.inputs):
            return "Finding who spoke when…", [title]
        lanes = scene.editor.lanes
        facts = [f"{counted(sum(len(lane.speech) for lane in lanes), 'turn')} in {clock(value.seconds)}"]
        if overlaps := len(scene.editor.overlap):
            facts.append(counted(overlaps, "overlap"))
        if doubtful := sum(int(lane.doubtful.sum()) for lane in lanes):
            facts.append(f"{doubtful} doubtful")
        if value.parameters and value.method != value.parameters.method:
            facts.append(untrained_note(value.parameters.method).rstrip("."))
        return who_talks(value), [*facts, title]
