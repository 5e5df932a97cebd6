"""Widgets for a folder of mixtures."""
