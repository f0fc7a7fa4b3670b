"""Macros that follow the compiler's control-flow protection flags. Without those flags they are empty.

Each processor's macros define LANDING_PAD, and FEATURES with FEATURE_PROPERTY if there is anything to mark.
"""

X86_MACROS = """\
/* -fcf-protection: bit 0 asks for landing pads, and bit 1 for a shadow stack, which needs no code. */
#if defined(__CET__) && !defined(__APPLE__)
#define FEATURE_PROPERTY 0xc0000002
#define FEATURES (__CET__ & 3)
#endif
#if defined(__CET__) && (__CET__ & 1)
#define LANDING_PAD endbr64
#else
#define LANDING_PAD
#endif
"""

AARCH64_MACROS = """\
/* -mbranch-protection: landing pads, signed return addresses, and a guarded stack, which needs no code. */
#if defined(__ARM_FEATURE_BTI_DEFAULT)
#define BTI 1
#define LANDING_PAD bti c
#else
#define BTI 0
#define LANDING_PAD
#endif
#if !defined(__ARM_FEATURE_PAC_DEFAULT) || defined(__APPLE__)
#define PAC 0
#define SIGN_RETURN
#define CHECK_RETURN
#elif __ARM_FEATURE_PAC_DEFAULT & 2
#define PAC 2
#define SIGN_RETURN .cfi_b_key_frame; pacibsp; .cfi_negate_ra_state
#define CHECK_RETURN autibsp; .cfi_negate_ra_state
#else
#define PAC 2
#define SIGN_RETURN paciasp; .cfi_negate_ra_state
#define CHECK_RETURN autiasp; .cfi_negate_ra_state
#endif
#if defined(__ARM_FEATURE_GCS_DEFAULT)
#define GCS 4
#else
#define GCS 0
#endif
#if (BTI | PAC | GCS) && !defined(__APPLE__)
#define FEATURE_PROPERTY 0xc0000000
#define FEATURES (BTI | PAC | GCS)
#endif
"""

PROPERTY_NOTE = """\
/* A link keeps a protection only if every object is marked with it. */
#ifdef FEATURES
    .section .note.gnu.property, "a", @note
    .p2align 3
    .long 4, 16, 5 /* the sizes of the name and of the rest, and NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long FEATURE_PROPERTY, 4, FEATURES, 0
#endif
"""
