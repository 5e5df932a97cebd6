"""The icon, demo voices and lessons."""
