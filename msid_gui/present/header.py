"""The lesson's title, its place among the others, and the ways on and out."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from msid_gui.model.layouts import Layouts
from msid_gui.model.lesson_model import LessonModel
from msid_gui.theme import Theme
from msid_gui.views.headline import Headline
from msid_gui.views.parts import Redraw, described, filled_on_show, menu_text, row
from msid_gui.views.pills import Pill, menu_pill


class Header(QWidget):
    def __init__(self, lessons: LessonModel, layouts: Layouts, theme: Theme) -> None:
        super().__init__()
        self._lessons, self._layouts = lessons, layouts
        self.title = described(Headline(scale=1.5), "Lesson")
        self.place = menu_pill("Lessons", filled_on_show(QMenu(self), self._list), "Go to any lesson")
        self.back = Pill("Back", lambda: lessons.go_to(lessons.index - 1), "The previous lesson. Page Up steps back")
        self.next = Pill("Next", lambda: lessons.go_to(lessons.index + 1), "The next lesson. Page Down steps on")
        self._screen = Pill(
            "Full screen", lambda: layouts.set_full_screen(not layouts.is_full_screen), "Full screen on or off (F11)"
        )
        close = Pill("Close", lessons.close, "Go back to your own work (Ctrl+T)")
        self.setLayout(
            row(self.title, self.back, self.place, self.next, self._screen, close, grow=self.title, spacing=0)
        )
        Redraw(self, self._draw, layouts.changed, theme.changed)

    def _list(self, menu: QMenu) -> None:
        for index, lesson in enumerate(self._lessons.lessons):
            menu.addAction(menu_text(f"{index + 1}. {lesson.title}"), partial(self._lessons.go_to, index))

    def _draw(self) -> None:
        lessons = self._lessons
        if lesson := lessons.lesson:
            self.title.text = lesson.title
            self.title.setAccessibleDescription(lesson.title)
            self.title.update()
            self.place.setText(f"{lessons.index + 1} / {len(lessons.lessons)} ▾")
            self.place.reserve(f"{len(lessons.lessons)} / {len(lessons.lessons)} ▾")
            self.back.setEnabled(lessons.index > 0)
            self.next.setEnabled(lessons.index + 1 < len(lessons.lessons))
            self._screen.setChecked(self._layouts.is_full_screen)
