"""Runs a prover trace on given numbers, as the docstrings of its operations define it."""

from veluforge.prover.trace import Bitwise, Input, Select, Split, Value


def evaluate(trace, inputs):
    """The value of every index, for the inputs in the order in which the trace asks for them."""
    inputs, values = iter(inputs), [1]
    for operation in trace.operations:
        match operation:
            case Input():
                values += [next(inputs), None]
            case Split(radix, terms):
                whole = total(terms, values)
                low = whole % abs(radix)
                values += [low, (whole - low) // radix]
            case Bitwise(kind, left, right):
                x, y = number(left, values), number(right, values)
                values += [x & y if kind == "and" else x ^ y, None]
            case Select(bit, if_set, if_clear):
                values += [number(if_set if number(bit, values) else if_clear, values), None]
    return values


def total(terms, values):
    return sum(coefficient * values[first] * values[second] for coefficient, first, second in terms)


def number(content, values):
    return values[content.index] if isinstance(content, Value) else content
