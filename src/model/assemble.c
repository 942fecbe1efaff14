/* From the settings to the graph. */
#include "model/assemble.h"

#include "latents/latent.h"
#include "layers/layers.h"
#include "likelihoods/likelihood.h"

/* What follows the product of every hidden layer. */
static pith_id finish_hidden(pith_draft *d, pith_id x, bool penalised)
{
    const char *layer = pith_value_name(&d->graph, x);
    if (penalised && (d->config->contractive > 0 || d->config->sparsity > 0))
        pith_add_penalty(d, x);
    x = pith_add_activation(d, x, d->config->activation);
    if (d->config->dropout > 0)
        x = pith_add_dropout(d, pith_format_name("%s_dropout", layer).text, x);
    return x;
}

static pith_id add_condition(pith_draft *d, const char *side, pith_id x)
{
    if (!d->config->classes)
        return x;
    pith_id labels =
        pith_add_labels(d, pith_format_name("%s.labels", side).text, d->values[x].per_draw);
    return pith_add_concatenation(d, pith_format_name("%s.condition", side).text, x, labels);
}

static pith_id add_encoder(pith_draft *d, pith_id x, const pith_latent_kind *latent)
{
    const pith_config *c = d->config;
    if (c->missing || c->denoise > 0)
        x = pith_add_corruption(d, x);
    for (unsigned i = 0; i < c->conv.count; i++) {
        pith_name name = pith_format_name("encoder.conv%u", i + 1);
        x = finish_hidden(d, pith_add_convolution(d, name.text, x, c->conv.width[i]), i == 0);
    }
    x = add_condition(d, "encoder", x);
    for (unsigned i = 0; i < c->hidden.count; i++) {
        pith_name name = pith_format_name("encoder.fc%u", i + 1);
        x = pith_add_dense(d, name.text, x, c->hidden.width[i]);
        x = finish_hidden(d, x, i == 0 && !c->conv.count);
    }
    return pith_add_dense_heads(d, latent->heads, latent->head_count, x, c->latent);
}

/* The decoder's image `level` convolutions before its output, which has `outputs` values. */
static pith_shape image_at(const pith_config *c, unsigned level, size_t outputs)
{
    size_t channels = level ? c->conv.width[level - 1] : outputs / c->shape.width / c->shape.height;
    return (pith_shape){c->shape.width >> level, c->shape.height >> level, (uint32_t)channels};
}

static pith_id add_decoder(pith_draft *d, pith_id x, size_t outputs)
{
    const pith_config *c = d->config;
    const unsigned depth = c->hidden.count, levels = c->conv.count;
    x = add_condition(d, "decoder", x);
    for (unsigned i = 0; i < depth; i++) {
        pith_name name = pith_format_name("decoder.fc%u", i + 1);
        x = finish_hidden(d, pith_add_dense(d, name.text, x, c->hidden.width[depth - 1 - i]),
                          false);
    }
    size_t width = outputs;
    if (levels) {
        pith_shape coarsest = image_at(c, levels, outputs);
        width = (size_t)coarsest.width * coarsest.height * coarsest.channels;
    }
    x = pith_add_dense(d, pith_format_name("decoder.fc%u", depth + 1).text, x, width);
    for (unsigned i = 1; i <= levels; i++) {
        pith_name name = pith_format_name("decoder.deconv%u", i);
        x = finish_hidden(d, x, false);
        x = pith_add_transposed_convolution(d, name.text, x, image_at(c, levels - i, outputs));
    }
    return x;
}

void pith_assemble(pith_draft *d)
{
    const pith_config *c = d->config;
    const pith_latent_kind *latent = pith_latent_of(c);
    const pith_likelihood_kind *likelihood = pith_likelihood_of(c);
    pith_graph *g = &d->graph;

    g->target = pith_add_source(d);
    g->posterior = add_encoder(d, g->target, latent);
    pith_end_section(d, PITH_ENCODER);

    g->code = latent->add(d, g->posterior);
    pith_end_section(d, PITH_LATENT);

    g->output = add_decoder(d, g->code,
                            likelihood->output_width ? likelihood->output_width(c) : c->features);
    if (c->mean_bias) {
        const pith_op *last = &d->ops[d->values[g->output].producer];
        d->parameters[last->parameters[PITH_BIAS]].start_from_data = likelihood->starting_bias;
    }
    pith_end_section(d, PITH_DECODER);

    likelihood->add(d, g->output, g->target);
    pith_end_section(d, PITH_LIKELIHOOD);
}
