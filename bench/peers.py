"""A setting that has highctidh too, and the libraries that a suite needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bench.highctidh import Highctidh
from veluforge.measure.preparing import Need
from veluforge.measure.setting import Setting

_highctidh = cache(Highctidh)


@dataclass(frozen=True)
class PeerSetting(Setting):
    highctidh_folder: Path | None = None

    def highctidh(self, size: int) -> Highctidh:
        return _highctidh(size, self.highctidh_folder)


def libraries(
    *specs: str, counted: bool = False, highctidh: bool = False
) -> Callable[[PeerSetting], list[Need]]:
    """A suite's needs. With `highctidh`, nothing is built if that peer is missing."""

    def needs(setting: PeerSetting) -> list[Need]:
        if highctidh:
            setting.highctidh(512)
        return [*map(setting.request, specs), *map(setting.counted_request, specs if counted else ())]

    return needs
