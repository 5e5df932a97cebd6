"""Accuracy and speed. docs/results.md has the figures, and says how to measure them again."""

ACCURACY = ("accuracy", "rooms", "talks", "discovery", "following", "noises", "mismatch", "formats", "separation")
SPEED = ("enrolment", "peers", "api_speed", "commands", "long")
WINDOW = ("window", "stalls", "live")
LARGE = ("large",)
PARTS = ACCURACY + SPEED + WINDOW + LARGE
