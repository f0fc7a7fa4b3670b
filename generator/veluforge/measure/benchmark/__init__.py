"""The benchmark of one library. Its result is a JSON document, which docs/tuning.md describes."""
