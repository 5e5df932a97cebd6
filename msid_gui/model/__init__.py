"""The state of the window. Models signal their changes and know nothing of widgets."""
