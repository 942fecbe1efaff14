/* From the settings to the graph. */
#include "model/assemble.h"

#include "autoregressive/autoregressive.h"
#include "imputer/imputer.h"
#include "latents/latent.h"
#include "layers/layers.h"
#include "likelihoods/categorical.h"
#include "likelihoods/likelihood.h"
#include "model/centres.h"

/* The linear part of a hidden layer. */
typedef struct product {
    enum { DENSE, CONVOLUTION, TRANSPOSED } kind;
    size_t width;     /* of a dense layer */
    pith_shape image; /* that a convolution of either kind makes */
} product;

static pith_id add_product(pith_draft *d, const char *name, pith_id x, product p)
{
    if (p.kind == DENSE)
        return pith_add_dense(d, name, x, p.width);
    return p.kind == CONVOLUTION ? pith_add_convolution(d, name, x, p.image.channels)
                                 : pith_add_transposed_convolution(d, name, x, p.image);
}

static pith_parameter *bias_of(pith_draft *d, pith_id product_output)
{
    return &d->parameters[d->ops[d->values[product_output].producer].parameters[PITH_BIAS]];
}

static pith_id add_norm(pith_draft *d, const char *name, pith_id x)
{
    if (d->config->norm == PITH_NORM_LAYER)
        return pith_add_layer_norm(d, name, x);
    /* The batch's mean cancels the bias, so its gradient is only rounding error, which Adam would
     * turn into steps of full size. */
    bias_of(d, x)->frozen = true;
    return pith_add_batch_norm(d, name, x);
}

/* dropout(activation(norm(product(x)))) + shortcut(x), as far as the settings ask for each. */
static pith_id add_hidden(pith_draft *d, pith_name name, pith_id x, product p, bool penalised)
{
    const pith_config *c = d->config;
    pith_id y = add_product(d, name.text, x, p);
    if (c->norm != PITH_NORM_NONE)
        y = add_norm(d, pith_format_name("%s_norm", name.text).text, y);
    if (penalised && (c->contractive > 0 || c->sparsity > 0))
        pith_add_penalty(d, y);
    y = pith_add_activation(d, y, c->activation);
    if (c->dropout > 0)
        y = pith_add_dropout(d, pith_format_name("%s_dropout", name.text).text, y);
    if (!c->residual)
        return y;
    if (p.kind != DENSE || p.width != d->values[x].width)
        x = add_product(d, pith_format_name("%s_shortcut", name.text).text, x, p);
    return pith_add_sum(d, pith_format_name("%s_sum", name.text).text, y, x);
}

static pith_id add_condition(pith_draft *d, const char *side, pith_id x)
{
    if (!d->config->classes)
        return x;
    pith_id labels =
        pith_add_labels(d, pith_format_name("%s.labels", side).text, d->values[x].per_draw);
    return pith_add_concatenation(d, pith_format_name("%s.condition", side).text, x, labels);
}

/* The image after `level` convolutions, from 1 up. The decoder mirrors them. */
static pith_shape image_at(const pith_config *c, unsigned level)
{
    return (pith_shape){c->shape.width >> level, c->shape.height >> level,
                        c->conv.width[level - 1]};
}

static pith_id add_encoder(pith_draft *d, pith_id x, const pith_latent_kind *latent)
{
    const pith_config *c = d->config;
    if (c->categories)
        x = pith_add_concatenation(d, "row", x, pith_add_categories(d, d->graph.target));
    if (c->missing || c->denoise > 0 || c->categories)
        x = pith_add_corruption(d, x);
    for (unsigned i = 1; i <= c->conv.count; i++)
        x = add_hidden(d, pith_format_name("encoder.conv%u", i), x,
                       (product){CONVOLUTION, .image = image_at(c, i)}, i == 1);
    x = add_condition(d, "encoder", x);
    for (unsigned i = 1; i <= c->hidden.count; i++)
        x = add_hidden(d, pith_format_name("encoder.fc%u", i), x,
                       (product){DENSE, .width = c->hidden.width[i - 1]}, i == 1 && !c->conv.count);
    return pith_add_dense_heads(d, latent->heads, latent->head_count, x, c->latent);
}

static pith_id add_decoder(pith_draft *d, pith_id x, size_t outputs)
{
    const pith_config *c = d->config;
    const unsigned depth = c->hidden.count, levels = c->conv.count;
    x = add_condition(d, "decoder", x);
    for (unsigned i = 1; i <= depth; i++)
        x = add_hidden(d, pith_format_name("decoder.fc%u", i), x,
                       (product){DENSE, .width = c->hidden.width[depth - i]}, false);
    const pith_name last_dense = pith_format_name("decoder.fc%u", depth + 1);
    if (c->categories)
        d->graph.logits = pith_add_dense(d, "decoder.categories", x, c->categories);
    if (!levels)
        return pith_add_dense(d, last_dense.text, x, outputs);

    const pith_shape coarsest = image_at(c, levels);
    const size_t width = (size_t)coarsest.width * coarsest.height * coarsest.channels;
    x = add_hidden(d, last_dense, x, (product){DENSE, .width = width}, false);
    for (unsigned i = 1; i < levels; i++)
        x = add_hidden(d, pith_format_name("decoder.deconv%u", i), x,
                       (product){TRANSPOSED, .image = image_at(c, levels - i)}, false);
    pith_shape image = c->shape;
    image.channels = (uint32_t)(outputs / image.width / image.height);
    return pith_add_transposed_convolution(d, pith_format_name("decoder.deconv%u", levels).text, x,
                                           image);
}

void pith_assemble(pith_draft *d)
{
    const pith_config *c = d->config;
    const pith_latent_kind *latent = pith_latent_of(c);
    const pith_likelihood_kind *likelihood = pith_likelihood_of(c);
    pith_graph *g = &d->graph;

    const pith_prior_kind *prior = pith_prior_of(c);
    const bool autoregressive = c->decoder == PITH_DECODER_AUTOREGRESSIVE;

    g->target = pith_add_source(d);
    const pith_id numbers = c->categories ? pith_add_numbers(d, g->target) : g->target;
    g->posterior = add_encoder(d, numbers, latent);
    if (autoregressive)
        g->preceding = pith_add_preceding(d, g->target);
    pith_end_section(d, PITH_ENCODER);

    g->code = latent->add(d, g->posterior);
    const pith_id posterior_end = g->op_count;
    if (prior)
        prior->add(d, g->code);
    pith_end_section(d, PITH_LATENT);

    const size_t outputs = likelihood->output_width ? likelihood->output_width(c) : c->features;
    g->output = add_decoder(d, g->code,
                            autoregressive && c->shape.width ? mul_sizes(outputs, c->decoder_hints)
                                                             : outputs);
    if (c->mean_bias)
        bias_of(d, g->output)->start_from_data = likelihood->starting_bias;
    pith_end_section(d, PITH_DECODER);

    if (c->centres)
        pith_add_centres(d);
    pith_id prediction = g->output;
    if (autoregressive)
        prediction = c->shape.width ? pith_add_pixel_decoder(d) : pith_add_column_decoder(d);
    likelihood->add(d, prediction, numbers);
    if (c->categories)
        pith_add_categorical_loss(d, g->logits, g->target);
    pith_end_section(d, PITH_LIKELIHOOD);

    if (c->imputer_width)
        pith_add_imputer(d);
    pith_end_section(d, PITH_IMPUTER);

    if (c->freeze == PITH_FREEZE_ENCODER)
        pith_freeze_ops(d, 0, posterior_end);
    if (c->freeze == PITH_FREEZE_DECODER)
        pith_freeze_ops(d, posterior_end, g->op_count);
}
