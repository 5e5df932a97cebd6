"""Accuracy and speed. docs/results.md has the figures, and says how to measure them again."""

CLIPS = ("accuracy", "rooms", "noises", "mismatch", "formats", "separation")
CONVERSATIONS = ("talks", "hard", "discovery", "following")
SPEED = ("enrolment", "peers", "api_speed", "commands", "long")
WINDOW = ("window", "stalls", "live")
LARGE = ("large",)
PARTS = CLIPS + CONVERSATIONS + SPEED + WINDOW + LARGE
