"""The optional packages."""

import importlib
from types import ModuleType

from veluforge.errors import ToolError

_EXTRAS = {"matplotlib": ("plot", "matplotlib"), "distributed": ("cluster", "'dask[distributed]'")}


def require_package(module: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        extra, package = _EXTRAS[module]
        raise ToolError(
            f"{purpose} needs a package that is missing; `pip install {package}`, "
            f"or install veluforge with its `{extra}` extra"
        ) from None
