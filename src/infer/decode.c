#include "infer/decode.h"

#include "likelihoods/categorical.h"
#include "likelihoods/likelihood.h"

#include <string.h>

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

/* A whole row is rebuilt from its code alone. One with gaps keeps its known cells, to fill them by.
 */
static void hide_whole_rows(const pith_pass *pass)
{
    const pith_view *target = &pass->context->target;
    for (size_t row = 0; row < pass->rows; row++) {
        float *values = pith_values_at(target, row);
        const bool whole = pith_first_not_finite(values, target->width) == target->width;
        for (size_t i = 0; whole && i < target->width; i++)
            values[i] = NAN;
    }
}

void pith_decode_rows(pith_pass *pass)
{
    const pith_view *code = &pass->context->code;
    const bool uses_known = pass->reader->allow_nan && pass->graph->sweeper != PITH_NONE;
    pith_run_forward(pass, PITH_ENCODER, PITH_ENCODER);
    pith_find_centres(pass);
    for (size_t row = 0; row < pass->rows; row++)
        memmove(pith_values_at(code, row), pith_values_at(pith_centres_of(pass), row),
                code->width * sizeof(float));
    if (uses_known)
        hide_whole_rows(pass);
    pith_decode_pass(pass, (pith_sweep){.uses_known = uses_known});
}

const float *pith_row_means(const pith_pass *pass, size_t row)
{
    const pith_likelihood_kind *likelihood = pith_likelihood_of(pass->config);
    float *values = pith_values_at(&pass->context->output, row);
    if (likelihood->to_means && pass->graph->sweeper == PITH_NONE)
        likelihood->to_means(pass, values, pass->config->features);
    pith_choose_categories(pass, row, values);
    return values;
}
