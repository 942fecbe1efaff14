#include "graphs.h"

#include "latents/latent.h"
#include "layers/layers.h"
#include "likelihoods/likelihood.h"
#include "model/assemble.h"

pith_model *described_model(void (*describe)(pith_draft *), const pith_config *config,
                            pith_options options)
{
    pith_model *model = NULL;
    OK(pith_build((pith_recipe){.config = config, .describe = describe, .options = &options},
                  SIZE_MAX, &model, &last_error));
    pith_draw_weights(model);
    return model;
}

void describe_branches(pith_draft *d)
{
    const pith_config *c = d->config;
    const pith_latent_kind *latent = pith_latent_of(c);
    const size_t width = c->hidden.width[0];
    pith_graph *g = &d->graph;
    g->target = pith_add_source(d);
    pith_id hidden =
        pith_add_activation(d, pith_add_dense(d, "a", g->target, width), c->activation);
    pith_id sum = pith_add_sum(d, "residual", hidden, pith_add_dense(d, "b", hidden, width));
    pith_id joined =
        pith_add_concatenation(d, "joined", pith_add_activation(d, sum, c->activation), hidden);
    g->posterior = pith_add_dense_heads(d, latent->heads, latent->head_count, joined, c->latent);
    pith_end_section(d, PITH_ENCODER);
    g->code = latent->add(d, g->posterior);
    pith_end_section(d, PITH_LATENT);
    pith_id before = pith_add_dense(d, "c", g->code, width);
    sum = pith_add_sum(d, "around", before, pith_add_activation(d, before, c->activation));
    joined = pith_add_concatenation(d, "with_code", g->code, pith_add_sum(d, "twice", sum, sum));
    g->output = pith_add_dense(d, "d", joined, c->features);
    pith_end_section(d, PITH_DECODER);
    pith_likelihood_of(c)->add(d, g->output, g->target);
    pith_end_section(d, PITH_LIKELIHOOD);
}
