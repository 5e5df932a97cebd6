"""What an answer holds: evidence frame by frame, candidates, pairs and the verdict."""
