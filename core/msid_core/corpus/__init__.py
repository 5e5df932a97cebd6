"""Folders of mixtures: their truth, evaluation, tuning and reports."""
