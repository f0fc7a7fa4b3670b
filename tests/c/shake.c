/* Prints 300 bytes of SHAKE256 for the messages 0, 1, 2, ... of each length up to 300, absorbed in two
 * pieces. */
#include <stdio.h>

#include "runtime/random/shake.h"

int main(void)
{
    uint8_t message[300];
    for (size_t length = 0; length < sizeof message; length++) {
        shake sponge = {0};
        message[length] = (uint8_t)length;
        shake_absorb(&sponge, message, length / 3);
        shake_absorb(&sponge, message + length / 3, length - length / 3);
        shake_finish(&sponge);
        for (int n = 0; n < 300; n++)
            printf("%02x", (unsigned)shake_squeeze(&sponge, 1));
        putchar('\n');
    }
}
