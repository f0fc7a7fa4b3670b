"""Keys pass to and from highctidh, CIRCL, and Castryck and Decru's curve model."""

import hashlib
import json

import pytest

from support.libraries import VECTORS, library, vectors
from veluforge import InvalidKeyError

RECORDED = {case["peer"]: case for case in json.loads((VECTORS / "interop.json").read_text())}
SIZES = (511, 512, 1024, 2048)


def like_highctidh(size):
    return library("ctidh-512", keyspace="220") if size == 511 else library(f"ctidh-{size}")


def hashed(secret):
    return hashlib.shake_256(secret).digest(len(secret))


@pytest.mark.parametrize("size", SIZES)
def test_recorded_keys_of_highctidh(size):
    lib, case = like_highctidh(size), RECORDED[f"highctidh{size}"]
    private, public = bytes.fromhex(case["sk"]), bytes.fromhex(case["pk"])
    assert lib.public_key(private) == public
    assert lib.decode_public_key(public) == int(case["A"], 16)
    if "dh_self" in case:
        assert hashed(lib.shared_secret(private, public)).hex() == case["dh_self"]


@pytest.mark.parametrize("size", SIZES)
def test_fresh_exchange_with_highctidh(size):
    peer = pytest.importorskip("highctidh", reason="highctidh is in the dev extra").ctidh(size)
    lib = like_highctidh(size)
    our_private, our_public = lib.keygen()
    their_private = peer.generate_secret_key()
    their_public = peer.derive_public_key(their_private)
    theirs = peer.dh(their_private, peer.public_key_from_bytes(our_public))
    assert hashed(lib.shared_secret(our_private, bytes(their_public))) == theirs
    assert lib.public_key(bytes(their_private)) == bytes(their_public)
    assert bytes(peer.derive_public_key(peer.private_key_from_bytes(our_private))) == our_public


def test_circl():
    lib, case = library("csidh-512"), RECORDED["circl"]
    private = lib.from_circl(bytes.fromhex(case["sk"]))
    assert list(lib.decode_private_key(private).values()) == case["e"]
    assert lib.public_key(private).hex() == case["pk"]
    assert lib.to_circl(private).hex() == case["sk"]
    with pytest.raises(InvalidKeyError, match="degree 3 must be from -5 to 5"):
        lib.from_circl(b"\x80" + bytes(36))
    batched = like_highctidh(512)
    with pytest.raises(InvalidKeyError, match="CIRCL's exponents"):
        batched.to_circl(batched.encode_private_key({3: 9}))


def are_isomorphic(p, first, second):
    """Over F_p, for curves y² = x³ + ax² + bx with j other than 0 and 1728."""
    (c4, c6), (d4, d6) = ((a * a - 3 * b, a * (2 * a * a - 9 * b)) for a, b in (first, second))
    return (c4**3 * d6**2 - d4**3 * c6**2) % p == 0 and pow(c4 * c6 * d4 * d6, p // 2, p) == 1


@pytest.mark.parametrize("name", ["toy-csurf-54", "csurf-512"])
def test_castryck_and_decru(name):
    lib = library(name)
    assert lib.from_castryck_decru(0) == lib.start_A
    for exponents in ({2: 1}, {2: -4, 3: 1}, {5: 2, 7: -1}):
        a = lib.action(lib.start_A, exponents)
        b = lib.to_castryck_decru(a)
        assert are_isomorphic(lib.p, (a, 1), (b, -1))
        assert lib.from_castryck_decru(b) == a
        assert lib.from_castryck_decru(lib.p - b) == lib.action(
            lib.start_A, {d: -e for d, e in exponents.items()}
        )


def test_castryck_and_decru_on_every_curve():
    lib, keys = library("toy-csurf-839"), vectors("supersingular", "toy-csurf-839")["all_valid_keys"]
    found = []
    for b in range(lib.p):
        try:
            a = lib.from_castryck_decru(b)
        except InvalidKeyError:
            continue
        if lib.validate(a):
            assert lib.to_castryck_decru(a) == b
            found.append(a)
    assert sorted(found) == keys
    for a in (0, 2, lib.p - 2, lib.p - keys[0]):
        with pytest.raises(InvalidKeyError, match="surface"):
            lib.to_castryck_decru(a)
