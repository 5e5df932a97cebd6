"""Widgets for a conversation: a lane for each person, an overview, and figures."""
