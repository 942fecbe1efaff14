#include "config/settings.h"

#include "base/error.h"
#include "base/sizes.h"

#include <string.h>

#define FIELD(member, name, group, type, values, least, most, help)                                \
    {                                                                                              \
        {name, group, values, help, PITH_SETTING_##type}, offsetof(pith_config, member),           \
            sizeof(((pith_config *)NULL)->member), least, most                                     \
    }
#define BILLION 1e9

static const pith_field fields[] = {
    FIELD(features, "features", "data", INTEGER, "N", 1, PITH_MAX_WIDTH, "values in a row"),
    FIELD(shape, "shape", "data", SHAPE, "WxH[xC]", 1, PITH_MAX_WIDTH,
          "rows are images of this size"),
    FIELD(window, "window", "data", INTEGER, "N", 1, PITH_MAX_WIDTH,
          "make each N consecutive rows of a time series one sample"),
    FIELD(classes, "classes", "data", INTEGER, "N", 0, PITH_MAX_CLASSES,
          "condition on labels 0 to N - 1"),
    FIELD(category_columns, "category-columns", "data", INTEGER, "N", 0, PITH_MAX_WIDTH,
          "features that are categories"),
    FIELD(categories, "categories", "data", INTEGER, "N", 0, PITH_MAX_WIDTH,
          "units for their categories"),
    FIELD(levels, "levels", "data", INTEGER, "N", 0, PITH_MAX_WIDTH,
          "units for the exact values that numbers repeat"),
    FIELD(scaling, "scaling", "data", CHOICE, "image|standard|none", 0, 0,
          "divide by full intensity, standardise each column, or neither"),
    FIELD(invert, "invert", "data", FLAG, "", 0, 0,
          "swap black and white inside the model, for a bright background"),
    FIELD(normalize, "normalize", "data", FLAG, "", 0, 0,
          "subtract the mean image, and scale the rest to variance 1"),
    FIELD(missing, "missing", "data", FLAG, "", 0, 0, "leave empty and NaN cells out of the loss"),

    FIELD(model, "model", "model", CHOICE, "vae|ae", 0, 0,
          "a variational or a deterministic auto-encoder"),
    FIELD(conv, "conv", "model", LAYERS, "N[,N...]", 1, 65536,
          "channels of each 4x4, stride-2 convolution"),
    FIELD(hidden, "hidden", "model", LAYERS, "N[,N...]", 1, PITH_MAX_WIDTH,
          "units in each hidden layer, or none"),
    FIELD(latent, "latent", "model", INTEGER, "N", 1, 65536, "latent units"),
    FIELD(activation, "activation", "model", CHOICE, "relu|tanh|sigmoid", 0, 0,
          "of the hidden layers"),
    FIELD(norm, "norm", "model", CHOICE, "none|batch|layer", 0, 0,
          "normalise each hidden layer before its activation"),
    FIELD(dropout, "dropout", "model", REAL, "X", 0, 0.99,
          "zero this share of each hidden layer's outputs in training"),
    FIELD(residual, "residual", "model", FLAG, "", 0, 0,
          "add each hidden layer's input to its output, projected if the shape changes"),
    FIELD(likelihood, "likelihood", "model", CHOICE, "bernoulli|gaussian|mse|l1", 0, 0,
          "how the decoder's output explains a row"),
    FIELD(fixed_scale, "fixed-scale", "model", REAL, "X", 0, BILLION,
          "the scale of mse or l1; 0 learns it"),
    FIELD(variance_floor, "variance-floor", "model", REAL, "X", 1e-12, BILLION,
          "the least variance that a likelihood may learn"),
    FIELD(mean_bias, "mean-bias", "model", FLAG, "", 0, 0,
          "start the output bias from the data's mean"),
    FIELD(decoder, "decoder", "model", CHOICE, "independent|autoregressive", 0, 0,
          "whether each value also depends on those before it"),
    FIELD(decoder_width, "decoder-width", "model", INTEGER, "N", 0, 4096,
          "units in each hidden layer of the autoregressive network"),
    FIELD(decoder_depth, "decoder-depth", "model", INTEGER, "N", 0, PITH_MAX_DECODER_DEPTH,
          "hidden layers of the autoregressive network"),
    FIELD(decoder_reach, "decoder-reach", "model", INTEGER, "PIXELS", 0, 16,
          "how far the autoregressive network looks up and to either side"),
    FIELD(decoder_hints, "decoder-hints", "model", INTEGER, "N", 0, 64,
          "outputs of the decoder that the autoregressive network sees for each value of an image"),
    FIELD(prior, "prior", "model", CHOICE, "normal|mixture", 0, 0,
          "the standard normal, or a mixture of Gaussians that is learned with the model"),
    FIELD(prior_components, "prior-components", "model", INTEGER, "K", 0, 4096,
          "Gaussians in the mixture prior"),
    FIELD(flow, "flow", "model", INTEGER, "N", 0, 16,
          "inverse autoregressive steps on the posterior"),
    FIELD(imputer_width, "imputer-width", "model", INTEGER, "N", 0, 4096,
          "units in each hidden layer of the network that fills in and draws a table's cells; 0 "
          "for none"),
    FIELD(imputer_depth, "imputer-depth", "model", INTEGER, "N", 0, 8,
          "hidden layers of that network"),
    FIELD(centres, "centres", "model", INTEGER, "K", 0, PITH_MAX_CENTRES,
          "of clusters; a score adds the distance to the nearest"),

    FIELD(beta, "beta", "objective", REAL, "X", 0, BILLION, "the weight of the KL term"),
    FIELD(kl_warmup, "kl-warmup", "objective", REAL, "EPOCHS", 0, BILLION,
          "raise beta from 0 over this long"),
    FIELD(free_bits, "free-bits", "objective", REAL, "NATS", 0, BILLION,
          "KL that each unit gets for nothing"),
    FIELD(samples, "samples", "objective", INTEGER, "K", 1, PITH_MAX_BATCH, "draws per row"),
    FIELD(iwae, "iwae", "objective", FLAG, "", 0, 0, "optimise the importance-weighted bound"),
    FIELD(contractive, "contractive", "objective", REAL, "X", 0, BILLION,
          "penalty on the first hidden layer's squared Jacobian"),
    FIELD(sparsity, "sparsity", "objective", REAL, "X", 0, BILLION,
          "L1 penalty on the first hidden layer's activations"),
    FIELD(denoise, "denoise", "objective", REAL, "X", 0, BILLION,
          "corrupt the input: the share masked, or the noise's standard deviation"),
    FIELD(denoise_kind, "denoise-kind", "objective", CHOICE, "mask|gaussian", 0, 0,
          "how denoise corrupts"),
    FIELD(tail_cost, "tail-cost", "objective", REAL, "NATS", 0, BILLION,
          "the most, per feature, that a score adds for values in their columns' tails"),
    FIELD(surprise_cost, "surprise-cost", "objective", REAL, "X", 0, BILLION,
          "the weight, in a score, of cells that the imputer finds odd beside the others"),

    FIELD(epochs, "epochs", "training", INTEGER, "N", 1, BILLION, "passes over the data, in total"),
    FIELD(batch_size, "batch-size", "training", INTEGER, "N", 1, PITH_MAX_BATCH, "rows in a step"),
    FIELD(lr, "lr", "training", REAL, "X", 1e-30, 1e30, "Adam's learning rate"),
    FIELD(lr_schedule, "lr-schedule", "training", CHOICE, "constant|cosine|linear", 0, 0,
          "cosine and linear fall to 0 at the last epoch"),
    FIELD(lr_warmup, "lr-warmup", "training", INTEGER, "STEPS", 0, BILLION,
          "raise the learning rate from 0 over this long"),
    FIELD(weight_decay, "weight-decay", "training", REAL, "X", 0, BILLION,
          "decoupled, as in AdamW"),
    FIELD(adam_beta1, "adam-beta1", "training", REAL, "X", 0, 0.999999,
          "the decay of Adam's mean gradient"),
    FIELD(adam_beta2, "adam-beta2", "training", REAL, "X", 0, 0.999999,
          "the decay of Adam's mean squared gradient"),
    FIELD(adam_epsilon, "adam-epsilon", "training", REAL, "X", 0, BILLION,
          "added to the root of Adam's mean squared gradient"),
    FIELD(clip_norm, "clip-norm", "training", REAL, "X", 0, BILLION,
          "shorten the gradient of a batch's mean objective to this norm; 0 never does"),
    FIELD(freeze, "freeze", "training", CHOICE, "none|encoder|decoder", 0, 0,
          "when fine-tuning, leave this part's weights as they are"),
    FIELD(validation, "validation", "training", REAL, "FRACTION", 0, 0.99,
          "hold out this share of the rows"),
    FIELD(patience, "patience", "training", INTEGER, "N", 0, BILLION,
          "stop after N epochs with no better held-out loss, and keep the best weights"),
    FIELD(binarize, "binarize", "training", FLAG, "", 0, 0,
          "draw fresh black and white pixels each epoch"),
    FIELD(seed, "seed", "training", INTEGER, "N", 0, 0x1p64, "of the weights, shuffle and noise"),
};

const pith_field *pith_field_at(size_t index)
{
    return index < COUNT_OF(fields) ? &fields[index] : NULL;
}

const pith_setting *pith_setting_at(size_t index)
{
    return index < COUNT_OF(fields) ? &fields[index].setting : NULL;
}

uint64_t pith_field_integer(const pith_config *config, const pith_field *field)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "pith is little-endian throughout");
    uint64_t value = 0;
    memcpy(&value, (const char *)config + field->offset, field->size);
    return value;
}

