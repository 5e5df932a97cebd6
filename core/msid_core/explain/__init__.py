"""What an answer rests on, as words, arrays and sound."""
