"""The middle of the window: the answer, the tabs, the rankings and the sliders."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QSplitter, QStackedWidget, QTabBar, QWidget

from msid_gui.conversation.talk_table import TalkTable
from msid_gui.conversation.timeline import TimelineView
from msid_gui.flows.corpora import CorpusFlows
from msid_gui.flows.files import FileFlows
from msid_gui.model.app_models import AppModels
from msid_gui.theme import Theme
from msid_gui.views.answer import AnswerView
from msid_gui.views.controls import Controls
from msid_gui.views.evidence import EvidenceView
from msid_gui.views.inspector import Inspector
from msid_gui.views.meter import CaptureBar
from msid_gui.views.mixture import MixtureView
from msid_gui.views.notice_bar import NoticeBar
from msid_gui.views.ownership import OwnershipView
from msid_gui.views.parts import column, described, holder
from msid_gui.views.rankings import Rankings
from msid_gui.views.sources import SourcesView
from msid_gui.views.time_plots import TimeAxis, TimePlots
from msid_gui.workbench.evaluation import EvaluationView
from msid_gui.workbench.tuning import TuningView

TABS = {
    "mixture": "Mixture",
    "evidence": "Evidence",
    "ownership": "Who owns what",
    "sources": "Sources",
    "evaluation": "Evaluation",
    "tuning": "Tuning",
    "talk": "Talk time",
}
_CORPUS_TABS = ("evaluation", "tuning")
_TIMELINE_AND_PLOTS = [580, 420]


class Pages(QWidget):
    """A page is built when it is first shown, which keeps the launch quick."""

    def __init__(self, models: AppModels, theme: Theme, files: FileFlows, corpora: CorpusFlows, presets: QMenu) -> None:
        super().__init__()
        self._models = models
        source, scoring, timeline, focus = models.source, models.scoring, models.timeline, models.focus
        explanations, axis = models.explanations, TimeAxis(source, focus, models.playback)
        self._makers: dict[str, Callable[[], QWidget]] = {
            "mixture": lambda: MixtureView(axis, scoring, timeline, theme),
            "evidence": lambda: EvidenceView(axis, scoring, explanations, theme),
            "ownership": lambda: OwnershipView(
                axis, scoring, explanations, theme, files.hear_talker, files.save_talker
            ),
            "sources": lambda: SourcesView(axis, theme),
            "evaluation": lambda: EvaluationView(
                models.corpus, theme, corpora.compose_fully, corpora.exports.export_evaluation
            ),
            "tuning": lambda: TuningView(scoring, models.corpus, models.tuner, theme, corpora.exports.export_sweep),
            "talk": lambda: TalkTable(scoring, timeline),
            "inspector": lambda: Inspector(scoring, focus, explanations, theme),
        }
        self.built: dict[str, QWidget] = {}
        self.is_inspecting = False
        self.answer = AnswerView(source, scoring, timeline, explanations, models.capture, theme)
        self.rankings = Rankings(source, scoring, focus, theme)
        self.controls = Controls(scoring, explanations, models.effects, theme, presets)
        self.capture_bar, self.notices = CaptureBar(source, models.capture, theme), NoticeBar(models.notices, theme)
        self.tabs = described(QTabBar(expanding=False, drawBase=False), "Views")
        for title in TABS.values():
            self.tabs.addTab(title)
        self._stack = QStackedWidget()
        self._upper = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._upper.addWidget(self._stack)
        left = column(self.tabs, self._upper, grow=self._upper)
        left.setSpacing(0)
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=6)
        self.splitter.addWidget(holder(left))
        self.splitter.addWidget(self.rankings)
        self.splitter.setSizes([660, 340])
        self.timeline = TimelineView(axis, scoring, timeline, models.editor, models.reference, theme)
        self._middle = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        self._middle.addWidget(self.timeline)
        self._middle.addWidget(self.splitter)
        self._middle.setSizes(_TIMELINE_AND_PLOTS)
        parts = self.answer, self.notices, self.capture_bar, self._middle
        self.setLayout(column(*parts, margin=6, grow=self._middle, spacing=4))
        self._wants_plots = False
        source.changed.connect(lambda: self.unfold(False))
        source.selection_changed.connect(lambda: self.unfold(self._wants_plots or bool(source.selection)))
        source.loaded.connect(self._draw)
        self.tabs.tabBarClicked.connect(lambda: self.unfold(True))

        self.tabs.currentChanged.connect(lambda index: models.focus.show_tab(list(TABS)[index]))
        for signal in (models.focus.tab_changed, models.corpus.listed):
            signal.connect(self._draw)
        self._draw()

    def page(self, name: str) -> QWidget:
        if name not in self.built:
            self.built[name] = self._makers[name]()
            if name in TABS:
                self._stack.addWidget(self.built[name])
            else:
                self._upper.addWidget(self.built[name])
                self._upper.setSizes([520, 480])
        return self.built[name]

    @property
    def scores_export(self) -> QPushButton | None:
        """The Export button of the tab on show, if that tab is about the folder."""
        page = self._stack.currentWidget()
        return page.export if isinstance(page, EvaluationView | TuningView) else None

    def unfold(self, on: bool) -> None:
        """A long recording's timeline has all the space until the user asks for more."""
        self._wants_plots = on
        self._draw()

    def inspect(self, on: bool) -> None:
        self.is_inspecting = on
        self._draw()

    def _draw(self) -> None:
        models = self._models
        tab = models.focus.tab if models.focus.tab in TABS else "mixture"
        offered = {
            "sources": models.source.mix is not None,
            **dict.fromkeys(_CORPUS_TABS, bool(models.corpus.mixtures)),
        }
        is_conversation, source = models.timeline.is_conversation, models.source
        offered["talk"] = is_conversation
        self.timeline.setVisible((is_conversation or models.capture.mode == "live") and tab not in _CORPUS_TABS)
        awaits_choice = source.recording and source.recording.is_long and not (source.selection or source.stream)
        is_folded = bool(awaits_choice and tab == "mixture" and not (self._wants_plots or self.is_inspecting))
        if is_folded != self._upper.isHidden():
            if is_folded and self._upper.isAncestorOf(self.window().focusWidget() or self):
                self.timeline.lanes.setFocus()
            self._upper.setHidden(is_folded)
            self.rankings.setHidden(is_folded)
            self._middle.setStretchFactor(0, int(is_folded))
            self._middle.setSizes([self.maximumHeight(), 1] if is_folded else _TIMELINE_AND_PLOTS)
        self.tabs.blockSignals(True)
        for index, name in enumerate(TABS):
            # Qt forgets to lay the bar out if the last call changes nothing.
            if (visible := name == tab or offered.get(name, True)) != self.tabs.isTabVisible(index):
                self.tabs.setTabVisible(index, visible)
        self.tabs.setCurrentIndex(list(TABS).index(tab))
        self.tabs.blockSignals(False)
        self._stack.setCurrentWidget(self.page(tab))
        self.rankings.setVisible(tab not in (*_CORPUS_TABS, "talk") and not awaits_choice)
        if self.is_inspecting or "inspector" in self.built:
            self.page("inspector").setVisible(self.is_inspecting and tab not in _CORPUS_TABS)
        for plots in self._stack.findChildren(TimePlots):
            plots.shows_pointer = self.is_inspecting
