"""The protocols that a library can have: one folder for each family."""
