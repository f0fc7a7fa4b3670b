"""The ways in which people write a prime, and the ways in which they get it wrong."""

import io
import math
import random
import subprocess
import sys

import pytest
import sympy

from veluforge.errors import SpecError
from veluforge.parameters import derive
from veluforge.spec import read_spec
from veluforge.spec.expression import Evaluator
from veluforge.spec.integers import from_decimal, primes_between, to_decimal


def odd_primorial(stop):
    return math.prod(sympy.primerange(3, stop))


SQISIGN = 5 * 2**248 - 1
SIKE = 2**216 * 3**137 - 1
CSIDH = 4 * odd_primorial(374) * 587 - 1


def wrapped(text, width, joint="\n"):
    return joint.join(text[start : start + width] for start in range(0, len(text), width))


SPELLINGS = {
    SQISIGN: [
        *("5*2^248-1", "5 * 2**248 - 1", "(5<<248) - 1", "5x2^248-1", "5 x 2^248 - 1", "5(2^248)-1"),
        *(
            r"$5 \cdot 2^{248} - 1$",
            r"5\times 2^{248}-1",
            r"\(5\,\cdot\,2^{248}-1\)",
            r"\[ 5\cdot2^248-1. \]",
        ),
        *(r"$p_{251} = \left(5 \cdot 2^{248}\right) - 1$", r"\frac{10}{2}\times 2^{248}-1"),
        *("5·2^248−1", "5 × 2²⁴⁸ – 1", "5⋅2²⁴⁸—1", "5\u00a0∗\u20092^248\u202f‐\u200b1", "𝑝 ≔ ５·2ˆ248 − 1"),
        *("p = 5*2^248-1", "p := 5*2^248 - 1;", "5*2^248-1  # level I", "5*2^248\n  - 1", "5*2^248 \\\n- 1"),
        *(
            "f = 248; c = 5; p = c*2^f - 1",
            "f := 248;\r\n5*2^f - 1;\r\n",
            "10*2^248/2 - 1",
            "10*2^248//2 - 1",
        ),
        *(str(SQISIGN), f"{SQISIGN:,}", f"{SQISIGN:_}", f"{SQISIGN:,}".replace(",", "\u2009")),
        *(wrapped(str(SQISIGN), 30), wrapped(str(SQISIGN), 30, "\\\n"), f"p = {wrapped(str(SQISIGN), 30)};"),
        *(
            hex(SQISIGN),
            hex(SQISIGN).upper(),
            wrapped(hex(SQISIGN), 20),
            "0x " + wrapped(f"{SQISIGN:X}", 8, " "),
        ),
        *(rf"\texttt{{{SQISIGN:#x}}}", "p = " + wrapped(hex(SQISIGN), 32, "\r\n    ")),
    ],
    SIKE: ["2^216*3^137-1", "2^{216}3^{137}-1", "2²¹⁶3¹³⁷ − 1", "2^216 3^137 - 1"],
    CSIDH: [
        *("4*prod(primes(3,374))*587-1", "4*prod(list(primes(3, 374)) + [587]) - 1"),
        *("2*prod(primes_first_n(74))*587 - 1", "4*prod(primes_first_n(74)[1:] + [next_prime(577)]) - 1"),
        *("ells = [*primes(3, 374), 587]\np = 4*prod(ells) - 1", "2*prod(prime_range(374))*587-1"),
        *("4·3·5···373·587−1", "4 · 3 · 5 · · · 373 · 587 − 1", "4*3*5*...*373*587-1", "4·(3·5⋯373)·587−1"),
        *(r"4\cdot 3\cdot 5\cdots 373\cdot 587-1", "4×3×…×373×587−1", "4*prod([3, 5, ..., 373, 587]) - 1"),
    ],
}


@pytest.mark.parametrize(
    ("text", "p"), [pytest.param(text, p, id=ascii(text)[:40]) for p in SPELLINGS for text in SPELLINGS[p]]
)
def test_every_spelling_by_every_route(text, p, tmp_path, monkeypatch):
    assert read_spec(text).p == p
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert read_spec("-").p == p
    files = {"pasted.txt": text, "literal.toml": f"name = 'a'\np = '''{text}'''"}
    if "\n" not in text:
        files |= {"quoted.toml": f'name = "a"\np = "{text}"', "unquoted.toml": f'name = "a"\np = {text}'}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content.encode())
        assert read_spec(tmp_path / name).p == p, name


@pytest.mark.parametrize(
    "text", ["csidh-512", "CSIDH512", "Csidh_512", "CSIDH 512", "CSIDH‑512", " csidh-512\n"]
)
def test_names_in_any_style(text):
    assert read_spec(text).name == "csidh-512"


def test_scripts_and_unquoted_specs_are_told_apart():
    assert read_spec("degrees = [3, 5, 7]\np = 4*prod(degrees) - 1") == read_spec("toy-csidh-419")
    assert read_spec("p = 419\ndegrees = [3, 5]  # two degrees").degrees == (3, 5)
    assert "ignored 'degres'" in read_spec("p = 419\ndegres = [3, 5]").notes[0]


