/* Between the coefficient A and the bytes of a public key, for every exchange whose keys are curves over F_p. */
#include "../field/fp_bytes.h"

void PREFIXED(public_key_from_a)(uint8_t public_key[FP_BYTES], const fp *a)
{
    fp copy = *a;
    fp_to_montgomery_bytes(public_key, &copy);
}

int PREFIXED(public_key_to_a)(fp *a, const uint8_t public_key[FP_BYTES])
{
    fp read;
    if (!fp_from_montgomery_bytes(&read, public_key))
        return ERROR_ENCODING;
    *a = read;
    return OK;
}
