"""The middle of the window: the answer, the page of the current layout, and the rankings beside it."""

from functools import cached_property

from PySide6.QtWidgets import QApplication, QMenu, QSplitter, QWidget

from msid_gui.actions import Actions
from msid_gui.conversation.live_page import LivePage
from msid_gui.conversation.page import ConversationPage
from msid_gui.conversation_pages import conversation_page, live_page
from msid_gui.flows.app_flows import AppFlows
from msid_gui.inspect_page import InspectPage
from msid_gui.model.app_models import AppModels
from msid_gui.present.page import PresentPage
from msid_gui.tabs import TABS
from msid_gui.theme import Theme
from msid_gui.views.answer import AnswerView
from msid_gui.views.controls import Controls
from msid_gui.views.notice_bar import NoticeBar
from msid_gui.views.parts import column, filled_on_show, holder
from msid_gui.views.rankings import Rankings


class Pages(QWidget):
    """A page is built when it is first shown, which keeps the launch quick."""

    def __init__(self, models: AppModels, theme: Theme, flows: AppFlows, actions: Actions) -> None:
        super().__init__()
        self._models, self._theme, self._flows, self._actions = models, theme, flows, actions
        source, scoring, explanations = models.source, models.scoring, models.explanations
        self.answer = AnswerView(source, scoring, models.timeline, explanations, models.capture, models.mixer, theme)
        self.rankings = Rankings(source, scoring, models.focus, theme)
        presets = filled_on_show(QMenu(self), flows.menus.presets)
        self.controls = Controls(models.sliders, models.layouts, theme, presets)
        self._slot = column()
        self._shown: QWidget | None = None
        self.inspect = self._added(InspectPage(models, theme, flows))
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=6)
        self.splitter.addWidget(holder(self._slot))
        self.splitter.addWidget(self.rankings)
        self.splitter.setSizes([700, 300])
        self.setLayout(column(self.answer, self.splitter, margin=6, grow=self.splitter, spacing=2))
        self.notices = NoticeBar(self, models.notices, theme)
        for signal in (models.layouts.changed, models.focus.tab_changed):
            signal.connect(self._draw)
        self._draw()

    @cached_property
    def conversation(self) -> ConversationPage:
        return self._added(conversation_page(self._models, self._theme, self._flows, self._actions))

    @cached_property
    def live(self) -> LivePage:
        return self._added(live_page(self._models, self._theme, self._flows, self._actions))

    @cached_property
    def present(self) -> PresentPage:
        return self._added(PresentPage(self._models, self._theme, self._flows))

    def page(self, name: str) -> QWidget:
        """One of Inspect's views."""
        return self.inspect.view(name)

    def _added[Page: QWidget](self, page: Page) -> Page:
        page.hide()
        self._slot.addWidget(page)
        return page

    def _draw(self) -> None:
        layouts = self._models.layouts
        layout = layouts.current
        page: QWidget = getattr(self, layout)
        is_about_folder = layout == "inspect" and TABS[self.inspect.tab].is_about_folder
        self.answer.setVisible(layout == "inspect")
        self.answer.others.allow(layout == "inspect")
        self.rankings.setVisible(layouts.is_open("rankings") and not is_about_folder)
        if page is not self._shown:
            before, self._shown = self._shown, page
            focused = QApplication.focusWidget()
            if before:
                before.hide()
            page.show()
            self.setFocusProxy(page)
            if before and (focused is None or before.isAncestorOf(focused)):
                page.setFocus()
