"""Key generation and exchange."""

from veluforge.binding.actions import Actions


class Keys(Actions):
    pass
