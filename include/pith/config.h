/* A model's settings: its shape, its objective and how it trains. All are stored in its file. */
#ifndef PITH_CONFIG_H
#define PITH_CONFIG_H

#include "pith/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PITH_MAX_LAYERS 32
#define PITH_MAX_DECODER_DEPTH 4
#define PITH_MAX_CENTRES 1024
#define PITH_MAX_WIDTH (1U << 24)   /* features, or units in a layer */
#define PITH_MAX_BATCH (1U << 20)   /* batch_size times samples */
#define PITH_MAX_CLASSES (1U << 16) /* of a conditional model */

typedef enum pith_kind { PITH_VAE = 0, PITH_AE } pith_kind;

typedef enum pith_likelihood {
    PITH_BERNOULLI = 0,
    PITH_GAUSSIAN, /* a learned variance per feature */
    PITH_MSE,      /* Gaussian, one scale for all features */
    PITH_L1        /* Laplace, one scale for all features */
} pith_likelihood;

typedef enum pith_scaling {
    PITH_SCALE_IMAGE = 0, /* divide by full intensity; see pith_data.full_scale */
    PITH_SCALE_STANDARD,  /* each feature to mean 0 and variance 1 */
    PITH_SCALE_NONE
} pith_scaling;

typedef enum pith_norm_kind {
    PITH_NORM_NONE = 0,
    PITH_NORM_BATCH, /* over a training batch; running averages serve everywhere else */
    PITH_NORM_LAYER  /* over each row's own units */
} pith_norm_kind;

typedef enum pith_frozen_part {
    PITH_FREEZE_NONE = 0,
    PITH_FREEZE_ENCODER,
    PITH_FREEZE_DECODER /* with the likelihood's learned scale */
} pith_frozen_part;

typedef enum pith_decoder {
    PITH_DECODER_INDEPENDENT = 0, /* given the code, the values are independent */
    PITH_DECODER_AUTOREGRESSIVE   /* each also depends on values before it */
} pith_decoder;

typedef enum pith_prior { PITH_PRIOR_NORMAL = 0, PITH_PRIOR_MIXTURE } pith_prior;

typedef enum pith_schedule { PITH_CONSTANT = 0, PITH_COSINE, PITH_LINEAR_DECAY } pith_schedule;
typedef enum pith_corruption { PITH_CORRUPT_MASK = 0, PITH_CORRUPT_GAUSSIAN } pith_corruption;

typedef struct pith_layers {
    uint32_t count;
    uint32_t width[PITH_MAX_LAYERS];
} pith_layers;

/* A row that is an image holds it line by line, with a pixel's channels side by side. */
typedef struct pith_shape {
    uint32_t width, height, channels; /* all 0: rows are not images */
} pith_shape;

