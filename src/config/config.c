/* The default settings, and the combinations that make no sense. */
#include "base/error.h"
#include "base/reserved.h"
#include "base/sizes.h"
#include "config/settings.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_ORDERED_COLUMNS = 4096, MOST_IMPUTED_COLUMNS = 4096 };

void pith_config_init(pith_config *config, uint32_t features)
{
    *config = (pith_config){
        .features = features,
        .window = 1,
        .hidden = {1, {400}},
        .latent = 20,
        .variance_floor = 1e-3,
        .beta = 1,
        .samples = 1,
        .epochs = 30,
        .batch_size = 128,
        .lr = 1e-3,
        .seed = 1,
        .decoder_width = 48,
        .decoder_depth = 2,
        .decoder_reach = 3,
        .decoder_hints = 2,
        .prior_components = 64,
        .imputer_depth = 2,
    };
    pith_fill_unset(config);
}

void pith_fill_unset(pith_config *config)
{
    if (config->adam_beta1 == 0 && config->adam_beta2 == 0 && config->adam_epsilon == 0) {
        config->adam_beta1 = 0.9;
        config->adam_beta2 = 0.999;
        config->adam_epsilon = 1e-8;
    }
}

bool pith_is_chosen(const char *name, const char *const *names, size_t count)
{
    while (count > 0 && strcmp(names[count - 1], name) != 0)
        count--;
    return count > 0;
}

pith_status pith_config_choose(pith_config *config, const char *const *names,
                               const char *const *texts, size_t count, pith_error *error)
{
    pith_config c = *config;
    for (size_t i = 0; i < count; i++)
        PITH_TRY(pith_config_set(&c, names[i], texts[i], error));
    if (c.conv.count && !config->conv.count && !pith_is_chosen("hidden", names, count))
        c.hidden = (pith_layers){0};
    if (c.model == PITH_AE && !pith_is_chosen("beta", names, count))
        c.beta = 1;
    if (c.binarize && c.normalize && !pith_is_chosen("likelihood", names, count))
        c.likelihood = PITH_BERNOULLI;
    if (c.likelihood == PITH_BERNOULLI && c.scaling == PITH_SCALE_STANDARD &&
        !pith_is_chosen("scaling", names, count))
        c.scaling = PITH_SCALE_NONE;
    if (c.scaling != PITH_SCALE_STANDARD && !pith_is_chosen("centres", names, count))
        c.centres = 0;
    if (c.scaling != PITH_SCALE_IMAGE && !pith_is_chosen("invert", names, count))
        c.invert = false;
    if ((c.scaling != PITH_SCALE_IMAGE || c.likelihood == PITH_BERNOULLI || c.fixed_scale > 0) &&
        !pith_is_chosen("normalize", names, count))
        c.normalize = false;
    if (c.likelihood != PITH_BERNOULLI && !pith_is_chosen("binarize", names, count) &&
        c.decoder == PITH_DECODER_AUTOREGRESSIVE)
        c.binarize = false;
    if (c.lr * c.weight_decay >= 1 && !pith_is_chosen("weight-decay", names, count))
        c.weight_decay = 0;
    *config = c;
    return PITH_OK;
}

pith_status pith_check_choices(const pith_config *c, const char *const *names, size_t count,
                               pith_error *error)
{
    pith_config usual;
    pith_config_init(&usual, 0);
    const bool ordered = c->decoder == PITH_DECODER_AUTOREGRESSIVE,
               pixels = ordered && c->shape.width;
    const char *const decoder = "decoder autoregressive", *const images =
                                                              "decoder autoregressive on images";
    const struct {
        const char *name, *part;
        bool idle;
    } choices[] = {
        {"decoder-width", decoder, !ordered && c->decoder_width != usual.decoder_width},
        {"decoder-depth", decoder, !ordered && c->decoder_depth != usual.decoder_depth},
        {"decoder-reach", images, !pixels && c->decoder_reach != usual.decoder_reach},
        {"decoder-hints", images, !pixels && c->decoder_hints != usual.decoder_hints},
        {"prior-components", "prior mixture",
         c->prior != PITH_PRIOR_MIXTURE && c->prior_components != usual.prior_components}};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (choices[i].idle && pith_is_chosen(choices[i].name, names, count))
            return PITH_FAIL(error, PITH_INVALID, "%s is for %s", choices[i].name, choices[i].part);
    }
    return PITH_OK;
}

