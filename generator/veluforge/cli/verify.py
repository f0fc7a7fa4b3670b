"""The verify commands."""

COMMANDS = ()
