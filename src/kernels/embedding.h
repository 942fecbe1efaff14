/* Kernels for neighbour search and t-SNE. They are part of each table. */
#ifndef PITH_KERNELS_EMBEDDING_H
#define PITH_KERNELS_EMBEDDING_H

#include <stddef.h>
#include <stdint.h>

#define PITH_QUERIES 8 /* points whose distances one pass over a set finds */
#define PITH_LINKS_AHEAD 512

typedef struct pith_place {
    float x, y;
} pith_place;

/* Weighted places; each array is [count]. */
typedef struct pith_masses {
    const float *x, *y, *mass;
    size_t count;
} pith_masses;

typedef struct pith_embedding_kernels {
    /* Of `count` points held as columns[dimensions][stride]: out[q * stride + i] is the squared
     * distance from point first + q to point i, for q below PITH_QUERIES. `stride` is a multiple of
     * 16, and at least `count` and first + PITH_QUERIES; whole vectors are read and written. */
    void (*distances)(const float *columns, size_t stride, size_t dimensions, size_t count,
                      size_t first, float *out);
    /* The first i with x[i] < limit, or `count`. */
    size_t (*first_below)(const float *x, size_t count, float limit);

    /* Below, d is a place minus another, and q = 1 / (1 + |d|^2). */

    /* The sum of weights[i] * q * d, from xy[others[i]] to `at`. Both arrays go on for
     * PITH_LINKS_AHEAD entries past `count`, with valid indices: those are fetched early. */
    pith_place (*attract)(const pith_place *xy, pith_place at, const uint32_t *others,
                          const float *weights, size_t count);
    /* Adds to pushes[i] the sum of mass * q^2 * d, from the masses to at[i]. Returns the sum of
     * mass * q over all `count` places. */
    float (*repel)(const pith_masses *masses, const pith_place *at, pith_place *pushes,
                   size_t count);
} pith_embedding_kernels;

#endif
