"""The evaluation sets, built from public corpora. The same input always gives the same sets."""
