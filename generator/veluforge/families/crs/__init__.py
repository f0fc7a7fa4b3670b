"""The crs family."""
