"""Looking over the cache, and clearing it."""

import shutil
from pathlib import Path

from veluforge.errors import InputError
from veluforge.library.cache import is_whole
from veluforge.resources import cache_directory

# The cache may be any folder of the user's choosing, so only these are ever removed.
_OWN_FOLDERS = ("libraries", "fiat", "tables", "timing")


def entries() -> list[tuple[Path, int, bool]]:
    """Each cached library's folder, its bytes, and whether it is whole."""
    folders = sorted(path for path in cache_directory().glob("libraries/*") if path.is_dir())
    return [(folder, _size(folder), is_whole(folder)) for folder in folders]


def clear() -> int:
    """Returns the bytes freed."""
    folders = [folder for name in _OWN_FOLDERS if (folder := cache_directory() / name).is_dir()]
    freed = sum(map(_size, folders))
    try:
        for folder in folders:
            shutil.rmtree(folder)
    except OSError as error:
        raise InputError(f"cannot clear the cache {cache_directory()}: {error.strerror or error}") from None
    return freed


def _size(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir())
