"""Input beyond these limits is refused before any large allocation."""

MIN_SAMPLE_RATE = 8_000
MAX_SAMPLE_RATE = 192_000
MAX_AUDIO_CHANNELS = 32
MIN_SECONDS = 0.3
MAX_SECONDS = 6 * 3600
MAX_GAINS = 49
MAX_GAIN_DB = 40.0
MAX_SPEAKERS = 1000
MAX_NAME_LENGTH = 120

LONG_SECONDS = 60
"""A longer recording gets a timeline in place of one answer."""
