"""Veluforge beside its peers. bench/README.md says how to run it."""
