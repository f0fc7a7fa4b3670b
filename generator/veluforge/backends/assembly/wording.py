"""A reduction in words."""

from veluforge.backends.assembly.sparse import SparseModulus


def reduction_in_words(form: SparseModulus | None) -> str:
    if form is None:
        return "generic Montgomery reduction"
    needed = form.high_limbs + (form.low != -1)
    return f"sparse Montgomery reduction, which multiplies by {needed} of p's {form.limbs} limbs"
