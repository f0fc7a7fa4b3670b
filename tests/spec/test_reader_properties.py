"""Any input gives a value or a named error, and whatever is written in a supported way reads back."""

import contextlib
import io
import json
import sys
import textwrap
from datetime import timedelta
from pathlib import Path
from unittest import mock

import gmpy2
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from veluforge.cli.key_files import read_key
from veluforge.errors import VeluforgeError
from veluforge.plan.record import parse_record
from veluforge.spec import read_spec
from veluforge.spec.expression import Evaluator

# The deadline catches runaway work only.
seeded = settings(
    derandomize=True,
    database=None,
    max_examples=150,
    deadline=timedelta(seconds=60),
    suppress_health_check=[HealthCheck.too_slow],
)
RECORD = (Path(__file__).parents[1] / "fixtures" / "record-format-1.json").read_text()
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
line_ends = st.sampled_from(["\n", "\r\n", "\r"])
primes = (
    st.integers(2, 600)
    .flatmap(lambda bits: st.integers(2 ** (bits - 1), 2**bits))
    .map(lambda start: int(gmpy2.next_prime(start)))
)
pieces = st.sampled_from(
    [
        *"()[]{}^*/+-=;:,.·…²₁\\\n _x#$'\"p",
        *("0x", "<<", "...", "prod(", "primes(", "next_prime(", "primes_first_n(", r"\frac", r"\cdot"),
    ]
)
numbers = st.integers(0, 999) | st.integers(0, 2**200)
expressions = st.lists(pieces | numbers.map(str) | st.text(max_size=2), max_size=20).map("".join)
rows = st.builds(
    lambda start, joint, entries: start + joint.join(map(str, entries)),
    st.sampled_from(["", "0x", "0x ", "p = "]),
    st.sampled_from([" ", "\n", ",", ", "]),
    st.lists(numbers, max_size=30),
)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("137ij"), inner, max_size=2),
    max_leaves=4,
)


@contextlib.contextmanager
def only_named_errors(stdin=b""):
    try:
        with standard_input(stdin):
            yield
    except VeluforgeError as error:
        assert 0 < len(str(error)) < 500 and str(error).isprintable()


def standard_input(content):
    return mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


def may_be_a_list(text):
    """Groups are refused as ambiguous only if the first or the last is prime."""
    first, *rest = text.replace(",", " ").split()
    ends = [int(first, 0), *(int(last) for last in rest[-1:] if last.isdigit())]
    return bool(rest) and any(map(gmpy2.is_prime, ends))


@st.composite
def spellings(draw, p):
    twos = ((p + 1) & -(p + 1)).bit_length() - 1
    odd, width = (p + 1) >> twos, draw(st.integers(16, 80))
    forms = [
        *(str(p), hex(p), f"0X{p:X}", f"{p:_}", f"{p:#_x}", "0x " + f"{p:_X}".replace("_", " ")),
        *(f"{odd}*2^{twos} - 1", f"{odd} * 2**{twos}-1", f"({odd}<<{twos}) - 1"),
        *(rf"${odd} \cdot 2^{{{twos}}} - 1$", rf"\frac{{{2 * p}}}{{2}}", f"{odd}×2^{twos} – 1"),
        *(f"{odd}·2{str(twos).translate(SUPERSCRIPTS)} − 1", f"prod([{odd}] + [2]*{twos}) - 1"),
    ]
    grouped = [f"{p:,}", f"{p:,}".replace(",", " ")]
    if p >> 70:
        grouped += [textwrap.fill(str(p), width), textwrap.fill(hex(p), width), textwrap.fill(str(p), 5)]
    forms += [text for text in grouped if not may_be_a_list(text)]
    return draw(st.sampled_from(forms))


@seeded
@given(expressions | rows | st.text())
def test_any_expression(text):
    with only_named_errors():
        value = Evaluator().evaluate(text)
        assert all(type(entry) is int for entry in (value if isinstance(value, tuple) else [value]))


@settings(seeded, max_examples=400)
@given(st.data(), primes, encodings, line_ends)
def test_a_prime_reads_back(data, p, encoding, line_end):
    spelling = data.draw(spellings(p))
    frame = data.draw(st.sampled_from(["{}", "p := {};", "# Vélu\n{}\n", "name = 'a'\np = '''{}'''\n"]))
    text = frame.format(spelling).replace("\n", line_end)
    assert Evaluator().evaluate(spelling) == p
    is_encodable = text.encode(encoding, "ignore").decode(encoding) == text
    with standard_input(text.encode(encoding if is_encodable else "utf-8")):
        assert read_spec("-").p == p


@seeded
@given(st.lists(st.sampled_from([q for q in range(3, 3000) if gmpy2.is_prime(q)]), min_size=6), line_ends)
def test_a_list_of_factors_is_never_a_number(factors, line_end):
    for joint in (" ", ",", line_end):
        with pytest.raises(VeluforgeError, match="factors of p"):
            Evaluator().evaluate(joint.join(map(str, [4, *factors])))


@st.composite
def spec_files(draw):
    keys = st.sampled_from(["p", "name", "source", "family", "degrees", "trace", "key_spaces.a.bounds"])
    values = (expressions | rows).flatmap(lambda text: st.sampled_from([text, f'"{text}"', f"'''{text}'''"]))
    table = {"p": "419"} | draw(st.dictionaries(keys, values | json_values.map(json.dumps), max_size=2))
    return "\n".join(f"{key} = {value}" for key, value in table.items()).encode(draw(encodings), "replace")


@seeded
@given(spec_files() | st.binary())
def test_any_spec_file(content):
    spec = None
    with only_named_errors(content):
        spec = read_spec("-")
    assert spec is None or read_spec(spec.to_toml()) == spec


@st.composite
def changed_records(draw):
    table = document = json.loads(RECORD)
    key = draw(st.sampled_from(sorted(table)))
    while isinstance(table[key], dict) and table[key] and draw(st.integers(0, 4)):
        table = table[key]
        key = draw(st.sampled_from(sorted(table)))
    table[draw(st.sampled_from([key, key, "step_ticks", "5"]))] = draw(json_values)
    return json.dumps(document).encode(draw(encodings))


@seeded
@given(changed_records() | st.binary())
def test_any_record(content):
    record = None
    with only_named_errors():
        record = parse_record(content)
    assert record is None or parse_record(record.to_json().encode()) == record


@seeded
@given(primes, encodings)
def test_the_prime_of_a_record_reads_back(p, encoding):
    assert parse_record(json.dumps(json.loads(RECORD) | {"p": hex(p)}).encode(encoding)).p == p


@seeded
@given(st.binary() | st.builds(str.encode, st.text("0123afx ,:\n"), encodings), st.integers(1, 16))
def test_any_key_file(content, length):
    with only_named_errors(content):
        assert len(read_key("-", "key", length)) == length


@seeded
@given(st.binary(min_size=1, max_size=70), st.sampled_from(["", " ", ":", ", 0x", "\r\n"]), encodings)
def test_a_key_reads_back(key, joint, encoding):
    digits = joint.join(f"{byte:02x}" for byte in key)
    for content in (digits.encode(encoding), f"0x{digits.upper()}\n".encode(encoding), key + b"\x81"):
        expected = content if content == key + b"\x81" else key
        with standard_input(content):
            assert read_key("-", "key", len(expected)) == expected
