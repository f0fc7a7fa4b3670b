"""The library of the crs family."""

from veluforge.binding.library import Library


class CrsLibrary(Library):
    pass
