"""Opening a library's folder as the class of its family."""

from pathlib import Path

from veluforge.binding.bsidh import BsidhLibrary
from veluforge.binding.crs import CrsLibrary
from veluforge.binding.library import Library
from veluforge.binding.native import Native

_CLASSES: dict[str, type[Library]] = {"bsidh": BsidhLibrary, "crs": CrsLibrary}


def open_library(directory: Path) -> Library:
    native = Native(directory)
    return _CLASSES.get(native.manifest.family, Library)(native)
