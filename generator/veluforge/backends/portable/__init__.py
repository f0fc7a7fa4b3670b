"""The `portable` back end."""
