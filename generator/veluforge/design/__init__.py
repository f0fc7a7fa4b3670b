"""Choosing parameters: key spaces, primes, and comparisons between them."""
