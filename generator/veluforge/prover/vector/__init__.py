"""Proves the AVX-512 IFMA routines, whose numbers are sums of words that never wrap."""
