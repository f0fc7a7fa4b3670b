"""Measuring built libraries: what the tuner and the benchmarks share."""
