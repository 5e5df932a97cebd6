"""From frames to an answer: frame likelihoods, credible frames, composite pairs and the verdict."""
