"""The Inspect layout's page: its tabs, and the frame inspector under them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy, QSplitter, QStackedWidget, QWidget

from msid_gui.flows.app_flows import AppFlows
from msid_gui.model.app_models import AppModels
from msid_gui.tabs import TABS, frame_inspector
from msid_gui.theme import Theme
from msid_gui.views.parts import column, described, holder
from msid_gui.views.picture_bar import PictureBar
from msid_gui.views.pills import Tabs
from msid_gui.views.time_plots import TimePlots


class InspectPage(QWidget):
    """A tab is built when it is first shown, which keeps the launch quick."""

    def __init__(self, models: AppModels, theme: Theme, flows: AppFlows) -> None:
        super().__init__()
        self._models, self._theme, self._flows = models, theme, flows
        self._built: dict[str, QWidget] = {}
        self.shows_inspector = False
        self.tabs = described(Tabs(), "Views")
        for tab in TABS.values():
            self.tabs.addTab(tab.title)
        self._stack = QStackedWidget()
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.bar = PictureBar(models.scoring, models.focus)
        self._splitter.addWidget(holder(column(self._stack, self.bar, grow=self._stack, spacing=0)))
        self.setLayout(column(self.tabs, self._splitter, grow=self._splitter, spacing=0))
        self.tabs.currentChanged.connect(lambda index: models.focus.show_tab(list(TABS)[index]))
        for signal in (models.focus.tab_changed, models.corpus.listed, models.source.changed):
            signal.connect(self._draw)
        self._draw()

    @property
    def tab(self) -> str:
        return self._models.focus.tab if self._models.focus.tab in TABS else "mixture"

    def view(self, name: str) -> QWidget:
        """A tab's view, or the "inspector"."""
        if name not in self._built:
            if name in TABS:
                self._built[name] = TABS[name].make(self._models, self._theme, self._flows)
                self._stack.addWidget(self._built[name])
            else:
                self._built[name] = frame_inspector(self._models, self._theme)
                self._splitter.addWidget(self._built[name])
                self._splitter.setSizes([520, 480])
        return self._built[name]

    @property
    def scores_export(self) -> QPushButton | None:
        """The Export button of the tab on show, if that tab is about the folder."""
        is_on_show = self.isVisible() and TABS[self.tab].is_about_folder
        return getattr(self.view(self.tab), "export", None) if is_on_show else None

    def show_inspector(self, on: bool) -> None:
        self.shows_inspector = on
        self._draw()

    def _show_in_stack(self, shown: QWidget) -> None:
        """A stack is as wide as its widest page, so a hidden tab would squeeze the panels beside it."""
        for view in map(self._stack.widget, range(self._stack.count())):
            assert view
            policy = QSizePolicy.Policy.Preferred if view is shown else QSizePolicy.Policy.Ignored
            view.setSizePolicy(policy, policy)
        self._stack.setCurrentWidget(shown)
        # Qt would pass the new width up only after the rankings had come back beside the old one.
        self._stack.updateGeometry()
        self._splitter.refresh()
        self.updateGeometry()

    def _draw(self) -> None:
        has_folder = bool(self._models.corpus.mixtures)
        has_mix = self._models.source.mix is not None
        self.tabs.blockSignals(True)
        for index, (name, tab) in enumerate(TABS.items()):
            is_offered = (has_folder or not tab.is_about_folder) and (has_mix or not tab.needs_mix)
            # Qt forgets to lay the bar out if the last call changes nothing.
            if (visible := is_offered or name == self.tab) != self.tabs.isTabVisible(index):
                self.tabs.setTabVisible(index, visible)
        self.tabs.setCurrentIndex(list(TABS).index(self.tab))
        self.tabs.blockSignals(False)
        self._show_in_stack(self.view(self.tab))
        self.bar.setHidden(TABS[self.tab].is_about_folder)
        self.bar.show_key(self.tab == "mixture")
        self.setFocusProxy(self.view(self.tab))
        if self.shows_inspector or "inspector" in self._built:
            self.view("inspector").setVisible(self.shows_inspector and not TABS[self.tab].is_about_folder)
        for plots in self._stack.findChildren(TimePlots):
            plots.shows_pointer = self.shows_inspector
