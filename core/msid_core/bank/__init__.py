"""Speaker banks: the models, enrolment and storage."""