/* Fill it with pith_config_init, then change what you need. */
typedef struct pith_config {
    /* data */
    uint32_t features; /* values in a row; with a window, columns times window */
    pith_shape shape;
    uint32_t window;  /* consecutive rows of a time series in one sample; 1 for none */
    uint32_t classes; /* above 0: conditional on labels 0 .. classes - 1 */
    pith_scaling scaling;
    bool missing; /* NaN marks a missing cell, which the loss leaves out */

    /* model; the decoder mirrors the encoder */
    pith_kind model;
    pith_layers conv;   /* channels of each 4x4, stride-2 convolution */
    pith_layers hidden; /* dense layers after those; set its count to 0 for none */
    uint32_t latent;
    pith_activation activation;
    pith_likelihood likelihood;
    double fixed_scale;    /* of PITH_MSE or PITH_L1; 0 learns it */
    double variance_floor; /* a learned scale is sqrt(variance_floor + exp(parameter)) */
    bool mean_bias;        /* start the output bias from the data's mean */

    /* objective */
    double beta;
    double kl_warmup; /* epochs over which beta rises from 0 */
    double free_bits; /* nats per unit, on the batch mean */
    uint32_t samples; /* draws per row */
    bool iwae;
    double contractive;
    double sparsity;
    double denoise; /* the share of inputs masked, or the noise's standard deviation */
    pith_corruption denoise_kind;

    /* training */
    uint32_t epochs;
    uint32_t batch_size;
    double lr;
    pith_schedule lr_schedule;
    uint32_t lr_warmup; /* steps */
    double weight_decay;
    double validation; /* the share of rows that pith_fit holds out */
    uint32_t patience; /* epochs without a better held-out loss before stopping; 0 never stops */
    bool binarize;
    uint64_t seed;

    bool invert; /* under PITH_SCALE_IMAGE the model sees 1 - x, so a bright background is 0 */
    /* Under PITH_SCALE_IMAGE, the mean training image is subtracted, and all pixels are divided by
     * one standard deviation. */
    bool normalize;

    double dropout;      /* the share of each hidden layer's outputs that training zeroes */
    pith_norm_kind norm; /* of each hidden layer, before its activation */
    bool residual;       /* each hidden layer adds its input, projected if the shape changes */

    /* All three 0 stands for the defaults: 0.9, 0.999 and 1e-8. */
    double adam_beta1, adam_beta2, adam_epsilon;
    double clip_norm;        /* the longest gradient of a batch's mean objective; 0 for no limit */
    pith_frozen_part freeze; /* training leaves its weights as they are */

    /* Under PITH_SCALE_STANDARD, the most nats per feature that a score adds for values in their
     * columns' tails. */
    double tail_cost;

    pith_decoder decoder;
    uint32_t decoder_width, decoder_depth; /* of the autoregressive network's hidden layers */
    uint32_t decoder_reach;                /* of its window over an image, in pixels */
    uint32_t decoder_hints; /* outputs of the decoder that it sees for each value of an image */
    pith_prior prior;
    uint32_t prior_components; /* of PITH_PRIOR_MIXTURE */
    uint32_t flow;             /* inverse autoregressive steps on the posterior */

    /* A table's columns; pith_config_for_data counts these. */
    uint32_t category_columns;
    uint32_t categories; /* in all of them, with one more in each for the rare ones */
    uint32_t levels;     /* exact values of its numbers that the imputer has room for */
    /* The hidden layers of the network that fills in and draws a table's cells; width 0 for none.
     */
    uint32_t imputer_width, imputer_depth;
    uint32_t centres;     /* of clusters: a score adds the distance to the nearest */
    double surprise_cost; /* the weight, in a score, of cells that are odd beside the others */

    uint64_t reserved[7]; /* room for later settings */
} pith_config;

/* The reference job: one hidden layer of 400, 20 latent units, ReLU, Bernoulli, batch 128, Adam at
 * 1e-3, 30 epochs. */
PITH_API void pith_config_init(pith_config *config, uint32_t features);

/* Defaults for a table of this size: standardised columns, missing cells allowed, a Gaussian
 * likelihood, and rows held out for pith_calibrate. */
PITH_API void pith_config_init_table(pith_config *config, uint32_t features, size_t rows);

/* Refuses a value out of range, or a combination that makes no sense, with the reason. */
PITH_API pith_status pith_config_check(const pith_config *config, pith_error *error);

/* Settings by name, for command lines and language bindings. */
typedef enum pith_setting_type {
    PITH_SETTING_FLAG,    /* "true" or "false" */
    PITH_SETTING_INTEGER, /* "20" */
    PITH_SETTING_REAL,    /* "1e-3" */
    PITH_SETTING_CHOICE,  /* one of the words in `values` */
    PITH_SETTING_LAYERS,  /* "400,200", or "none" */
    PITH_SETTING_SHAPE    /* "28x28", "32x32x3" (width, height, channels), or "none" */
} pith_setting_type;

typedef struct pith_setting {
    const char *name;   /* the field's name, with '-' for '_' */
    const char *group;  /* "data", "model", "objective" or "training" */
    const char *values; /* for help: "N", "NATS", "relu|tanh|sigmoid"; "" for a flag */
    const char *help;
    pith_setting_type type;
} pith_setting;

typedef struct pith_setting_text {
    char text[PITH_MAX_LAYERS * 12];
} pith_setting_text;

/* NULL past the last setting. */
PITH_API const pith_setting *pith_setting_at(size_t index);

/* Numbers have a decimal point in every locale. What get writes, set reads back exactly. */
PITH_API pith_status pith_config_set(pith_config *config, const char *name, const char *text,
                                     pith_error *error);
PITH_API pith_status pith_config_get(const pith_config *config, const char *name,
                                     pith_setting_text *value, pith_error *error);

/* Lays a user's choices over the defaults in `config`. Defaults that a choice rules out give way:
 * conv drops the hidden layers, model ae the weight of the KL term, and likelihood bernoulli the
 * standard scaling. Binarize brings likelihood bernoulli, and that or a fixed scale ends normalize.
 */
PITH_API pith_status pith_config_choose(pith_config *config, const char *const *names,
                                        const char *const *texts, size_t count, pith_error *error);

#ifdef __cplusplus
}
#endif
#endif
