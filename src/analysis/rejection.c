/* Rejection sampling from the prior towards the codes. The odds of a code among a draw's neighbours
 * estimate the codes' density over the prior's. */
#include "analysis/contrast.h"
#include "analysis/random.h"

#include <math.h>
#include <string.h>

#define CERTAIN_SHARE 0.05 /* of the draws, those of the highest odds, are always accepted */
#define LOWEST_RATE 1e-3

enum { SAMPLE_ROWS = 4096, VOTERS = 50, DRAWS_TO_JUDGE_BY = 4096 };

static double odds_of(size_t votes) { return (double)votes / (double)(VOTERS - votes + 1); }

/* The odds at which acceptance is certain. */
static double find_ceiling(const code_contrast *c)
{
    size_t counts[VOTERS + 1] = {0}, votes = VOTERS;
    for (size_t row = 0; row < c->sample.rows; row++)
        counts[c->votes[row]]++;
    for (size_t above = counts[votes];
         votes > 1 && (double)above < CERTAIN_SHARE * (double)c->sample.rows;)
        above += counts[--votes];
    return odds_of(votes);
}

/* Fills codes[rows][latent]. The last round is judged to its end, for a steadier rate. */
static pith_status accept_draws(code_contrast *c, pith_analysis_options options, size_t rows,
                                float *codes, double *rate, pith_error *error)
{
    random_source random = {options.seed, RANDOM_REJECTION, 0};
    double ceiling = 0, drawn = 0;
    size_t accepted = 0;
    do {
        options.seed = (uint64_t)(pith_draw_uniform(&random) * 0x1p53);
        PITH_TRY(pith_take_votes(c, &options, error));
        ceiling = ceiling > 0 ? ceiling : find_ceiling(c);
        for (size_t row = 0; row < c->sample.rows; row++) {
            if (pith_draw_uniform(&random) * ceiling < odds_of(c->votes[row]) && accepted++ < rows)
                memcpy(codes + (accepted - 1) * c->latent, c->drawn + row * c->latent,
                       c->latent * sizeof *codes);
        }
        drawn += (double)c->sample.rows;
        *rate = (double)accepted / drawn;
        if (drawn >= DRAWS_TO_JUDGE_BY && *rate < LOWEST_RATE)
            return PITH_FAIL(error, PITH_BAD_DATA,
                             "fewer than 1 in 1000 draws from the prior fall near these rows' "
                             "codes; sample from a mixture over the codes instead");
    } while (accepted < rows);
    return PITH_OK;
}

static pith_status sample(pith_model *model, const pith_data *data, size_t rows,
                          const int32_t *labels, pith_analysis_options options, memory_pool *pool,
                          float *out, double *rate, pith_error *error)
{
    const pith_config *config = pith_get_config(model);
    float *codes = pool_take(pool, rows, config->latent * sizeof *codes);
    int32_t *in_turn = pool_take(pool, config->classes && !labels ? rows : 0, sizeof *in_turn);
    code_contrast contrast;
    PITH_TRY(pith_start_contrast(model, data, SAMPLE_ROWS, VOTERS, options.seed, pool, &contrast,
                                 error));
    *rate = 1; /* if the codes are all alike, they are the prior */
    PITH_TRY(contrast.active_count ? accept_draws(&contrast, options, rows, codes, rate, error)
                                   : pith_sample_codes(model, rows, options.seed, codes, error));
    for (size_t row = 0; config->classes && !labels && row < rows; row++)
        in_turn[row] = (int32_t)(row % config->classes);
    return pith_generate(model, codes, labels ? labels : in_turn, rows, options.seed, out, error);
}

pith_status pith_sample_rejection(pith_model *model, const pith_data *data, size_t rows,
                                  const int32_t *labels, const pith_analysis_options *options,
                                  float *out, double *acceptance, pith_error *error)
{
    if (!(pith_capabilities(pith_get_config(model)) & PITH_HAS_PRIOR))
        return PITH_FAIL(
            error, PITH_INVALID,
            "model ae has no prior whose draws could be rejected; fit a mixture to its codes");
    if (data->rows < PITH_FEWEST_CONTRASTED)
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "rejection needs %d rows to judge where the codes lie, and has %zu",
                         PITH_FEWEST_CONTRASTED, data->rows);
    memory_pool pool = {0};
    double rate = NAN;
    const pith_status status =
        sample(model, data, rows, labels, options ? *options : (pith_analysis_options){0}, &pool,
               out, &rate, error);
    pool_release(&pool);
    if (acceptance)
        *acceptance = rate;
    return status;
}
