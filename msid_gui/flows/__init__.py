"""Conversations with the user: choosing files, naming speakers, confirming."""
