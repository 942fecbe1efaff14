/* Kernels for the analysis of codes. They are part of each table. */
#ifndef PITH_KERNELS_EMBEDDING_H
#define PITH_KERNELS_EMBEDDING_H

#include <stddef.h>

typedef struct pith_embedding_kernels {
    float (*squared_distance)(const float *a, const float *b, size_t count);
} pith_embedding_kernels;

#endif
