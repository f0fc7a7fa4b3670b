"""Searches and constants that follow from the prime alone: chains, divsteps and transforms."""
