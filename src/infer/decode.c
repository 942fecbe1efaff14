#include "infer/decode.h"

#include "likelihoods/likelihood.h"

void pith_find_centres(pith_pass *pass)
{
    if (!pass->config->flow)
        return;
    pass->at_centre = true;
    pass->first_draw = 0;
    pass->draws = 1;
    pith_run_forward(pass, PITH_LATENT, PITH_LATENT);
}

void pith_decode_pass(pith_pass *pass, pith_sweep sweep)
{
    pass->backward_follows = false;
    pith_run_forward(pass, PITH_DECODER, PITH_DECODER);
    if (pass->graph->sweeper != PITH_NONE)
        pith_sweep_rows(pass, sweep);
}

const float *pith_row_means(const pith_pass *pass, size_t row)
{
    const pith_likelihood_kind *likelihood = pith_likelihood_of(pass->config);
    float *values = pith_values_at(&pass->context->output, row);
    if (likelihood->to_means && pass->graph->sweeper == PITH_NONE)
        likelihood->to_means(pass, values, pass->config->features);
    return values;
}
