"""Veluforge: a compiler for prime-specialised isogeny kernels."""
