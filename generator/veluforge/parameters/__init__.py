"""The second stage: number theory turns a `Spec` into checked `Parameters`."""

from veluforge.keyspace.space import KeySpace
from veluforge.parameters.derivation import Parameters, derive
from veluforge.parameters.description import describe
from veluforge.parameters.factoring import Factorisation

__all__ = ["Factorisation", "KeySpace", "Parameters", "derive", "describe"]
