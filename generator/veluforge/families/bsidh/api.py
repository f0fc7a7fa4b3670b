"""The C interface of smooth chains and of the broken B-SIDH exchange."""

from enum import IntEnum

from veluforge.api.core import CONTEXT, FieldTypes, field_types
from veluforge.api.model import (
    BYTE,
    GAP,
    SIZE,
    STATUS,
    UINT32,
    UINT64,
    UNSIGNED,
    Entry,
    Enumeration,
    Macro,
    Members,
    Section,
    Traits,
    function,
    reads,
    struct,
    table,
    writes,
)

PRIME_POWER = struct("prime_power", Members(UINT32, "prime exponent"))
SIDE = struct(
    "bsidh_side",
    Members(reads(PRIME_POWER), "factors", "of the degree"),
    Members(reads(BYTE), "degree", "laid out like a private key"),
    Members(reads(BYTE), "basis", "on the start curve, laid out like a public key"),
    Members(UINT32, "factor_count bits", "of the degree"),
)


class SideIndex(IntEnum):
    P_PLUS_1 = 0
    P_MINUS_1 = 1


def sections(traits: Traits) -> list[Section]:
    _, fp2 = field_types(traits)
    return [_chains(fp2), _exchange(traits, fp2)]


def _chains(fp2: FieldTypes) -> Section:
    order = {"order": reads(PRIME_POWER), "factors": SIZE}
    entries: list[Entry] = [
        PRIME_POWER,
        GAP,
        "The isogeny whose kernel the generator spans. `order` lists the factors of its order by ascending "
        "prime; 2 is allowed, and so is an exponent of 0. A generator of another order is refused. Images "
        "replace the points.\nAfter an error the outputs are untouched.\n"
        "Not constant time: it branches on whether the curve is singular and, at every link, on the kernel's "
        "order.",
        function(
            STATUS,
            "chain",
            context=reads(CONTEXT),
            codomain=writes(fp2.curve),
            points=writes(fp2.point),
            count=SIZE,
            curve=reads(fp2.curve),
            generator=reads(fp2.point),
            **order,
        ),
        "The scratch that it needs. The exchange below needs that of the side's factors and 3 points.",
        function(STATUS, "chain_bytes", bytes=writes(UINT64), context=reads(CONTEXT), count=SIZE, **order),
    ]
    return Section("Isogenies of smooth degree over F_p^2", entries)


def _exchange(traits: Traits, fp2: FieldTypes) -> Section:
    context = reads(CONTEXT)
    private = Macro("BSIDH_PRIVATE_KEY_BYTES", traits.fp_bytes)
    public = Macro("BSIDH_PUBLIC_KEY_BYTES", 6 * traits.fp_bytes)
    secret = Macro("BSIDH_SECRET_BYTES", 2 * traits.fp_bytes)
    entries: list[Entry] = [
        Enumeration("BSIDH_", SideIndex),
        GAP,
        "A private key is a little-endian k below its side's degree, for the kernel P + [k]Q. A public key "
        "is x(P), x(Q) and x(P - Q) of the other side, after that isogeny. The shared secret is a "
        "j-invariant, unhashed.",
        private,
        public,
        secret,
        GAP,
        SIDE,
        GAP,
        table("bsidh_sides", SIDE, len(SideIndex), defined_in="src/bsidh_constants.h"),
        GAP,
        "The start curve, and P, Q and P - Q for a basis of the side's torsion.",
        function(STATUS, "bsidh_start", curve=writes(fp2.curve), basis=writes(fp2.point, 3), side=UNSIGNED),
        "Not constant time: it draws until k is below the degree, and then makes the public key as below.",
        function(
            STATUS,
            "bsidh_keygen",
            context=context,
            private_key=writes(BYTE, private),
            public_key=writes(BYTE, public),
            side=UNSIGNED,
        ),
        "Not constant time: it branches on whether k is below the degree, and runs a chain on the secret "
        "kernel.",
        function(
            STATUS,
            "bsidh_public_key",
            context=context,
            public_key=writes(BYTE, public),
            private_key=reads(BYTE, private),
            side=UNSIGNED,
        ),
        "`side` is that of the private key. The other side's public key must be reduced, lie on a "
        "non-singular curve and give a kernel of full order. That does not show that it was made honestly.\n"
        "Not constant time, as above; whether it refuses a dishonest public key can depend on the private "
        "key.",
        function(
            STATUS,
            "bsidh_shared_secret",
            context=context,
            secret=writes(BYTE, secret),
            private_key=reads(BYTE, private),
            public_key=reads(BYTE, public),
            side=UNSIGNED,
        ),
    ]
    title = (
        "B-SIDH. BROKEN IN 2022: a public key gives away its private key. For benchmarks and research only."
    )
    return Section(title, entries)
