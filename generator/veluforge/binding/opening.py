"""Opening a library's folder as the class of its family."""

from pathlib import Path

from veluforge.binding.library import Library
from veluforge.binding.native import Native
from veluforge.families.bsidh.binding import BsidhLibrary
from veluforge.families.crs.binding import CrsLibrary

_CLASSES: dict[str, type[Library]] = {"bsidh": BsidhLibrary, "crs": CrsLibrary}


def open_library(directory: Path) -> Library:
    native = Native(directory)
    return _CLASSES.get(native.manifest.family, Library)(native)
