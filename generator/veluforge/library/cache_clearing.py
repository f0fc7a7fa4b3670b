"""Looking over the cache, and clearing it."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from veluforge.errors import InputError
from veluforge.library.cache import is_entry, is_whole
from veluforge.resources import cache_directory

# The cache may be any folder of the user's choosing, so only what bears a name of our making is removed.
_OWN_FILES = {
    "fiat/*": r"fiat/[0-9a-f]{64}\.json\.xz",
    "tables/*/*": r"tables/p\d+-[0-9a-f]{16}-[\w-]+/\d+\.table",
    "timing/*": r"timing/[0-9a-f]{20}\.so",
}


def entries() -> list[tuple[Path, int, bool]]:
    """Each cached library's folder, its bytes, and whether it is whole."""
    return [(path, _size(path), is_whole(path)) for path in _libraries() if path.is_dir()]


def clear() -> int:
    """Returns the bytes freed."""
    cache, freed = cache_directory(), 0
    files = [
        path
        for place, name in _OWN_FILES.items()
        for path in cache.glob(place)
        if re.fullmatch(name, path.relative_to(cache).as_posix())
    ]
    try:
        for path in (*_libraries(), *files):
            freed += _size(path)
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
            with suppress(OSError):  # only empty folders go
                for folder in path.relative_to(cache).parents[:-1]:
                    (cache / folder).rmdir()
    except OSError as error:
        raise InputError(f"cannot clear the cache {cache}: {error.strerror or error}") from None
    return freed


def _libraries() -> list[Path]:
    paths = cache_directory().glob("libraries/*")
    return sorted(path for path in paths if not path.is_symlink() and is_entry(path))


def _size(path: Path) -> int:
    return sum(file.lstat().st_size for file in (path, *path.rglob("*")) if not file.is_dir())
