"""No compiler setting gives the C field code a branch or an address that depends on a value."""

import pytest

from support.routines import PREFIX, ROUTINE_CALLS, divsteps_sources, memcheck, routine_sources, seeded_prime
from veluforge.backends.portable.sources import portable_routines

DIVSTEPS_CALLS = ["call_invert(x0, x1)", "x0[0] = (uint64_t)call_legendre(x1)"]
SETTINGS = ["-O1", "-O2", "-O3", "-Os", "-O2 -flto", "-O2 -DWORD_PLAIN_C", "-O3 -DWORD_PLAIN_C"]

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("bits", [9, 128, 511, 1088])
def test_portable_routines_and_divsteps(tmp_path, bits, setting, compiler):
    p = seeded_prime(bits)
    sources = routine_sources(p, portable_routines(PREFIX, p)) | divsteps_sources(p)
    assert memcheck(tmp_path, p, sources, ROUTINE_CALLS + DIVSTEPS_CALLS, compiler, setting.split()) == ""


def test_a_secret_branch_is_noticed(tmp_path):
    leak = "if (x0[0] & 1) *(volatile uint64_t *)x1 = 0"
    assert "uninitialised" in memcheck(tmp_path, 419, {}, [leak], None, [])
