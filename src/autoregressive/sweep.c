/* Choosing a row's values in turn. Until a value is chosen, its place holds the noise for it. */
#include "autoregressive/autoregressive.h"
#include "likelihoods/likelihood.h"

#include <math.h>

void pith_sweep_rows(pith_pass *pass, pith_sweep sweep)
{
    pith_node *sweeper = pass->context->nodes[pass->graph->sweeper];
    pith_likelihood_of(pass->config)
        ->make_noise(pass, sweep.draws,
                     pith_some_rows(&pass->context->preceding, (span){0, pass->rows}));
    pass->uses_known = sweep.uses_known;
    sweeper->kind->sweep(sweeper, pass);
}

void pith_choose_values(const pith_pass *pass, span rows, size_t feature, float *outputs)
{
    const pith_context *c = pass->context;
    const pith_likelihood_kind *likelihood = pith_likelihood_of(pass->config);
    if (likelihood->to_means)
        likelihood->to_means(pass, outputs, rows.count);
    for (size_t i = 0, row = rows.first; i < rows.count; i++, row++) {
        const float known = pass->uses_known ? pith_values_at(&c->target, row)[feature] : NAN;
        float *value = pith_values_at(&c->preceding, row) + feature;
        pith_values_at(&c->output, row)[feature] = outputs[i];
        outputs[i] = *value = isnan(known) ? likelihood->choose(outputs[i], *value) : known;
    }
}
