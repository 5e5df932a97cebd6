"""Why an answer is what it is, and ways to take it out of the app."""
