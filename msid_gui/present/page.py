"""A lesson's words on the left, and its one picture and slider on the right."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from msid_gui.flows.app_flows import AppFlows
from msid_gui.model.app_models import AppModels
from msid_gui.model.lessons import Lesson
from msid_gui.model.tasks import JobSlot
from msid_gui.present.cap import CapView
from msid_gui.present.controls import LessonControls
from msid_gui.present.header import Header
from msid_gui.present.lesson_text import LessonText, load_typesetter
from msid_gui.present.results import ResultsView
from msid_gui.tabs import TABS, frame_inspector
from msid_gui.theme import Theme
from msid_gui.views.answer import AnswerView
from msid_gui.views.mixture import MixtureView
from msid_gui.views.parts import Redraw, column, holder, label, line_height, row
from msid_gui.views.picture_bar import FrameKey
from msid_gui.views.rankings import Rankings

_TEXT_SHARE = 0.29
"""Of the page's width."""
_RANKING_ROWS = 4
_RANKINGS = ("candidates", "pairs")


class PresentPage(QWidget):
    """A picture is built when a lesson first shows it."""

    def __init__(self, models: AppModels, theme: Theme, flows: AppFlows) -> None:
        super().__init__()
        self._models, self._theme, self._flows = models, theme, flows
        self._lessons = lessons = models.lessons
        self.views: dict[str, QWidget] = {}
        self.header = Header(lessons, models.layouts, theme)
        self.text = LessonText(theme)
        self.claims = label(bold=True, wrap=True)
        self.rankings = self._rankings()
        self.rankings.candidates.most_rows = self.rankings.pairs.most_rows = _RANKING_ROWS
        self._left = holder(column(self.text, self.claims, self.rankings, grow=self.text))

        self.answer = AnswerView(
            models.source,
            models.scoring,
            models.timeline,
            models.explanations,
            models.capture,
            models.mixer,
            theme,
            is_brief=True,
        )
        self._key = FrameKey(models.scoring, models.focus)
        self._key_row = holder(row(self._key, margin=4))
        self._pictures = column(spacing=0)
        pictures = holder(self._pictures)
        self.picture = holder(column(pictures, self._key_row, grow=pictures, spacing=0))
        self.picture.setBackgroundRole(QPalette.ColorRole.Base)
        self.picture.setAutoFillBackground(True)
        self.picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.controls = LessonControls(lessons, models.sliders, models.mixer, models.playback, theme)
        self._right = holder(column(self.answer, self.picture, self.controls, grow=self.picture, spacing=4))

        body = holder(row(self._left, self._right, grow=self._right, spacing=10))
        body.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self.header, body, grow=body, spacing=4))
        self.setContentsMargins(4, 0, 0, 0)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        # Urgent, because the first equation on show waits for it.
        loading = JobSlot(models.jobs, is_urgent=True)
        loading.start("Preparing the equations", lambda task: load_typesetter(), lambda _: None)
        Redraw(self, self._draw, lessons.lesson_changed, theme.changed)
        Redraw(self, self._draw_claims, lessons.ticks.changed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        self._left.setFixedWidth(self.width() if self._right.isHidden() else round(_TEXT_SHARE * self.width()))

    def _rankings(self) -> Rankings:
        models = self._models
        return Rankings(models.source, models.scoring, models.focus, self._theme, offers_any_pair=False)

    def _make(self, name: str) -> QWidget:
        models, theme = self._models, self._theme
        match name:
            case "cap":
                return CapView(models.scoring, models.lessons, theme)
            case "results":
                return ResultsView(theme)
            case "inspector":
                return frame_inspector(models, theme)
            case "candidates" | "pairs":
                rankings = self._rankings()
                rankings.show_lists([name])
                return rankings
        return TABS[name].make(models, theme, self._flows)

    def _draw(self) -> None:
        if not (lesson := self._lessons.lesson):
            return
        self._draw_pictures(lesson)
        self.answer.setVisible("answer" in lesson.panels)
        self.answer.others.allow("other answers" in lesson.panels)
        lists = [name for name in _RANKINGS if name in lesson.panels and name != lesson.view]
        self.rankings.show_lists(lists)
        self.rankings.setVisible(bool(lists))
        self.rankings.setFixedHeight(round(len(lists) * (_RANKING_ROWS + 2.4) * line_height()))
        self._right.setVisible(bool(lesson.view or lesson.has_sound))
        self._share_width()
        steps = [f"**Try:** {lesson.action}", f"**Watch:** {lesson.watch}"] if lesson.action else []
        self.text.show_markdown("\n\n".join([lesson.text, *steps]), self._lessons.folder)

    def _draw_pictures(self, lesson: Lesson) -> None:
        # The inspector follows the pointer, so it comes with the plots to point at.
        names = ["mixture", "inspector"] if lesson.view == "inspector" else [lesson.view] * bool(lesson.view)
        for name in names:
            if name not in self.views:
                self.views[name] = self._make(name)
                self._pictures.addWidget(self.views[name], 1)
        for name, view in self.views.items():
            view.setVisible(name in names)
        if isinstance(mixture := self.views.get("mixture"), MixtureView):
            mixture.show_parts(lesson.panels)
            mixture.shows_pointer = "inspector" in names
        self._key_row.setVisible("mixture" in names and bool({"credible frames", "posteriors"} & set(lesson.panels)))

    def _draw_claims(self) -> None:
        claims = self._lessons.lesson.after if self._lessons.lesson else ()
        ticks = self._lessons.ticks.get() or [False] * len(claims)
        lines = (f"{'✓' if seen else '○'} {claim.capitalize()}" for seen, claim in zip(ticks, claims, strict=True))
        self.claims.setText("\n".join(lines))
        self.claims.setVisible(bool(claims))
