/* The counter-based generator behind all noise: any element of any stream costs the same, so
 * threads and resumed runs need no state. */
#ifndef PITH_KERNELS_PHILOX_H
#define PITH_KERNELS_PHILOX_H

#include "kernels/table.h"

#define R123_USE_SSE 0
#include <Random123/philox.h>

/* 128 random bits. */
static inline __attribute__((always_inline)) philox4x32_ctr_t
pith_random_bits(pith_noise stream, uint32_t counter_high, uint32_t counter_low)
{
    philox4x32_key_t key = {{(uint32_t)stream.seed, (uint32_t)(stream.seed >> 32)}};
    philox4x32_ctr_t counter = {{counter_low, counter_high, (uint32_t)stream.step,
                                 (uint32_t)(stream.step >> 32) << 8 | stream.purpose}};
    return philox4x32(counter, key);
}

#endif