const char *pith_field_word(const pith_field *field, uint64_t choice)
{
    const char *word = field->setting.values;
    for (; choice > 0; choice--, word++) {
        word = strchr(word, '|');
        if (!word)
            return NULL;
    }
    return word;
}

static pith_status check_range(const pith_field *field, double value, pith_error *error)
{
    if (value >= field->least && value <= field->most)
        return PITH_OK;
    return PITH_FAIL(error, PITH_INVALID, "%s is %.10g; it must be from %.10g to %.10g",
                     field->setting.name, value, field->least, field->most);
}

static pith_status check_layers(const pith_field *field, const pith_layers *layers,
                                pith_error *error)
{
    if (layers->count > PITH_MAX_LAYERS)
        return PITH_FAIL(error, PITH_INVALID, "%s has more than %d layers", field->setting.name,
                         PITH_MAX_LAYERS);
    for (uint32_t i = 0; i < layers->count; i++)
        PITH_TRY(check_range(field, layers->width[i], error));
    return PITH_OK;
}

static pith_status check_shape(const pith_field *field, const pith_shape *shape, pith_error *error)
{
    if (!shape->width && !shape->height && !shape->channels)
        return PITH_OK;
    PITH_TRY(check_range(field, shape->width, error));
    PITH_TRY(check_range(field, shape->height, error));
    return check_range(field, shape->channels, error);
}

pith_status pith_field_check(const pith_config *config, const pith_field *field, pith_error *error)
{
    const void *value = (const char *)config + field->offset;
    switch (field->setting.type) {
    case PITH_SETTING_INTEGER:
        return check_range(field, (double)pith_field_integer(config, field), error);
    case PITH_SETTING_REAL:
        return check_range(field, *(const double *)value, error);
    case PITH_SETTING_LAYERS:
        return check_layers(field, value, error);
    case PITH_SETTING_SHAPE:
        return check_shape(field, value, error);
    case PITH_SETTING_CHOICE:
        if (!pith_field_word(field, pith_field_integer(config, field)))
            return PITH_FAIL(error, PITH_INVALID, "%s is %d; it takes %s", field->setting.name,
                             *(const int *)value, field->setting.values);
        break;
    case PITH_SETTING_FLAG:
        break;
    }
    return PITH_OK;
}
