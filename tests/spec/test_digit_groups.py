"""One number in pieces is joined, and a row of numbers never is."""

import math
import re

import pytest
import sympy

from veluforge.cli.key_files import read_key
from veluforge.errors import InvalidKeyError, SpecError
from veluforge.spec import read_spec

M127 = 2**127 - 1
SQISIGN = 5 * 2**248 - 1
DEGREES = [*sympy.primerange(3, 374), 587]


def row(numbers, joint=" "):
    return joint.join(map(str, numbers))


@pytest.mark.parametrize("joint", [" ", "\n", "\t", ",", ", ", "  # a factor\n"])
@pytest.mark.parametrize(
    "factors",
    [
        [4, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 101],
        [4, *DEGREES],
        DEGREES,
        [4, 3, 5, 7],
        [4, 101, 103, 107, 109, 113, 127, 131],
        [4, 1009, 1013, 1019, 1021, 1031],
        [1031, 1021, 1019, 1013, 1009, 1033, 1024],
    ],
    ids=lambda factors: row(factors[:3]),
)
def test_a_list_is_refused_with_the_expression_meant(factors, joint, tmp_path):
    text = row(factors, joint)
    files = {"bare": text, "script.txt": f"p = {text};", "spec.toml": f'name = "a"\np = """{text}"""'}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
        with pytest.raises(SpecError, match="factors of p") as caught:
            read_spec(tmp_path / name)
        meant = re.search("write (.*?);", str(caught.value))[1]
        assert read_spec(meant).p == math.prod(factors) * (4 if factors is DEGREES else 1) - 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0x1A3\n3\n5\n7\n", "keep only that"),
        ("0x1A3\n101\n103\n", "keep only that"),
        ("0x1A3 105", "keep only that"),
        (f"{SQISIGN:#x}\n74\n", "keep only that"),
        (f"0x1A4\n{M127}", "no operator"),
        (f"{M127}\n{SQISIGN}", "no operator"),
        (f"251\n{SQISIGN}", "no operator"),
        (f"bits = 251\n{SQISIGN}", "no operator"),
        ("10 " * 12, "no operator"),
        ("4, 105", r"4\*105 - 1"),
        ("4,101,103", r"4\*101\*103 - 1"),
        ("419₁₀", "subscript"),
        ("419①", "subscript or mark"),
        ("419_{10}", "expected an operator"),
        ('p = 419\n[key_spaces.a]\nbounds = "10,100"', r"write \[10, 100\]"),
        ('p = 419\ndegrees = "3 5 7"', r"write \[3, 5, 7\]"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_other_neighbours_are_not_joined(text, message):
    with pytest.raises(SpecError, match=message):
        read_spec(text)


@pytest.mark.parametrize(
    ("text", "p"),
    [
        ("11,239", 11239),
        ("11 239", 11239),
        ("419,", 419),
        (r"1,\,000,\,003", 1000003),
        ("0x 1A3", 419),
        ("0x01 A3", 419),
        ("0x7FFF FFFF", 2**31 - 1),
        ("0x1 0001", 65537),
        ("0x2 1235", 0x21235),
        ("17014 11834 60469 23173\n16873 03715 88410 5727", M127),
        ("p = 170\n141183460469231731\n6873037158841057\n27", M127),
        ("ℓ₁ = 3  # see 419₁₀\np = 140·ℓ₁ − 1", 419),
    ],
)
def test_one_number_in_pieces(text, p):
    assert read_spec(text).p == p


def test_a_grouped_bound_that_is_no_list():
    assert read_spec('p = 419\n[key_spaces.a]\nbounds = "10,000"').key_spaces[0].bounds == 10000


@pytest.mark.parametrize("text", ["1 0 2 5 3 1", "0x1, 0x2a3, 0xff", "1, 255, 17", "1:2:a3:ff", "100\n200"])
def test_a_list_of_numbers_is_not_a_key(text, tmp_path):
    (tmp_path / "key").write_text(text)
    with pytest.raises(InvalidKeyError, match="list of numbers"):
        read_key(str(tmp_path / "key"), "key", 3)
    with pytest.raises(InvalidKeyError, match="list of numbers"):
        read_key(text, "key", 3, allow_literal=True)


def test_a_key_may_be_wrapped_within_a_byte():
    key = bytes(range(64))
    assert read_key(f"0x{key.hex()[:77]}\n{key.hex()[77:]}\n", "key", 64, allow_literal=True) == key
