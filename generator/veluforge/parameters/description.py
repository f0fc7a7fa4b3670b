"""Parameters as plain data, for `inspect`."""

from typing import Any

from veluforge.parameters.derivation import Parameters
from veluforge.parameters.factoring import Factorisation
from veluforge.parameters.frobenius import eigenvalues, order_modulo
from veluforge.parameters.key_spaces import KeySpace
from veluforge.spec.integers import to_decimal


def describe(parameters: Parameters) -> dict[str, Any]:
    """A JSON-ready account. Numbers that may exceed 2^53 are decimal strings."""
    return {
        "name": parameters.name,
        "source": parameters.spec.source,
        "p": to_decimal(parameters.p),
        "bits": parameters.bits,
        "limbs": parameters.limbs,
        "spare_bits": 64 * parameters.limbs - parameters.bits,
        "p_mod_8": parameters.p % 8,
        "nonresidue": parameters.nonresidue,
        "family": parameters.family,
        "degrees": list(parameters.degrees),
        "p_plus_1": _factorisation(parameters.p_plus_1),
        "p_minus_1": _factorisation(parameters.p_minus_1),
        "start_A": None if parameters.start_a is None else to_decimal(parameters.start_a),
        "trace": None if parameters.trace is None else to_decimal(parameters.trace),
        **({"directions": _directions(parameters)} if parameters.family == "crs" else {}),
        "key_spaces": [_key_space(space) for space in parameters.key_spaces],
    }


def _directions(parameters: Parameters) -> list[dict[str, Any]]:
    assert parameters.trace is not None
    pairs = {degree: eigenvalues(parameters.p, parameters.trace, degree) for degree in parameters.degrees}
    return [
        {"degree": degree, "eigenvalues": list(pair), "orders": [order_modulo(v, degree) for v in pair]}
        for degree, pair in pairs.items()
    ]


def _factorisation(factorisation: Factorisation) -> dict[str, Any]:
    return {
        "powers": [list(power) for power in factorisation.powers],
        "cofactor": to_decimal(factorisation.cofactor),
    }


def _key_space(space: KeySpace) -> dict[str, Any]:
    described = {"name": space.name, "rule": space.rule, "bounds": list(space.bounds), "bits": space.bits}
    if space.rule == "batch":
        described |= {"batch_sizes": list(space.batch_sizes), "batch_bounds": list(space.batch_bounds)}
    if space.rule == "range":
        described["negative_bounds"] = list(space.negative_bounds)
    return described
