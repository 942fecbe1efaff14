/* The figures that findings rest on, from a sample of the data. Each is NaN where it does not
 * apply. */
#ifndef PITH_ANALYSIS_MEASURES_H
#define PITH_ANALYSIS_MEASURES_H

#include "pith/analysis.h"

/* Sets diagnosis->explained and, for rows that are images of `shape`, diagnosis->sharpness. */
pith_status pith_measure_reconstructions(pith_model *model, const pith_data *data, pith_shape shape,
                                         const pith_analysis_options *options,
                                         pith_diagnosis *diagnosis, pith_error *error);

/* Whether any standardised cell, in all of the data, is far enough out to swamp a mean loss. */
pith_status pith_find_gross_outlier(pith_model *model, const pith_data *data,
                                    const pith_analysis_options *options, bool *found,
                                    pith_error *error);

/* Sets diagnosis->hole_share. */
pith_status pith_measure_holes(pith_model *model, const pith_data *data,

                               const pith_analysis_options *options, pith_diagnosis *diagnosis,
                               pith_error *error);

/* Whether two features are correlated by more than 0.5, beyond what chance gives. */
pith_status pith_find_correlation(pith_model *model, const pith_data *data,
                                  const pith_analysis_options *options, bool *correlated,
                                  pith_error *error);

/* Sets diagnosis->sample_mismatch and diagnosis->sample_spread. */
pith_status pith_measure_samples(pith_model *model, const pith_data *data,
                                 const pith_analysis_options *options, pith_diagnosis *diagnosis,
                                 pith_error *error);

#endif
