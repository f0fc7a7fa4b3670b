"""Timing and counting the calls of a library."""
