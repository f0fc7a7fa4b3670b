"""The library of the bsidh family."""

from veluforge.binding.library import Library


class BsidhLibrary(Library):
    pass
