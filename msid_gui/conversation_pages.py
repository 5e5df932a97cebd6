"""Builds the pages of the Conversation and Live layouts, when each is first shown."""

from msid_gui.actions import Actions
from msid_gui.conversation.live_page import LivePage
from msid_gui.conversation.page import ConversationPage
from msid_gui.conversation.talk_table import TalkTable
from msid_gui.conversation.timeline import TimelineView
from msid_gui.flows.app_flows import AppFlows
from msid_gui.model.app_models import AppModels
from msid_gui.theme import Theme
from msid_gui.views.meter import CaptureBar
from msid_gui.views.mixture import MixtureView
from msid_gui.views.time_plots import TimeAxis

HEADED_BY_THE_ANSWER = ("conversation", "live")
"""The layouts that have the answer's headline above their page."""


def _timeline(models: AppModels, theme: Theme) -> TimelineView:
    axis = TimeAxis(models.source, models.focus, models.playback)
    return TimelineView(axis, models.scoring, models.timeline, models.editor, models.reference, theme)


def conversation_page(models: AppModels, theme: Theme, flows: AppFlows, actions: Actions) -> ConversationPage:
    timeline = _timeline(models, theme)
    timeline.add_tools(actions.timeline_tools)
    return ConversationPage(timeline, TalkTable(models.scoring, models.timeline))


def live_page(models: AppModels, theme: Theme, flows: AppFlows, actions: Actions) -> LivePage:
    axis = TimeAxis(models.source, models.focus, models.playback)
    plots = MixtureView(axis, models.scoring, models.timeline, models.parameter_history, theme)
    return LivePage(CaptureBar(models.source, models.capture, theme), _timeline(models, theme), plots)
