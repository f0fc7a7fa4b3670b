"""The second stage: number theory turns a `Spec` into checked `Parameters`."""

from veluforge.parameters.derivation import Parameters, derive
from veluforge.parameters.description import describe
from veluforge.parameters.factoring import Factorisation
from veluforge.parameters.key_spaces import KeySpace

__all__ = ["Factorisation", "KeySpace", "Parameters", "derive", "describe"]
