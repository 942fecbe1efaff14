/* What fitting a Gaussian mixture and drawing from it share. */
#ifndef PITH_ANALYSIS_MIXTURE_H
#define PITH_ANALYSIS_MIXTURE_H

#include "analysis/points.h"
#include "analysis/workspace.h"

/* Refuses a mixture whose sizes, weights or means cannot be used. */
pith_status pith_mixture_check(const pith_mixture *mixture, pith_error *error);

/* Writes the lower Cholesky factor of each covariance into factors[components][d][d], or refuses
 * one that is not positive definite. */
pith_status pith_mixture_factor(const pith_mixture *mixture, const pith_analysis_options *options,
                                double *factors, pith_error *error);

/* pith_mixture_sample with the seed of `options`, which can cancel it. */
pith_status pith_mixture_draw(const pith_mixture *mixture, size_t rows,
                              const pith_analysis_options *options, float *points,
                              pith_error *error);

/* Seeded k-means. shares[clusters][rows] gets 1 where the row belongs to the cluster, else 0. */
pith_status pith_find_clusters(analysis_workspace *workspace, point_set points, size_t clusters,
                               double *shares);

#endif
