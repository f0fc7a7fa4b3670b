"""Stage 3: every choice that a library embodies, from a tuning record or else from a cost model."""
