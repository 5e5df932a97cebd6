"""Sound devices, and takes on disk."""
