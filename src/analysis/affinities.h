/* t-SNE's picture of the input: how likely each pair of points is to be neighbours. */
#ifndef PITH_ANALYSIS_AFFINITIES_H
#define PITH_ANALYSIS_AFFINITIES_H

#include "analysis/points.h"
#include "analysis/workspace.h"

/* A symmetric sparse matrix that sums to 1. Row i holds entries starts[i] .. starts[i + 1] - 1. */
typedef struct affinities {
    size_t *starts;
    uint32_t *others;
    float *weights;
} affinities;

/* Needs two rows or more. The arrays belong to the workspace. */
pith_status pith_find_affinities(analysis_workspace *workspace, point_set points, double perplexity,
                                 affinities *result);

#endif
