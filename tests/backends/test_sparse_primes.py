"""The shorter reductions of primes with a run of zeros or ones: proved, run, and really shorter."""

import random

import pytest

from support.linking import failures, link, needs_cpu
from support.routines import NAMED_PRIMES, PREFIX, Compiled, check_contract, edge_operands, routine_sources
from veluforge.backends.assembly.sparse import sparse_form
from veluforge.backends.x86.listing import field_assembly, sparse_modulus


def modulus(limbs, gap, low, spare=2):
    """No kernel needs its modulus to be prime."""
    bits = 64 * (limbs - gap) - spare
    high = random.Random(limbs).getrandbits(bits) | 1 << bits - 1 | 1 if gap < limbs else 1
    return (high << 64 * gap) + low


SHAPES = {
    "5*2^248-1": 5 * 2**248 - 1,
    "27*2^500-1": 27 * 2**500 - 1,
    "2^448-2^224-1": 2**448 - 2**224 - 1,
    "2^255-19": 2**255 - 19,
    "2^256-189": 2**256 - 189,
    "2^500+55": 2**500 + 55,
    "2^512+75": 2**512 + 75,
    "15*2^1004-1": 15 * 2**1004 - 1,
    "2^1024-105": 2**1024 - 105,
    "2^1000+297": 2**1000 + 297,
    "one limb of ones": NAMED_PRIMES["sqisign-r1-level1"],
    "loops": modulus(23, 5, -1, spare=0),
    "loops and the widest low": modulus(25, 9, 1 - 2**64),
}


@pytest.mark.parametrize(
    ("p", "parts"),
    [
        (5 * 2**248 - 1, (5 << 56, 3, -1)),
        (2**500 + 55, (1 << 52, 7, 55)),
        (2**256 - 189, (1, 4, -189)),
        (3 * 2**64 - 1, (3, 1, -1)),
        (2**64 + 13, None),
        (2**61 - 1, None),
        (NAMED_PRIMES["csidh-512"], None),
    ],
)
def test_forms(p, parts):
    form = sparse_form(p)
    assert (form and (form.high, form.gap, form.low)) == parts


@pytest.mark.parametrize("name", SHAPES)
def test_proved(tmp_path, name):
    p = SHAPES[name]
    assert sparse_modulus(p)
    assert failures(link(tmp_path, field_assembly(PREFIX, p)), p) == {}


@needs_cpu
@pytest.mark.parametrize("name", SHAPES)
def test_agree_with_integers(tmp_path, name):
    p = SHAPES[name]
    sources = routine_sources(p, '#include "kernels.h"\n')
    (tmp_path / "assembly.S").write_text(field_assembly(PREFIX, p))
    check_contract(Compiled(tmp_path, p, sources, flags=["assembly.S"]), edge_operands(p, 2))


def test_karatsuba_over_a_sparse_half(tmp_path):
    p = modulus(96, 6, -1)
    assembly = field_assembly(PREFIX, p)
    assert "_part_redc_48:" in assembly and ".Lp_high" in assembly
    assert failures(link(tmp_path, assembly), p) == {}


@pytest.mark.parametrize(("p", "limbs"), [(5 * 2**248 - 1, 4), (27 * 2**500 - 1, 8)])
def test_a_reduction_takes_one_product_a_limb(p, limbs):
    def products(**options):
        text = field_assembly(PREFIX, p, **options)
        return text[text.index(f"{PREFIX}_kernel_mul:") : text.index(f"END({PREFIX}_kernel_mul)")].count(
            "mulx"
        )

    assert (products(), products(generic=True)) == (limbs * limbs + limbs, 2 * limbs * limbs)


@pytest.mark.slow
@pytest.mark.parametrize("limbs", [*range(2, 13), 17, 33])
def test_a_sample_of_all_shapes(tmp_path, limbs):
    gaps = {gap for gap in (1, 2, 4, 6, 8, limbs - 3, limbs - 2, limbs - 1, limbs) if 0 < gap <= limbs}
    lows = (-1, -3, 1 - 2**64, 1, 2**64 - 1)
    moduli = {modulus(limbs, gap, low, spare) for gap in gaps for low in lows for spare in (0, 1, 63)}
    sparse = sorted(filter(sparse_modulus, moduli))
    for p in random.Random(limbs).sample(sparse, min(len(sparse), 16)):
        assert failures(link(tmp_path, field_assembly(PREFIX, p)), p) == {}, hex(p)


@pytest.mark.slow
@pytest.mark.parametrize(("gap", "low"), [(143, -1), (40, -1), (10, -1), (144, -3), (70, 55)])
def test_the_largest_size(tmp_path, gap, low):
    p = modulus(144, gap, low)
    assert failures(link(tmp_path, field_assembly(PREFIX, p)), p) == {}
