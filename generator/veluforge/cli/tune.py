"""The tune commands."""

COMMANDS = ()
