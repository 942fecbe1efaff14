/* A likelihood: how the decoder's output explains a row. */
#ifndef PITH_LIKELIHOODS_LIKELIHOOD_H
#define PITH_LIKELIHOODS_LIKELIHOOD_H

#include "graph/draft.h"
#include "graph/pass.h"

typedef struct pith_likelihood_kind {
    uint64_t capabilities;
    float low, high; /* the values that it can explain, after scaling */

    /* The width of the decoder's output. NULL for one output to a feature. */
    size_t (*output_width)(const pith_config *config);

    /* Appends operations that fill the context's row_loss and, if the pass asks, add to its costs.
     * Going backward they weigh each row's gradient by row_weight. */
    void (*add)(pith_draft *d, pith_id outputs, pith_id targets);

    /* Replaces outputs with the means of as many features. NULL if they are the means already. */
    void (*to_means)(const pith_pass *pass, float *outputs, size_t count);

    /* Writes the noise by which the pass's values are chosen: random if it `draws`, or else that
     * which gives the likeliest. With PITH_HAS_DENSITY a value is its mean plus the noise.
     * Otherwise it is 1 if the noise is below the mean, else 0. */
    void (*make_noise)(const pith_pass *pass, bool draws, pith_rows noise);

    /* The output bias that predicts a feature with this mean and variance. */
    double (*starting_bias)(const pith_config *config, double mean, double variance);
} pith_likelihood_kind;

const pith_likelihood_kind *pith_likelihood_of(const pith_config *config);

/* Each value of pith_likelihood, with its table. */
#define PITH_LIKELIHOODS(X)                                                                        \
    X(PITH_BERNOULLI, pith_bernoulli_likelihood)                                                   \
    X(PITH_GAUSSIAN, pith_gaussian_likelihood)                                                     \
    X(PITH_MSE, pith_mse_likelihood)                                                               \
    X(PITH_L1, pith_l1_likelihood)

#define PITH_DECLARE(value, table) extern const pith_likelihood_kind table;
PITH_LIKELIHOODS(PITH_DECLARE)
#undef PITH_DECLARE

#endif
