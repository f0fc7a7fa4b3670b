"""The field code that a library can have: one folder for each back end and instruction set."""
