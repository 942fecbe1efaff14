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
    g->row_loss = pith_keep(b, "pass", "row_loss", 2 * g->most_draw_rows, sizeof(float));
    g->log_ratio = pith_keep(b, "pass", "log_ratio", g->most_draw_rows, sizeof(float));
    g->kl = pith_keep(b, "pass", "kl", mul_sizes(g->most_rows, c->latent), sizeof(float));
    g->row_weight = pith_keep(b, "pass", "row_weight", g->most_draw_rows, sizeof(float));
    g->kl_weight = pith_keep(b, "pass", "kl_weight", c->latent, sizeof(float));
}

typedef struct layer_name {
    char text[32];
} layer_name;

static layer_name numbered(const char *stem, unsigned index)
{
    layer_name name;
    snprintf(name.text, sizeof name.text, "%s%u", stem, index + 1);
    return name;
}

/* The image after `level` convolutions. */
static pith_shape shape_at(const pith_config *c, unsigned level)
{
    if (level == 0)
        return c->shape;
    return (pith_shape){c->shape.width >> level, c->shape.height >> level,
                        c->conv.width[level - 1]};
}

/* A layer whose output is the image after `level` convolutions: at level 0, the model's own. */
static pith_layer image_layer(const pith_config *c, const char *name, unsigned level)
{
    if (level == 0)
        return (pith_layer){
            .name = name, .width = c->features, .activation = PITH_LINEAR, .is_output = true};
    pith_shape shape = shape_at(c, level);
    return (pith_layer){.name = name,
                        .width = (size_t)shape.width * shape.height * shape.channels,
                        .activation = c->activation};
}

static pith_tensor add_encoder(pith_builder *b, pith_tensor x)
{
    const pith_config *c = b->config;
    bool penalty_due = c->contractive > 0 || c->sparsity > 0; /* on the first hidden layer */
    if (c->missing || c->denoise > 0)
        x = pith_add_corruption(b, x);
    for (unsigned i = 0; i < c->conv.count; i++, penalty_due = false) {
        layer_name name = numbered("encoder.conv", i);
        pith_layer layer = image_layer(c, name.text, i + 1);
        x = pith_add_convolution(b, &layer, x, shape_at(c, i), false);
        if (penalty_due)
            pith_add_penalty(b, x, (pith_matrix){0});
    }
    if (c->classes)
        x = pith_add_condition(b, "encoder.condition", x);
    for (unsigned i = 0; i < c->hidden.count; i++, penalty_due = false) {
        layer_name name = numbered("encoder.fc", i);
        pith_layer layer = {.name = name.text,
                            .width = c->hidden.width[i],
                            .activation = c->activation,
                            .store_gradient = penalty_due && c->contractive > 0};
        pith_matrix weights;
        x = pith_add_dense(b, &layer, x, &weights);
        if (penalty_due)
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
    const unsigned depth = c->hidden.count, levels = c->conv.count;
    if (c->classes)
        x = pith_add_condition(b, "decoder.condition", x);
    for (unsigned i = 0; i <= depth; i++) {
        layer_name name = numbered("decoder.fc", i);
        pith_layer layer = image_layer(c, name.text, levels);
        if (i < depth)
            layer = (pith_layer){.name = name.text,
                                 .width = c->hidden.width[depth - 1 - i],
                                 .activation = c->activation};
        x = pith_add_dense(b, &layer, x, NULL);
    }
    for (unsigned i = 0; i < levels; i++) {
        layer_name name = numbered("decoder.deconv", i);
        pith_layer layer = image_layer(c, name.text, levels - 1 - i);
        x = pith_add_convolution(b, &layer, x, shape_at(c, levels - 1 - i), true);
    }
    return x;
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
