"""Sets of exponent vectors: their rules, and the bytes of a private key."""
