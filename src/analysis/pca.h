#ifndef PITH_ANALYSIS_PCA_H
#define PITH_ANALYSIS_PCA_H

#include "analysis/points.h"

/* pith_pca, which `options` can cancel. */
pith_status pith_principal_components(point_set points, const pith_analysis_options *options,
                                      float *xy, double *explained, pith_error *error);

#endif
