"""The ways of reaching an answer, behind one interface."""
