"""Speakers' Gaussian mixtures: training them, and scoring frames under one or two of them."""
