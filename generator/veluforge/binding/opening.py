"""Opening a library's folder as the class of its family."""

from pathlib import Path

from veluforge.binding.library import Library
from veluforge.binding.native import Native
from veluforge.registry.families import family_named


def open_library(directory: Path) -> Library:
    native = Native(directory)
    return (family_named(native.manifest.family).library_class() or Library)(native)
