"""The Present layout: one lesson at a time, with only what it talks about."""
