"""Spec and key files open in every promised encoding, however short they are."""

import subprocess
import sys

import pytest

from veluforge.cli.key_files import read_key
from veluforge.errors import InvalidKeyError, SpecError
from veluforge.spec import read_spec

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
WESTERN = {"7": 7, "59": 59, "419": 419, "419\r\n": 419, "4·3·5·7-1": 419, "5·2²-1": 19, "4×105–1": 419}
OTHERS = {"5⋅2²⁴⁸—1": 5 * 2**248 - 1, "# Простое число\n419": 419, "𝑝 = 419 # 素数": 419}


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_short_specs(encoding, tmp_path):
    for text, p in (WESTERN if encoding == "cp1252" else WESTERN | OTHERS).items():
        (tmp_path / "p").write_bytes(text.encode(encoding))
        assert read_spec(tmp_path / "p").p == p, text


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_short_keys(encoding, tmp_path):
    for text in ("01ff", "01FF\r\n", "01\u00a0ff\n"):
        (tmp_path / "key").write_bytes(text.encode(encoding))
        assert read_key(str(tmp_path / "key"), "key", 2) == b"\1\xff", text


@pytest.mark.parametrize(
    "key", [b"12", b"\xff\xfe", bytes(8), b"\n" * 8, b"1\x002\x003\x004\x00", b"\xff\xfe\1\0\0\1\xff\0"]
)
def test_raw_keys_that_resemble_text(key, tmp_path):
    (tmp_path / "key").write_bytes(key)
    assert read_key(str(tmp_path / "key"), "key", len(key)) == key


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_too_few_digits_are_not_a_raw_key(encoding, tmp_path):
    content = "01ff02fe".encode(encoding)
    (tmp_path / "key").write_bytes(content)
    with pytest.raises(InvalidKeyError, match="8 hexadecimal digits"):
        read_key(str(tmp_path / "key"), "key", len(content))


@pytest.mark.parametrize("content", [b"419\n\0", b"419\n\0\0", "419".encode("utf-32-le"), b"\x81"])
def test_other_bytes_are_not_text(content, tmp_path):
    (tmp_path / "p").write_bytes(content)
    with pytest.raises(SpecError, match="not text"):
        read_spec(tmp_path / "p")


def test_names_and_expressions_do_not_import_the_decoder():
    script = (
        "import sys; from veluforge.spec import read_spec; read_spec('csidh-512'); read_spec('5*2^248-1');"
        "sys.exit('charset_normalizer' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
