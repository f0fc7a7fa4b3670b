"""The `dispatch` back end."""
