/* Seeded draws, one after another, that are the same on every machine. */
#ifndef PITH_ANALYSIS_RANDOM_H
#define PITH_ANALYSIS_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Each use has a sequence of its own. */
typedef enum random_use {
    RANDOM_SUBSAMPLE,
    RANDOM_PCA,
    RANDOM_NEIGHBOURS,
    RANDOM_TSNE,
    RANDOM_CLUSTERS,
    RANDOM_MIXTURE,
    RANDOM_REJECTION
} random_use;

/* Start one as {seed, use, 0}. */
typedef struct random_source {
    uint64_t seed;
    random_use use;
    uint64_t drawn;
} random_source;

double pith_draw_uniform(random_source *source); /* in [0, 1) */
double pith_draw_normal(random_source *source);
size_t pith_draw_below(random_source *source, size_t limit);

/* An index below `count`, with chances in proportion to `weights`; 0 if they are all 0. */
size_t pith_draw_weighted(random_source *source, const double *weights, size_t count);

#endif
