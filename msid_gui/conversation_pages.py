"""Builds the pages of the Conversation and Live layouts, when each is first shown."""

from msid_gui.actions import Actions
from msid_gui.conversation.live_page import LivePage
from msid_gui.conversation.page import ConversationPage
from msid_gui.flows.app_flows import AppFlows
from msid_gui.model.app_models import AppModels
from msid_gui.theme import Theme


def conversation_page(models: AppModels, theme: Theme, flows: AppFlows, actions: Actions) -> ConversationPage:
    return ConversationPage(models, theme, actions.timeline_tools, flows.naming.name_lane, flows.files.hear_talker)


def live_page(models: AppModels, theme: Theme, flows: AppFlows, actions: Actions) -> LivePage:
    return LivePage(models, theme, flows.naming.name_live_voice, flows.voices.add_by_microphone)
