"""The `fiat` back end."""
