"""Integer helpers that need no heavy import."""

from itertools import compress
from math import isqrt

# Python refuses to convert long decimals; 640 digits is the least limit that a user can set.
_DIGITS = 600
_CHUNK: int = 10**_DIGITS


def to_decimal(value: int) -> str:
    """`str(value)`, for any length."""
    if value < 0:
        return "-" + to_decimal(-value)
    chunks = []
    while value >= _CHUNK:
        value, low = divmod(value, _CHUNK)
        chunks.append(str(low).zfill(_DIGITS))
    return str(value) + "".join(reversed(chunks))


def from_decimal(digits: str) -> int:
    """`int(digits)`, for any number of ASCII digits."""
    value = 0
    for start in range(0, len(digits), _DIGITS):
        chunk = digits[start : start + _DIGITS]
        value = value * 10 ** len(chunk) + int(chunk)
    return value


def brief(value: int) -> str:
    """A number of any size, short enough for a message."""
    if value.bit_length() <= 100:
        return str(value)
    return f"a {'negative ' * (value < 0)}{value.bit_length()}-bit number"


def primes_between(start: int, stop: int) -> list[int]:
    """The primes q with start <= q < stop."""
    first = max(start, 3) | 1
    odd = range(first, stop, 2)
    found = [2] if start <= 2 < stop else []
    if not odd:
        return found
    is_prime = bytearray([1]) * len(odd)
    for q in primes_between(3, isqrt(stop - 1) + 1):
        index = (q * (max(q, -(-first // q)) | 1) - first) // 2
        is_prime[index::q] = bytes(len(range(index, len(odd), q)))
    found.extend(compress(odd, is_prime))
    return found


def is_probable_prime(value: int) -> bool:
    """GMP's Baillie-PSW test: exact below 2^64, with no known failure above."""
    import gmpy2  # slow to import, and most specs are read without it

    return value > 1 and bool(gmpy2.is_prime(value))
