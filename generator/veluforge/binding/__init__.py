"""Stage 7: a built library as Python objects."""
