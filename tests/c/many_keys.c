/* The calls for many keys. Threads must give the known verdicts, and leave the hooks to the caller.
 * Arguments: a file of records (a verdict byte, then a public key), the number of keys, and the number of runs. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include HEADER
#include "check.h"

enum { PUBLIC = UPPER(PUBLIC_KEY_BYTES), PRIVATE = UPPER(PRIVATE_KEY_BYTES), PAIRS = 24 };

static pthread_t caller;
static atomic_int hooks_elsewhere;

static int note_thread(void *user, uint64_t done, uint64_t total)
{
    (void)user, (void)done, (void)total;
    hooks_elsewhere += !pthread_equal(pthread_self(), caller);
    return 0;
}

static const P(context) TWO_THREADS = {.threads = 2, .progress = note_thread};

static void exchange_many(void)
{
    static uint8_t private_keys[PAIRS][PRIVATE], public_keys[PAIRS][PUBLIC];
    static uint8_t secrets[PAIRS][UPPER(SHARED_SECRET_BYTES)], alone[PUBLIC];
    int statuses[PAIRS];
    CHECK(P(keygen_many)(&TWO_THREADS, *private_keys, *public_keys, PAIRS) == 0);
    CHECK(P(shared_secrets)(&TWO_THREADS, statuses, *secrets, *private_keys, *public_keys, PAIRS) == 0);
    for (size_t n = 0; n < PAIRS; n++) {
        CHECK(P(public_key)(NULL, alone, private_keys[n]) == 0 && memcmp(alone, public_keys[n], PUBLIC) == 0);
        CHECK(P(shared_secret)(NULL, alone, private_keys[n], public_keys[n]) == 0);
        CHECK(statuses[n] == 0 && memcmp(alone, secrets[n], sizeof *secrets) == 0);
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 4 && P(has_threads)());
    size_t count = (size_t)atol(argv[2]), wrong = 0, valid = 0;
    uint8_t *keys = malloc(count * PUBLIC), *verdicts = malloc(count);
    int *statuses = malloc(count * sizeof *statuses);
    FILE *file = fopen(argv[1], "rb");
    for (size_t n = 0; n < count; n++)
        CHECK(fread(verdicts + n, 1, 1, file) == 1 && fread(keys + n * PUBLIC, PUBLIC, 1, file) == 1);
    fclose(file);

    caller = pthread_self();
    for (int runs = atoi(argv[3]); runs > 0; runs--) {
        CHECK(P(validate_many)(&TWO_THREADS, statuses, keys, count) == 0);
        for (size_t n = 0; n < count; n++) {
            valid += statuses[n] == 0;
            wrong += (statuses[n] == 0) != verdicts[n];
        }
    }
    exchange_many();
    printf("%zu valid, %zu wrong, %d hooks on other threads\n", valid, wrong, hooks_elsewhere);
    free(keys), free(verdicts), free(statuses);
}
