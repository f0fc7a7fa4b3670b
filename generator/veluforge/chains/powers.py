"""The fixed powers of a field: inversion, the Legendre symbol and square roots."""

from collections.abc import Mapping
from dataclasses import dataclass

import gmpy2

from veluforge.chains import addition_chain
from veluforge.chains.addition_chain import AdditionChain

# A chain's registers are on the stack.
_MOST_REGISTER_BYTES = 16384


@dataclass(frozen=True)
class Powers:
    """With p − 1 = 2^two_adicity · t, the chains reach p − 2, (p − 1)/2, (t + 1)/2 and (t − 1)/2."""

    chains: Mapping[str, AdditionChain]
    two_adicity: int
    root_of_unity: int  # of order 2^two_adicity


def make_powers(p: int, nonresidue: int) -> Powers:
    two_adicity = int(gmpy2.bit_scan1(p - 1))
    odd_part = p - 1 >> two_adicity
    exponents = {
        "inverse": p - 2,
        "legendre": (p - 1) // 2,
        "root": (odd_part + 1) // 2,
        # A chain cannot reach 0, and p − 1 does the same to all but 0.
        "inverse_root": (odd_part - 1) // 2 or p - 1,
    }
    registers = max(6, min(32, 8 * _MOST_REGISTER_BYTES // p.bit_length()))
    chains = {name: addition_chain.search(exponent, registers) for name, exponent in exponents.items()}
    return Powers(chains, two_adicity, int(gmpy2.powmod(nonresidue, odd_part, p)))
