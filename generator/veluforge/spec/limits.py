"""What a spec may ask for. Input past a limit is refused before the work is done."""

TEXT_BYTES = 1 << 18
PRIME_BITS = 1 << 15
VALUE_BITS = 1 << 17  # of any intermediate value
NESTING = 50
LIST_LENGTH = 100_000
SIEVE_END = 1 << 24
NEXT_PRIME_BITS = 2048
WORK = 1_000_000  # in steps; a step is about one small operation
DEGREE = 1 << 32  # exclusive
KEY_SPACES = 64
