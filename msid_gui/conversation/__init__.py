"""The pages for a conversation and for live sound: the sound, a lane for each person, and what goes with them."""
