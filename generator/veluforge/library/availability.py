"""Which back ends this machine can build for a prime, and which reduction each gives it."""

from typing import Any

from veluforge.errors import InputError
from veluforge.registry.backends import backend_named, choose_backend, listed_backends


def describe_backends(p: int) -> dict[str, Any]:
    """A JSON-ready account."""
    backends = {name: _describe(name, p) for name in listed_backends()}
    return {"default_backend": choose_backend("auto", p), "backends": backends}


def _describe(name: str, p: int) -> dict[str, Any]:
    backend = backend_named(name)
    try:
        choose_backend(name, p)
        reason = backend.missing_tool(p)
    except InputError as error:
        reason = str(error).removeprefix(f"the {name} back end cannot be used: ")
    return {
        "available": reason is None,
        "reason": reason,
        "reduction": None if reason else backend.reduction(p),
    }
