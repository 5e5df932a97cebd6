"""Measurements behind the figures in docs/. See `python -m benchmarks --help`."""
