"""The bsidh family."""
