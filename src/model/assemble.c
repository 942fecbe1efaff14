/* From a configuration to a list of nodes. */
#include "model/nodes.h"

#include <stdio.h>

enum {
    INFERENCE_ROWS = 128,      /* in a pass, whatever the batch size of training */
    INFERENCE_FLOATS = 1 << 20 /* fewer rows, if they are wide */
};

static void size_passes(pith_builder *b)
{
    const pith_config *c = b->config;
    pith_graph *g = &b->graph;
    size_t rows = max_size(min_size(INFERENCE_FLOATS / c->features, INFERENCE_ROWS), 1);
    g->most_rows = g->most_draw_rows = rows;
    if (!b->options->inference_only) {
        g->most_rows = max_size(c->batch_size, div_up(rows, 2));
        g->most_draw_rows = max_size((size_t)c->batch_size * c->samples, g->most_rows);
    }
    g->picked = pith_keep(b, "pass", "picked", g->most_rows, sizeof *g->picked);
    g->labels = pith_keep(b, "pass", "labels", g->most_rows, sizeof *g->labels);
    g->row_loss = pith_keep(b, "pass", "row_loss", g->most_draw_rows, sizeof(float));
    g->log_ratio = pith_keep(b, "pass", "log_ratio", g->most_draw_rows, sizeof(float));
    g->kl = pith_keep(b, "pass", "kl", mul_sizes(g->most_rows, c->latent), sizeof(float));
    g->row_weight = pith_keep(b, "pass", "row_weight", g->most_draw_rows, sizeof(float));
    g->kl_weight = pith_keep(b, "pass", "kl_weight", c->latent, sizeof(float));
}

/* Adds `layer` as "side.fcN", with N = index + 1. */
static pith_tensor add_numbered(pith_builder *b, const char *side, unsigned index, pith_layer layer,
                                pith_tensor x, pith_matrix *weights)
{
    char name[32];
    snprintf(name, sizeof name, "%s.fc%u", side, index + 1);
    layer.name = name;
    return pith_add_dense(b, &layer, x, weights);
}

static pith_tensor add_encoder(pith_builder *b, pith_tensor x)
{
    const pith_config *c = b->config;
    if (c->missing || c->denoise > 0)
        x = pith_add_corruption(b, x);
    if (c->classes)
        x = pith_add_condition(b, "encoder.condition", x);
    for (unsigned i = 0; i < c->hidden.count; i++) {
        pith_matrix weights;
        pith_layer layer = {.width = c->hidden.width[i],
                            .activation = c->activation,
                            .store_gradient = i == 0 && c->contractive > 0};
        x = add_numbered(b, "encoder", i, layer, x, &weights);
        if (i == 0 && (c->contractive > 0 || c->sparsity > 0))
            pith_add_penalty(b, x, weights);
    }
    bool variational = c->model == PITH_VAE;
    pith_layer head = {.name = "encoder.fc_mu",
                       .second_name = variational ? "encoder.fc_logvar" : NULL,
                       .width = (size_t)c->latent * (variational ? 2 : 1),
                       .activation = PITH_LINEAR};
    return pith_add_dense(b, &head, x, NULL);
}

static pith_tensor add_decoder(pith_builder *b, pith_tensor x)
{
    const pith_config *c = b->config;
    if (c->classes)
        x = pith_add_condition(b, "decoder.condition", x);
    unsigned depth = c->hidden.count;
    for (unsigned i = 0; i < depth; i++) {
        pith_layer layer = {.width = c->hidden.width[depth - 1 - i], .activation = c->activation};
        x = add_numbered(b, "decoder", i, layer, x, NULL);
    }
    pith_layer last = {.width = c->features, .activation = PITH_LINEAR, .is_output = true};
    return add_numbered(b, "decoder", depth, last, x, NULL);
}

void pith_assemble(pith_builder *b)
{
    pith_graph *g = &b->graph;
    size_passes(b);
    g->target = pith_add_source(b);
    g->posterior = add_encoder(b, g->target);
    pith_use(b, &g->posterior, PITH_ALL_FORWARD);
    g->latent_node = g->node_count;
    g->code = b->config->model == PITH_VAE ? pith_add_latent(b, g->posterior) : g->posterior;
    g->decoder_node = g->node_count;
    g->output = add_decoder(b, g->code);
    g->likelihood_node = g->node_count;
    pith_use(b, &g->target, PITH_FORWARD | PITH_BACKWARD);
    pith_use(b, &g->output, PITH_FORWARD | PITH_BACKWARD);
    if (b->config->likelihood == PITH_BERNOULLI)
        pith_add_bernoulli(b);
    else
        pith_add_continuous(b);
}
