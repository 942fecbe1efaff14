/* Holes in the latent space: a draw from the prior with next to no codes among its neighbours lies
 * where the decoder was not trained. */
#include "analysis/contrast.h"
#include "analysis/measures.h"

#include <math.h>

enum {
    SAMPLE_ROWS = 2048,
    VOTERS = 10,
    HOLE_VOTES = 1 /* or fewer, which happens to 1% of draws by chance */
};

static pith_status count_holes(code_contrast *contrast, const pith_analysis_options *options,
                               double *share, pith_error *error)
{
    PITH_TRY(pith_take_votes(contrast, options, error));
    size_t holes = 0;
    for (size_t row = 0; row < contrast->sample.rows; row++)
        holes += contrast->votes[row] <= HOLE_VOTES;
    *share = (double)holes / (double)contrast->sample.rows;
    return PITH_OK;
}

pith_status pith_measure_holes(pith_model *model, const pith_data *data,
                               const pith_analysis_options *options, pith_diagnosis *diagnosis,
                               pith_error *error)
{
    diagnosis->hole_share = NAN;
    if (!(pith_capabilities(pith_get_config(model)) & PITH_HAS_PRIOR) ||
        data->rows < PITH_FEWEST_CONTRASTED)
        return PITH_OK;
    memory_pool pool = {0};
    code_contrast contrast;
    pith_status status = pith_start_contrast(model, data, SAMPLE_ROWS, VOTERS, options->seed, &pool,
                                             &contrast, error);
    if (status == PITH_OK && contrast.active_count)
        status = count_holes(&contrast, options, &diagnosis->hole_share, error);
    pool_release(&pool);
    return status;
}
