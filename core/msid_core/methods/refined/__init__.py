"""The refined method: a frame classifier trained on mixtures of the enrolment speech, combined with the GMMs."""
