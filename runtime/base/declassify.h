/* The only way from a secret to a branch or an address. Each reason says why its value tells nothing of a
 * key. */
#ifndef VELUFORGE_BASE_DECLASSIFY_H
#define VELUFORGE_BASE_DECLASSIFY_H

#include <stdint.h>

typedef enum {
    /* Whether an input is refused. The result of the call says so anyway, and all valid inputs give the
     * same. */
    PUBLIC_REFUSAL,
    /* Whether a random draw was out of a public range. The draw that is kept is independent of those
     * rejected. */
    PUBLIC_REJECTION,
    /* Whether a batch can take its step. The coin gives this the same probability whichever degree is
     * chosen. */
    PUBLIC_STEP,
    /* The random bytes that test a public curve. They are drawn apart from all others. */
    PUBLIC_CHALLENGE,
    /* The coefficient of a new public key, for the search for its point seed. */
    PUBLIC_KEY,
    /* Whether a point has the order that the caller gave. As for a refusal, the result says so anyway. */
    PUBLIC_ORDER
} public_reason;

#ifdef VELUFORGE_SECRECY_CHECK
/* The checking program supplies this, to log the value and to tell valgrind. A step's subject is its
 * batch. */
uint64_t veluforge_declassified(uint64_t value, unsigned reason, uint64_t subject);
#define declassified veluforge_declassified
#else
#define declassified(value, reason, subject) ((void)(subject), (value))
#endif

#endif
