/* A seeded shuffle that needs no memory: any position is computed on its own. */
#ifndef PITH_KERNELS_PERMUTATION_H
#define PITH_KERNELS_PERMUTATION_H

#include "kernels/table.h"

/* All zeros is the identity. */
typedef struct pith_permutation {
    uint64_t count;
    unsigned low_bits, high_bits;
    uint32_t keys[8];
} pith_permutation;

pith_permutation pith_new_permutation(size_t count, pith_noise stream);

size_t pith_permute(const pith_permutation *permutation, size_t position);

#endif
