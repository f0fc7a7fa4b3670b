"""The `ifma` back end."""
