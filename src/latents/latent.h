/* A latent: what lies between the encoder and the decoder, and the prior that goes with it. */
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
     * With a posterior they fill the context's kl and log_ratio, as against N(0, I), or else its
     * ratio_terms with log q(z). Going backward they weigh by kl_weight and pith_ratio_weight. */
    pith_id (*add)(pith_draft *d, pith_id posterior);
} pith_latent_kind;

typedef struct pith_prior_kind {
    uint64_t capabilities;

    /* Unless the latent's own KL will do, appends the graph's `prior`. That adds -log p(z) to the
     * context's ratio_terms, and calls pith_estimate_kl. */
    void (*add)(pith_draft *d, pith_id code);

    /* Writes draws number pass->first_row and on, of the pass's seed. */
    void (*draw)(const pith_pass *pass, pith_rows codes);
} pith_prior_kind;

const pith_latent_kind *pith_latent_of(const pith_config *config);
const pith_prior_kind *pith_prior_of(const pith_config *config); /* NULL without a posterior */

extern const pith_latent_kind pith_deterministic_latent, pith_gaussian_latent, pith_flow_latent;
extern const pith_prior_kind pith_normal_prior, pith_mixture_prior;

pith_id pith_add_gaussian_draw(pith_draft *d, pith_id posterior);

/* From the finished ratio_terms of some rows to their log_ratio and kl. The kl is the mean over
 * these draws and the pass's first_draw earlier ones. */
void pith_estimate_kl(const pith_pass *pass, span rows);

#endif
