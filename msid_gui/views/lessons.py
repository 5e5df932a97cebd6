"""The lesson in progress, with a tick beside each thing that it promised."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFrame, QScrollArea, QWidget

from msid_gui.model.lesson_model import LessonModel
from msid_gui.model.mixer import MixerModel
from msid_gui.model.scoring import ScoringModel
from msid_gui.theme import Theme
from msid_gui.views.mixer import mixer_slider
from msid_gui.views.parts import STRETCH, Redraw, button, choice, column, holder, label, row


class LessonsPanel(QWidget):
    def __init__(self, scoring: ScoringModel, mixer: MixerModel, lessons: LessonModel, theme: Theme) -> None:
        super().__init__()
        self._lessons = lessons
        self.titles = choice("Lesson", [])
        self.titles.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.titles.activated.connect(lessons.go_to)
        self.text, self.action, self.watch, self.claims = (label(wrap=True, bold=index == 3) for index in range(4))
        self._sliders = {field: mixer_slider(mixer, theme, field) for field in ("tmr_db", "delay")}
        self.do_it = button("Show me", lessons.make_change, "Make the change that the lesson asks for")
        self.back = button("Back", lambda: lessons.go_to(lessons.index - 1), "The previous lesson")
        self.next = button("Next", self._go_on, "The next lesson, or after the last one, your own work again")
        for each in (self.back, self.do_it, self.next):
            each.setMinimumWidth(50)
        body = column(self.text, label("Try", bold=True), self.action, label("Watch", bold=True), self.watch, STRETCH)
        page = QScrollArea(widgetResizable=True)
        page.setAccessibleName("Lesson text")
        page.setFrameShape(QFrame.Shape.NoFrame)
        page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        page.setWidget(holder(body))
        self.setLayout(
            column(
                self.titles,
                page,
                *self._sliders.values(),
                self.claims,
                row(self.back, self.do_it, self.next),
                margin=6,
                grow=page,
            )
        )
        Redraw(self, self._draw_lesson, lessons.lesson_changed)
        Redraw(self, self._draw_claims, lessons.lesson_changed, scoring.result_changed)

    @property
    def _is_last(self) -> bool:
        return self._lessons.index + 1 >= len(self._lessons.lessons)

    def _go_on(self) -> None:
        if self._is_last:
            self._lessons.close()
        else:
            self._lessons.go_to(self._lessons.index + 1)

    def _draw_lesson(self) -> None:
        lessons, lesson = self._lessons, self._lessons.lesson
        self.titles.clear()
        self.titles.addItems([f"{number}. {each.title}" for number, each in enumerate(lessons.lessons, start=1)])
        self.titles.setCurrentIndex(lessons.index)
        self.back.setEnabled(lessons.index > 0)
        self.next.setText("Finish" if self._is_last else "Next")
        self.do_it.setEnabled(lesson is not None)
        self.text.setText(lesson.text if lesson else "Choose Help ▸ Lessons to begin.")
        if lesson:
            self.action.setText(lesson.action)
            self.watch.setText(lesson.watch)
            for field, slider in self._sliders.items():
                slider.setVisible(getattr(lesson.start.recipe, field) != getattr(lesson.end.recipe, field))

    def _draw_claims(self) -> None:
        claims = self._lessons.lesson.after if self._lessons.lesson else ()
        ticks = ("✓" if seen else "○" for seen in self._lessons.observed(claims))
        self.claims.setText(
            "\n".join(f"{tick} {claim.capitalize()}" for tick, claim in zip(ticks, claims, strict=True))
        )
