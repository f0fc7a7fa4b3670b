"""Reading keys as raw bytes or hexadecimal, and writing them without harming a file that is there."""

import codecs
import os
import re
import sys
from pathlib import Path

from veluforge.errors import InputError, InvalidKeyError
from veluforge.files import write_atomically

_LARGEST_FILE_BYTES = 1 << 20
# From this length on, raw bytes are all hexadecimal digits too rarely to matter.
_UNAMBIGUOUS_BYTES = 8
_SEPARATORS = re.compile(r"[\s,:\u200b\ufeff]+")
_DIGITS = re.compile(r"(?:0[xX])?([0-9a-fA-F]*)")


def read_key(argument: str, what: str, length: int, *, allow_literal: bool = False) -> bytes:
    """From a file, from standard input for "-", or with `allow_literal` from the argument's own digits."""
    literal = allow_literal and not os.path.exists(argument) and hex_digits(argument)
    content = argument.encode() if literal else _content(argument, what)
    where = "" if literal else " on standard input" if argument == "-" else f" in {argument}"
    digits = hex_digits(_text(content))
    if len(content) == length and not literal and (length < _UNAMBIGUOUS_BYTES or not digits):
        return content
    if digits and len(digits) == 2 * length:
        return bytes.fromhex(digits)
    found = f"{len(digits)} hexadecimal digits" if digits else f"{len(content)} bytes and is not hexadecimal"
    raise InvalidKeyError(
        f"the {what}{where} has the wrong length: it {f'has {found}' if content.strip() else 'is empty'}; "
        f"it must be {length} raw bytes or {2 * length} hexadecimal digits"
    )


def hex_digits(text: str) -> str | None:
    """The digits, in order. Any group of them may start with 0x."""
    groups = [_DIGITS.fullmatch(group) for group in _SEPARATORS.split(text)]
    return "".join(group[1] for group in groups if group) if all(groups) else None


def check_outputs(outputs: list[Path | None], force: bool, inputs: tuple[str, ...] = ()) -> None:
    """Refuses, before any work is done, what `write_key` would refuse or what would lose a key."""
    taken = [os.path.realpath(name) for name in inputs if name != "-"]
    for path in (path for path in outputs if path and str(path) != "-"):
        if os.path.realpath(path) in taken:
            raise InputError(f"{path} is named for two keys; give each a file of its own")
        taken.append(os.path.realpath(path))
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError(f"{path} is not a regular file; name a file to write")
        if os.path.lexists(path) and not force:
            raise _exists(path)
        if not os.path.isdir(path.parent):
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")


def write_key(path: Path | None, key: bytes, *, raw: bool, force: bool, secret: bool) -> None:
    """To standard output without a path. Only its owner can read a secret's file."""
    write_output(path, key if raw else f"{key.hex()}\n".encode(), force=force, secret=secret)


def write_output(path: Path | None, content: bytes, *, force: bool, secret: bool = False) -> None:
    if path is None or str(path) == "-":
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
        return
    try:
        write_atomically(path, content, mode=0o600 if secret else 0o666, replace=force)
    except FileExistsError:
        raise _exists(path) from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _exists(path: Path) -> InputError:
    return InputError(f"{path} exists already; choose another name, or replace it with --force")


def _content(argument: str, what: str) -> bytes:
    try:
        if argument == "-":
            content = sys.stdin.buffer.read(_LARGEST_FILE_BYTES + 1)
        else:
            with open(argument, "rb") as stream:
                content = stream.read(_LARGEST_FILE_BYTES + 1)
    except OSError as error:
        if len(hex_digits(argument) or "") >= 2 * _UNAMBIGUOUS_BYTES:
            raise InputError(f"give the {what} as a file, or as - for standard input") from None
        raise InputError(f"cannot read the {what} from {argument}: {error.strerror}") from None
    if len(content) > _LARGEST_FILE_BYTES:
        raise InvalidKeyError(f"{argument} is far too long for a {what}")
    return content


def _text(content: bytes) -> str:
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if wide else "utf-8", errors="replace")