static pith_status check_sizes(const pith_config *c, pith_error *error)
{
    const pith_shape *s = &c->shape;
    if (s->width && mul_sizes(mul_sizes(s->width, s->height), s->channels) != c->features)
        return PITH_FAIL(error, PITH_INVALID,
                         "shape %" PRIu32 "x%" PRIu32 "x%" PRIu32 " does not hold a row's %" PRIu32
                         " features",
                         s->width, s->height, s->channels, c->features);
    if (c->features % c->window)
        return PITH_FAIL(error, PITH_INVALID,
                         "features is %" PRIu32 ", which is no multiple of window %" PRIu32,
                         c->features, c->window);
    if (mul_sizes(c->batch_size, c->samples) > PITH_MAX_BATCH)
        return PITH_FAIL(error, PITH_INVALID,
                         "batch-size %" PRIu32 " times samples %" PRIu32 " is more than %u",
                         c->batch_size, c->samples, PITH_MAX_BATCH);
    return PITH_OK;
}

static pith_status check_convolutions(const pith_config *c, pith_error *error)
{
    size_t width = c->shape.width, height = c->shape.height;
    for (uint32_t i = 0; i < c->conv.count; i++) {
        if (width < 2 || height < 2)
            return PITH_FAIL(error, PITH_INVALID,
                             "conv layer %" PRIu32 " cannot halve an image of %zux%zu", i + 1,
                             width, height);
        width /= 2;
        height /= 2;
        if (mul_sizes(width * height, c->conv.width[i]) > PITH_MAX_WIDTH)
            return PITH_FAIL(error, PITH_INVALID, "conv layer %" PRIu32 " has more than %u units",
                             i + 1, PITH_MAX_WIDTH);
    }
    return PITH_OK;
}

static bool has_layer_of_one_unit(const pith_config *c)
{
    bool found = false;
    for (uint32_t i = 0; i < c->hidden.count; i++)
        found |= c->hidden.width[i] == 1;
    for (uint32_t i = 0; i < c->conv.count; i++)
        found |= c->conv.width[i] == 1 && c->shape.width >> i >> 1 == 1 &&
                 c->shape.height >> i >> 1 == 1;
    return found;
}

