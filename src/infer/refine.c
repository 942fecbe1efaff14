/* Reconstruction from codes that a Markov chain draws given each row's known cells. The first half
 * of the moves adapts the step size, and the second half is averaged. */
#include "base/error.h"
#include "infer/chains.h"
#include "infer/decode.h"

#include <string.h>

enum { LEAPS = 10 };

typedef struct refining {
    size_t steps, step;
    float *codes, *out; /* the caller's; either may be NULL */
} refining;

/* Decodes the chains' positions, and takes note of them. An autoregressive decoder draws the
 * missing cells meanwhile, which the known cells after them then see. */
static void decode(const pith_chain_batch *b, const refining *r)
{
    pith_pass *pass = b->pass;
    const size_t features = pass->config->features, units = b->all->units;
    const size_t first = (size_t)pass->first_row, settling = r->steps / 2;
    pith_place_codes(b, b->now.position);
    for (size_t row = 0; r->codes && row < pass->rows; row++)
        memcpy(r->codes + (first + row) * units, pith_values_at(&pass->context->code, row),
               units * sizeof(float));
    pith_decode_pass(pass, (pith_sweep){.draws = true, .uses_known = true});
    for (size_t row = 0; r->out && r->step > settling && row < pass->rows; row++) {
        float *mean = r->out + (first + row) * features;
        if (r->step == settling + 1)
            memset(mean, 0, features * sizeof *mean);
        pass->kernels->add_scaled(pith_row_means(pass, row), 1 / (float)(r->steps - settling), mean,
                                  features);
        if (r->step < r->steps)
            continue;
        float *scaled =
            memcpy(pith_values_at(&pass->context->output, row), mean, features * sizeof *mean);
        pith_unscale_row(pass->reader, scaled, mean, features);
    }
}

static void advance(const pith_chain_batch *b, void *context)
{
    const refining *r = context;
    const bool sweeps = b->pass->graph->sweeper != PITH_NONE;
    if (r->step == 0)
        memset(b->now.position, 0, b->size * b->all->units * sizeof(float));
    if (sweeps || r->step > r->steps / 2)
        decode(b, r);
    if (r->step == r->steps)
        return;
    if (sweeps || r->step == 0)
        pith_find_costs(b, b->now, true);
    pith_move_chains(b, 1, LEAPS);
    if (r->step < r->steps / 2)
        pith_adapt_steps(b, r->step);
}

pith_status pith_refine(pith_model *model, const pith_data *data, uint32_t steps, uint64_t seed,
                        float *codes, float *out, pith_error *error)
{
    if (out && model->weights->config.categories)
        return PITH_FAIL(
            error, PITH_INVALID,
            "mcmc averages numbers, and this table has categories; impute fills it in");
    if (steps < 1 || steps > PITH_MAX_MCMC_STEPS)
        return PITH_FAIL(error, PITH_INVALID, "MCMC takes 1 to %u steps", PITH_MAX_MCMC_STEPS);
    pith_chains chains;
    pith_status status = pith_open_chains(model, data, 1, seed, true, &chains, error);
    refining r = {steps, 0, codes, out};
    while (status == PITH_OK && pith_next_group(&chains)) {
        for (r.step = 0; status == PITH_OK && r.step <= steps; r.step++)
            status = pith_run_chains(&chains, advance, &r, error);
    }
    pith_close_chains(&chains);
    return status;
}
