"""The keys commands."""

COMMANDS = ()
