"""The vector prover's circuits on numbers, and its verdicts on libraries of vector routines alone."""

from support.routines import PREFIX
from veluforge.prover import prove_library
from veluforge.prover.vector.circuit import Kind


def evaluate(circuit, inputs):
    """The value of every word, given those of the inputs by word. Checks the circuit's bounds on the way."""
    values = []
    for kind, x, y in circuit.operations:
        match kind:
            case Kind.CONSTANT:
                high, low = 0, x
            case Kind.INPUT:
                high, low = 0, inputs[len(values)]
            case Kind.SUM:
                high, low = 0, values[x] + values[y]
            case Kind.SPLIT:
                high, low = divmod(values[x], 2**y)
            case Kind.PRODUCT:
                high, low = divmod(values[x] * values[y], 2**circuit.digit_bits)
        values += low, high
    assert all(value <= most < 2**circuit.word_bits for value, most in zip(values, circuit.most, strict=True))
    return values


def vector_verdicts(library, p):
    """By short name, leaving out the scalar routines."""
    verdicts = {v.routine.removeprefix(f"{PREFIX}_"): v for v in prove_library(library, PREFIX, p)}
    return {name: verdict for name, verdict in verdicts.items() if not name.startswith("kernel_")}


def vector_failures(library, p):
    verdicts = vector_verdicts(library, p)
    assert len(verdicts) >= (8 if p >> 512 else 5)
    return {name: verdict.detail for name, verdict in verdicts.items() if not verdict.proved}
