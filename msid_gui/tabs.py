"""The tabs of the Inspect layout."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from msid_gui.flows.app_flows import AppFlows
from msid_gui.model.app_models import AppModels
from msid_gui.theme import Theme
from msid_gui.views.evidence import EvidenceView
from msid_gui.views.inspector import Inspector
from msid_gui.views.mixture import MixtureView
from msid_gui.views.ownership import OwnershipView
from msid_gui.views.sources import SourcesView
from msid_gui.views.time_plots import TimeAxis
from msid_gui.workbench.compare import CompareView
from msid_gui.workbench.evaluation import EvaluationView
from msid_gui.workbench.tuning import TuningView


@dataclass(frozen=True)
class Tab:
    title: str
    make: Callable[[AppModels, Theme, AppFlows], QWidget]
    is_about_folder: bool = False
    """It is offered while a folder of mixtures is open, takes the rankings' room, and has an `export` button."""
    needs_mix: bool = False


def _axis(models: AppModels) -> TimeAxis:
    return TimeAxis(models.source, models.focus, models.playback)


def _mixture(models: AppModels, theme: Theme, flows: AppFlows) -> QWidget:
    return MixtureView(_axis(models), models.scoring, models.timeline, models.parameter_history, theme)


def _ownership(models: AppModels, theme: Theme, flows: AppFlows) -> QWidget:
    files = flows.files
    return OwnershipView(
        _axis(models), models.scoring, models.explanations, theme, files.hear_talker, files.save_talker
    )


def _sources(models: AppModels, theme: Theme, flows: AppFlows) -> QWidget:
    return SourcesView(_axis(models), theme)


def _evidence(models: AppModels, theme: Theme, flows: AppFlows) -> QWidget:
    return EvidenceView(_axis(models), models.scoring, theme)


def _evaluation(models: AppModels, theme: Theme, flows: AppFlows) -> QWidget:
    return EvaluationView(models.corpus, theme, flows.corpora.compose_fully, flows.corpora.exports.export_evaluation)


def _tuning(models: AppModels, theme: Theme, flows: AppFlows) -> QWidget:
    return TuningView(models.scoring, models.corpus, models.tuner, theme, flows.corpora.exports.export_sweep)


def _compare(models: AppModels, theme: Theme, flows: AppFlows) -> QWidget:
    corpora = flows.corpora
    return CompareView(
        models.corpus, models.comparer, theme, corpora.choose_bank_to_compare, corpora.exports.export_comparison
    )


def frame_inspector(models: AppModels, theme: Theme) -> QWidget:
    return Inspector(models.scoring, models.focus, models.explanations, theme)


TABS = {
    "mixture": Tab("Mixture", _mixture),
    "evidence": Tab("Evidence", _evidence),
    "ownership": Tab("Who owns what", _ownership),
    "sources": Tab("Sources", _sources, needs_mix=True),
    "evaluation": Tab("Evaluation", _evaluation, is_about_folder=True),
    "tuning": Tab("Tuning", _tuning, is_about_folder=True),
    "compare": Tab("Compare", _compare, is_about_folder=True),
}
