"""Widgets that draw one recording. They follow the models and never talk to each other."""
