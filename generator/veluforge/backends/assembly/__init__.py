"""The `asm` back end."""