def test_an_ellipsis_is_echoed():
    spec = read_spec("4·3·5···373·587−1")
    assert spec == read_spec("csidh-512")
    assert "the 72 consecutive primes 5, 7, 11, 13, ..., 359, 367, 373" in spec.notes[0]


@pytest.mark.parametrize(
    ("text", "bits", "residue", "family"),
    [
        ("2^108*105*prod(primes(3,1410))//389-1", 2047, 7, "csurf"),
        ("2^64*prod(primes(3,1440))//1361-1", 2047, 7, "csurf"),
        ("2^387*7*41*prod(primes(3,1188))-1", 2047, 7, "csidh"),  # the built-in dctidh-194
        ("2^1664*1931*prod(primes(3,1724))//479-1", 4095, 7, "csurf"),
        ("0x1935BECE108DC6C0AAD0712181BB1A414E6A8AAA6B510FC29826190FE7EDA80F", 253, 7, "field"),
        ("5*2^248-1", 251, 7, "field"),
        ("65*2^376-1", 383, 7, "field"),
        ("27*2^500-1", 505, 7, "field"),
        ("3*2^324-1", 326, 7, "field"),
        ("593*2^474-1", 484, 7, "field"),
        ("317*2^628-1", 637, 7, "field"),
        ("117*2^374-1", 381, 7, "field"),
        ("77*2^566-1", 573, 7, "field"),
        ("33*2^503-1", 509, 7, "field"),
        ("15*2^1004-1", 1008, 7, "field"),
        ("51*2^2026-1", 2032, 7, "field"),
        ("63*2^4084-1", 4090, 7, "field"),
        ("2^129*3^164*5^18-1", 431, 7, "field"),
        ("2^256*3^324*5^36*547-1", 863, 7, "field"),
        ("4*prod(primes(3,44))*673-1", 64, 3, "csidh"),
        ("4*prod(primes(3,90))*6991-1", 128, 3, "csidh"),
    ],
)
def test_recent_proposals(text, bits, residue, family):
    parameters = derive(read_spec(text))
    assert parameters.p == eval(text.replace("^", "**"), {"prod": math.prod, "primes": sympy.primerange})
    assert (parameters.bits, parameters.p % 8, parameters.family) == (bits, residue, family)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2^216*3^137", "not prime; .*final -1 missing"),
        ("5*2^248+1", "not prime; .*other sign"),
        ("5*2^249-1", "not prime; check"),
        ("33·2503−1", r"not prime; .*PDF.* did you mean 33·2\^503-1"),
        ("2255 − 19", r"not prime; .*PDF.* did you mean 2\^255 - 19"),
        ("22163137 − 1", r"not prime; .*PDF.* did you mean 2\^216\*3\^137 - 1"),
        ("2510", r"not prime; .*PDF.* should 2510 be 2\^510"),
        ("5·2248−1", r"ambiguous.* 5·2\^248-1 .* 11239"),
        ("5·2 248−1", "no operator between '2' and '248'"),
        ("419\n839", "no operator"),
        ("561", "not prime"),
        ("3825123056546413051", "not prime"),
        ("2", "odd prime"),
        ("1", "not prime"),
        ("-7", "not prime"),
        ("", "empty"),
        ("5*2^248-", "ends too early"),
        ("(5*2^248-1", r"expected '\)'"),
        ("5.2^248-1", "not an integer"),
        ("7//2", "does not divide"),
        ("7/0", "by zero"),
        ("12/2(3)", "follows a division"),
        ("2^-1", "negative"),
        ("primes(3, 374)", "not a list"),
        ("prod(3)", "must be a list"),
        ("prod(3, 5)", "takes 1 argument"),
        ("4*prd(primes(3,374))-1", "did you mean prod"),
        ("ells = [3, 5]\np = 4*prod(ell) - 1", "did you mean ells"),
        ("p = 419\n839", "no operator"),
        ("p = 419; p + 1", "another value"),
        ("p = 420 - 1 = 419", "several sides"),
        ("prod([l for l in primes(9)])", "comprehensions"),
        ("[3, 5][2]", "outside"),
        ("4·3·5···375−1", "consecutive primes"),
        ("4·373···3−1", "consecutive primes"),
        ("4·3^2···13^2−1", "plain prime"),
        ("4·3·5···", "plain prime"),
        (r"4\prod_{i=1}^{74} \ell_i - 1", "which primes"),
        (f"{SQISIGN:x}", "put 0x"),
        ("f" * 40, "put 0x"),
        ("csidh-521", "did you mean csidh-512"),
        ("missing.toml", "cannot read"),
        ("specs/missing", "cannot read"),
        ("__import__('os')", "unexpected character"),
        ("exit(0)", "unknown function"),
        ("(1).__class__", "expected an operator"),
        # The limits.
        ("9^9^9^9", "limit"),
        ("1<<10^12", "limit"),
        ("3^100000", "limit"),
        ("2^32768+1", "limit is 32768"),
        ("9" * 200_000, "limit"),
        ("1+" * 200_000, "limit"),
        ("1x" * 100_000 + "1", "limit"),
        ("(" * 1000 + "3" + ")" * 1000, "nested"),
        ("-" * 1000 + "3", "nested"),
        ("2" + "^1" * 1000, "nested"),
        ("prod(primes(3, 10^12))", "limit"),
        ("prod(primes(3, 10^6))", "limit"),
        ("prod(primes_first_n(10^9))", "limit"),
        ("prod([1]*10^9)", "limit"),
        ("prod([]*10^100)", "limit"),
        ("next_prime(2^10000)", "at most"),
        ("a = 3;" + "a = a*a;" * 100, "limit"),
        ("a = [1];" + "a = [*a, *a];" * 100, "limit"),
        ("a = 3^40000;" + "b = a*a/a;" * 10_000, "limit"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(SpecError, match=message) as caught:
        derive(read_spec(text))
    assert len(str(caught.value)) < 300


def test_small_products_are_not_mistaken_for_lost_exponents():
    for factor in sympy.primerange(200, 3000):
        assert read_spec(f"4*3*{factor}-1").p == 12 * factor - 1


def test_decimals_beyond_pythons_limit(tmp_path):
    limit = sys.get_int_max_str_digits()
    p, digits = 10**5000 + 7, "1" + "0" * 4999 + "7"
    (tmp_path / "big.toml").write_text(f'name = "big"\np = {digits}  # it\'s long\n')
    for spec in (read_spec(digits), read_spec(p), read_spec(tmp_path / "big.toml")):
        assert spec.p == p
        assert digits in spec.to_toml()
        assert read_spec(spec.to_toml()) == spec
        assert "16610 bits" in repr(spec)
    assert sys.get_int_max_str_digits() == limit


@pytest.mark.slow
def test_a_prime_beyond_16384_bits_derives():
    parameters = derive(read_spec(to_decimal(2**19937 - 1)))
    assert (parameters.limbs, parameters.p_plus_1.powers) == (312, ((2, 19937),))


def test_integer_helpers():
    rng = random.Random(1)
    for digits in (1, 599, 600, 601, 1200, 1201, 4000):
        for value in (10**digits, 10**digits - 1, rng.randrange(10**digits)):
            assert (to_decimal(-value - 1), from_decimal(str(value))) == (str(-value - 1), value)
    for start in range(30):
        for stop in range(130):
            assert primes_between(start, stop) == list(sympy.primerange(start, stop))
    assert primes_between(2**24 - 999, 2**24) == list(sympy.primerange(2**24 - 999, 2**24))
    for count in [*range(70), 1000]:
        assert len(Evaluator().evaluate(f"primes_first_n({count})")) == count


def test_random_arithmetic_agrees_with_python():
    rng = random.Random(2)

    def grow(depth):
        if depth == 0:
            return rng.choice([str, hex])(rng.randrange(50))
        left, right = grow(depth - 1), grow(rng.randrange(depth))
        forms = ["{}+{}", "{}-{}", "{} * {}", "({})*-{}", "-({})**2-{}", "({})**2**1*{}", "({}<<3)+{}"]
        return rng.choice(forms).format(left, right)

    for _ in range(1500):
        text = grow(rng.randrange(5))
        assert Evaluator().evaluate(text) == Evaluator().evaluate(text.replace("**", "^")) == eval(text)


def test_fuzzed_expressions_give_a_spec_or_a_short_error():
    rng = random.Random(3)
    seeds = [text for texts in SPELLINGS.values() for text in texts]
    pieces = [
        *"()[]{}^*/+-=;:,.·…²\\\n\t\0 _x#$&'\"9٣\ud800",
        "0x",
        "<<",
        "prod",
        "primes",
        "p",
        r"\frac",
        "10^9",
    ]
    outcomes = set()
    for _ in range(6000):
        text = rng.choice(seeds)
        for _ in range(rng.randint(1, 3)):
            cut = rng.randrange(len(text) + 1)
            text = text[:cut] + rng.choice([*pieces, "", ""]) + text[cut + rng.randrange(3) :]
        try:
            spec = read_spec(text)
        except SpecError as error:
            assert len(str(error)) < 400 and str(error).isprintable(), text
            outcomes.add("refused")
        else:
            assert read_spec(spec.to_toml()) == spec
            outcomes.add("read")
    assert outcomes == {"read", "refused"}


def test_reading_a_spec_imports_no_number_theory():
    script = (
        "import sys; from veluforge.spec import read_spec;"
        "[read_spec(s).to_toml() for s in ('csidh-512', '5*2^248-1', '4*prod(primes(3,44))*673-1')];"
        "sys.exit('sympy' in sys.modules or 'gmpy2' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