static pith_status check_combinations(const pith_config *c, pith_error *error)
{
    const bool ae = c->model == PITH_AE, bernoulli = c->likelihood == PITH_BERNOULLI;
    const bool penalised = c->contractive > 0 || c->sparsity > 0;
    const bool linear = !c->hidden.count && !c->conv.count;
    const bool autoregressive = c->decoder == PITH_DECODER_AUTOREGRESSIVE;
    const bool mixture = c->prior == PITH_PRIOR_MIXTURE;
    const bool table = !c->shape.width && c->window == 1 && c->scaling != PITH_SCALE_IMAGE;
    const struct {
        bool broken;
        const char *reason;
    } rules[] = {
        {ae && c->beta != 1, "beta weighs the KL term, which model ae does not have"},
        {ae && c->kl_warmup > 0, "kl-warmup acts on the KL term, which model ae does not have"},
        {ae && c->free_bits > 0, "free-bits acts on the KL term, which model ae does not have"},
        {ae && (c->samples > 1 || c->iwae),
         "samples and iwae draw from a posterior, which model ae does not have"},
        {c->iwae && c->samples < 2, "iwae needs samples of 2 or more; with 1 it is the plain ELBO"},
        {c->iwae && c->free_bits > 0,
         "free-bits needs a KL term per unit, which the iwae bound does not have"},
        {!ae && penalised,
         "contractive and sparsity are for model ae; a VAE is regularised by its KL term"},
        {penalised && linear, "contractive and sparsity act on a hidden layer, and hidden is none"},
        {linear && c->dropout > 0, "dropout acts on hidden layers, and hidden is none"},
        {linear && c->norm != PITH_NORM_NONE, "norm acts on hidden layers, and hidden is none"},
        {linear && c->residual, "residual goes around hidden layers, and hidden is none"},
        {c->norm == PITH_NORM_BATCH && c->batch_size < 2,
         "norm batch compares a batch's rows, so it needs a batch-size of 2 or more; norm layer "
         "does not"},
        {c->norm == PITH_NORM_LAYER && has_layer_of_one_unit(c),
         "norm layer would make a layer of one unit constant"},
        {c->contractive > 0 && (c->norm != PITH_NORM_NONE || c->residual),
         "contractive needs a plain first layer, without norm or residual"},
        {c->contractive > 0 && c->conv.count, "contractive needs a dense first layer, not conv"},
        {c->denoise >= 1 && c->denoise_kind == PITH_CORRUPT_MASK,
         "denoise is the share of inputs masked, so it must be below 1; for additive noise, set "
         "denoise-kind to gaussian"},
        {c->fixed_scale > 0 && c->likelihood != PITH_MSE && c->likelihood != PITH_L1,
         "fixed-scale is for likelihood mse or l1"},
        {bernoulli && c->scaling == PITH_SCALE_STANDARD,
         "likelihood bernoulli needs values from 0 to 1, which scaling standard does not give; "
         "choose another likelihood or scaling"},
        {c->binarize && !bernoulli, "binarize makes black and white pixels, which need likelihood "
                                    "bernoulli"},
        {c->invert && c->scaling != PITH_SCALE_IMAGE, "invert is for scaling image"},
        {c->normalize && (c->scaling != PITH_SCALE_IMAGE || bernoulli),
         "normalize is for scaling image, with likelihood gaussian, mse or l1"},
        {ae && (mixture || c->flow),
         "prior mixture and flow shape a VAE's prior and posterior, which model ae does not have"},
        {mixture && !c->prior_components, "prior mixture needs prior-components of 1 or more"},
        {c->flow && c->latent < 2,
         "a flow makes latent units depend on each other, so it needs a latent of 2 or more"},
        {autoregressive &&
             !(c->decoder_width && c->decoder_depth && c->decoder_reach && c->decoder_hints),
         "decoder autoregressive needs a decoder-width, decoder-depth, decoder-reach and "
         "decoder-hints of 1 or more"},
        {autoregressive && c->features < 2,
         "decoder autoregressive needs rows of 2 values or more"},
        {autoregressive && !c->shape.width && c->features > MOST_ORDERED_COLUMNS,
         "decoder autoregressive joins each column to all before it, and takes at most 4096; if "
         "the rows are images, give their shape"},
        {autoregressive && c->shape.width && c->mean_bias,
         "mean-bias starts the decoder at the mean image, which is not what its output means under "
         "decoder autoregressive"},
        {c->category_columns > c->features || !c->categories != !c->category_columns,
         "categories and category-columns do not fit the features"},
        {c->categories && (autoregressive || !table),
         "categories are for a table's rows with decoder independent, not for images or windows; "
         "ignore those columns"},
        {c->imputer_width && (autoregressive || !table),
         "imputer-width is for a table's rows with decoder independent, not for images or windows"},
        {c->imputer_width && (!c->imputer_depth || c->features > MOST_IMPUTED_COLUMNS),
         "an imputer needs an imputer-depth of 1 or more, and takes at most 4096 columns"},
        {c->categories && (c->binarize || c->contractive > 0),
         "binarize and contractive are for numbers, and this table has categories"},
        {c->conv.count && !c->shape.width, "conv needs images: give their shape"},
        {c->adam_epsilon < 1e-30 && (c->adam_epsilon > 0 || c->adam_beta1 > 0 || c->adam_beta2 > 0),
         "adam-epsilon must be at least 1e-30, or a weight without a gradient would become NaN"},
        {c->lr * c->weight_decay >= 1,
         "lr times weight-decay is 1 or more, which would erase the weights at every step"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].broken)
            return PITH_FAIL(error, PITH_INVALID, "%s", rules[i].reason);
    }
    return PITH_OK;
}

pith_status pith_config_check(const pith_config *config, pith_error *error)
{
    PITH_TRY(PITH_CHECK_RESERVED(pith_config, config, error));
    const pith_field *field;
    for (size_t i = 0; (field = pith_field_at(i)); i++)
        PITH_TRY(pith_field_check(config, field, error));
    PITH_TRY(check_sizes(config, error));
    PITH_TRY(check_combinations(config, error));
    return check_convolutions(config, error);
}
