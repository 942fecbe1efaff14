/* A Feistel network over the next power of two, applied again until the result is in range. */
#include "kernels/permutation.h"

#include "base/sizes.h"
#include "kernels/philox.h"

#include <string.h>

enum { LEAST_BITS = 6 }; /* a smaller network reaches too few of the orders */

pith_permutation pith_new_permutation(size_t count, pith_noise stream)
{
    unsigned bits = LEAST_BITS;
    while (bits < 63 && UINT64_C(1) << bits < count)
        bits++;
    pith_permutation p = {.count = count, .low_bits = bits / 2, .high_bits = bits - bits / 2};
    for (size_t i = 0; i < COUNT_OF(p.keys); i += 4) {
        philox4x32_ctr_t random = pith_random_bits(stream, 0, (uint32_t)i);
        memcpy(p.keys + i, random.v, sizeof random.v);
    }
    return p;
}

/* `bits` well-mixed bits. */
static uint64_t scramble(uint64_t half, uint32_t key, unsigned bits)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t x = (half << 32 | key) * golden_ratio;
    return (x ^ x >> 29) * golden_ratio >> (64 - bits);
}

size_t pith_permute(const pith_permutation *p, size_t position)
{
    if (p->count == 0)
        return position;
    uint64_t index = position;
    do {
        uint64_t high = index >> p->low_bits, low = index - (high << p->low_bits);
        for (size_t round = 0; round < COUNT_OF(p->keys); round += 2) {
            high ^= scramble(low, p->keys[round], p->high_bits);
            low ^= scramble(high, p->keys[round + 1], p->low_bits);
        }
        index = high << p->low_bits | low;
    } while (index >= p->count);
    return (size_t)index;
}
