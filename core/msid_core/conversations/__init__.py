"""Who spoke when in whole recordings and in streams, and finding the voices of a recording."""
