/* Makes the protocol call that its arguments name, and prints each output, or the error's number.
 * Bytes are in hexadecimal, and an exponent takes two, little-endian. Define BSIDH for that family. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include HEADER

#define MOST_BYTES 2048

static uint8_t first[MOST_BYTES], second[MOST_BYTES], out[MOST_BYTES], other[MOST_BYTES];

static void parse(uint8_t *bytes, const char *text)
{
    for (size_t i = 0; i < MOST_BYTES && sscanf(text + 2 * i, "%2hhx", &bytes[i]) == 1; i++) {
    }
}

static void show(int status, const uint8_t *bytes, size_t count)
{
    if (status)
        printf("error %d", status);
    for (size_t i = 0; !status && i < count; i++)
        printf("%02x", bytes[i]);
    printf("\n");
}

#ifdef BSIDH
static void call(const char *name, unsigned side)
{
    if (!strcmp(name, "public"))
        show(P(bsidh_public_key)(NULL, out, first, side), out, UPPER(BSIDH_PUBLIC_KEY_BYTES));
    if (!strcmp(name, "shared"))
        show(P(bsidh_shared_secret)(NULL, out, first, second, side), out, UPPER(BSIDH_SECRET_BYTES));
    if (!strcmp(name, "keygen")) {
        int status = P(bsidh_keygen)(NULL, out, other, side);
        show(status, out, UPPER(BSIDH_PRIVATE_KEY_BYTES));
        show(status, other, UPPER(BSIDH_PUBLIC_KEY_BYTES));
    }
}
#else
static int act(void)
{
    int32_t exponents[UPPER(DEGREE_COUNT)];
    for (size_t i = 0; i < UPPER(DEGREE_COUNT); i++)
        exponents[i] = ((second[2 * i] | second[2 * i + 1] << 8) ^ 0x8000) - 0x8000;
    P(fp) a;
    P(curve) domain, codomain;
    int status = P(fp_from_bytes)(&a, first);
    P(curve_from_a)(&domain, &a);
    if (status || (status = P(action_vartime)(NULL, &codomain, &domain, exponents)))
        return status;
    P(curve_to_a)(&a, &codomain);
    P(fp_to_bytes)(out, &a);
    return 0;
}

static void call(const char *name, unsigned test)
{
    if (!strcmp(name, "action"))
        show(act(), out, UPPER(PUBLIC_KEY_BYTES));
    if (!strcmp(name, "public"))
        show(P(public_key)(NULL, out, first), out, UPPER(PUBLIC_KEY_BYTES));
    if (!strcmp(name, "shared"))
        show(P(shared_secret)(NULL, out, first, second), out, UPPER(SHARED_SECRET_BYTES));
    if (!strcmp(name, "keygen") || !strcmp(name, "seed")) {
        int status =
            *name == 'k' ? P(keygen)(NULL, out, other) : P(keygen_from_seed)(NULL, out, other, first);
        show(status, out, UPPER(PRIVATE_KEY_BYTES));
        show(status, other, UPPER(PUBLIC_KEY_BYTES));
    }
    if (!strcmp(name, "supersingular")) {
        P(fp) a;
        int status = P(fp_from_bytes)(&a, first);
        show(status ? status : P(check_supersingular)(NULL, &a, test), out, 0);
    }
}
#endif

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    parse(first, argv[2]);
    parse(second, argv[3]);
    call(argv[1], (unsigned)atoi(argv[4]));
}
