"""The first stage: a name, file or expression becomes a `Spec`. Number theory waits for `parameters`."""

from veluforge.spec.catalogue import builtin_names
from veluforge.spec.model import KeySpaceSpec, Spec
from veluforge.spec.reader import read_spec

__all__ = ["KeySpaceSpec", "Spec", "builtin_names", "read_spec"]
