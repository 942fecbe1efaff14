/* A latent: what lies between the encoder and the decoder, and its prior if it has one. */
#ifndef PITH_LATENTS_LATENT_H
#define PITH_LATENTS_LATENT_H

#include "graph/draft.h"
#include "graph/pass.h"

enum { PITH_MAX_HEADS = 3 };

typedef struct pith_latent_kind {
    uint64_t capabilities;

    /* The encoder ends in these dense layers of config->latent units each, side by side. The first
     * gives a row's code. With PITH_HAS_POSTERIOR, the second gives the log-variances. */
    const char *heads[PITH_MAX_HEADS];
    size_t head_count;

    /* Appends the operations from the encoder's output to the decoder's input, which it returns.
     * With a prior they fill the context's kl and log_ratio, and going backward weigh them by
     * kl_weight and by ratio_weight * row_weight. */
    pith_id (*add)(pith_draft *d, pith_id posterior);

    /* With PITH_HAS_PRIOR: writes code[latent], draw number `index` of the pass's seed. */
    void (*draw_from_prior)(const pith_pass *pass, uint64_t index, float *code);
} pith_latent_kind;

const pith_latent_kind *pith_latent_of(const pith_config *config);

/* Each value of pith_kind, with its table. */
#define PITH_LATENTS(X)                                                                            \
    X(PITH_VAE, pith_gaussian_latent)                                                              \
    X(PITH_AE, pith_deterministic_latent)

#define PITH_DECLARE(value, table) extern const pith_latent_kind table;
PITH_LATENTS(PITH_DECLARE)
#undef PITH_DECLARE

#endif
