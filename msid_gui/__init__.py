"""The msid window and command line."""
