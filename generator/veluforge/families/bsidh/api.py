"""The C interface of the broken B-SIDH exchange."""

from enum import IntEnum

from veluforge.api.core import CONTEXT, FieldTypes, field_types
from veluforge.api.curves import PRIME_POWER
from veluforge.api.model import (
    BYTE,
    GAP,
    STATUS,
    UINT32,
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
    return [_exchange(traits, fp2)]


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
        "j-invariant, unhashed. A call needs the scratch of a chain of the side's factors with 3 points.",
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
        "Not constant time: it branches on whether k is below the degree.",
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
