"""Timelines as values, and the algorithm that makes them from scores for every 40 ms."""
