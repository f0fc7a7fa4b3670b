/* Exchanges keys over two primes in one program. It is C and C++ at once. */
#include <stdio.h>
#include <string.h>

#include <csidh_512.h>
#include <toy_csidh_64.h>

#define EXCHANGE(prefix, PREFIX)                                                                                  \
    static int prefix##_agrees(void)                                                                              \
    {                                                                                                             \
        uint8_t mine[2][PREFIX##_PRIVATE_KEY_BYTES], open[2][PREFIX##_PUBLIC_KEY_BYTES];                          \
        uint8_t secret[2][PREFIX##_SHARED_SECRET_BYTES];                                                          \
        return !prefix##_keygen(NULL, mine[0], open[0]) && !prefix##_keygen(NULL, mine[1], open[1]) &&            \
               !prefix##_shared_secret(NULL, secret[0], mine[0], open[1]) &&                                      \
               !prefix##_shared_secret(NULL, secret[1], mine[1], open[0]) &&                                      \
               !memcmp(secret[0], secret[1], sizeof secret[0]);                                                   \
    }

EXCHANGE(csidh_512, CSIDH_512)
EXCHANGE(toy_csidh_64, TOY_CSIDH_64)

int main(void)
{
    puts(csidh_512_agrees() && toy_csidh_64_agrees() ? "agree" : "differ");
}
