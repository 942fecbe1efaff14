/* Choosing a row's values in turn. Until a value is chosen, its place holds the noise for it.
 *
 * Without draws, each value is rounded to the likeliest, and what rounding left over is carried to
 * the next. Plain rounding would leave an image blank if no one pixel is likely to start a stroke.
 */
#include "autoregressive/autoregressive.h"
#include "likelihoods/likelihood.h"

#include <math.h>

void pith_sweep_rows(pith_pass *pass, pith_sweep sweep)
{
    pith_node *sweeper = pass->context->nodes[pass->graph->sweeper];
    pith_likelihood_of(pass->config)
        ->make_noise(pass, sweep.draws,
                     pith_some_rows(&pass->context->preceding, (span){0, pass->rows}));
    pass->sweep = sweep;
    sweeper->kind->sweep(sweeper, pass);
}

void pith_choose_values(const pith_pass *pass, span rows, size_t feature, float *outputs)
{
    const pith_context *c = pass->context;
    const pith_likelihood_kind *likelihood = pith_likelihood_of(pass->config);
    const bool carries = !pass->sweep.draws && feature + 1 < pass->config->features;
    const bool keeps_means = !pass->sweep.draws || pass->sweep.uses_known;
    if (likelihood->to_means)
        likelihood->to_means(pass, outputs, rows.count);
    /* Copies, which no store can alias. */
    const pith_view values = c->preceding, means = c->output, targets = c->target;
    const bool uses_known = pass->sweep.uses_known,
               coin = !(likelihood->capabilities & PITH_HAS_DENSITY);
    for (size_t i = 0, row = rows.first; i < rows.count; i++, row++) {
        const float known = uses_known ? pith_values_at(&targets, row)[feature] : NAN;
        float *value = pith_values_at(&values, row) + feature;
        const float mean = outputs[i], noise = *value;
        const float chosen = coin ? (float)(noise < mean) : mean + noise;
        if (keeps_means)
            pith_values_at(&means, row)[feature] = mean;
        outputs[i] = *value = isnan(known) ? chosen : known;
        if (carries && isnan(known))
            value[1] = noise + (chosen - mean);
    }
}
