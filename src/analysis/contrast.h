/* Where the prior and the codes differ, by a two-sample test. Draws from the rows' posteriors are
 * pooled with as many from the prior. Where the two agree, a draw's neighbours come from both
 * alike.
 */
#ifndef PITH_ANALYSIS_CONTRAST_H
#define PITH_ANALYSIS_CONTRAST_H

#include "analysis/neighbours.h"

#define PITH_FEWEST_CONTRASTED 100 /* rows */

typedef struct code_contrast {
    pith_model *model;
    pith_data sample;
    size_t latent, voters;
    /* The units that are compared. Idle ones match the prior, and would hide the others' gaps. */
    size_t *active, active_count;
    float *drawn;    /* [sample.rows][latent] from the prior */
    uint32_t *votes; /* [sample.rows]: how many of each draw's nearest `voters` are codes */
    float *pooled;
} code_contrast;

/* On at most `most` rows of `data`, in memory from `pool`. */
pith_status pith_start_contrast(pith_model *model, const pith_data *data, size_t most,
                                size_t voters, uint64_t seed, memory_pool *pool,
                                code_contrast *contrast, pith_error *error);

/* Draws afresh, by the seed of `options`, and fills in `drawn` and `votes`. Needs an active unit.
 */
pith_status pith_take_votes(code_contrast *contrast, const pith_analysis_options *options,
                            pith_error *error);

#endif
