"""Stage 4: straight-line programs, that is, field kernels and chains."""
