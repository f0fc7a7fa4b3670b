"""The bench commands."""

COMMANDS = ()
