/* From the settings to a model's likelihood and latent, and what those let it do. */
#include "latents/latent.h"
#include "likelihoods/likelihood.h"

#include <assert.h>

#define ENTRY(value, table) [value] = &(table),

static const pith_likelihood_kind *const likelihoods[] = {PITH_LIKELIHOODS(ENTRY)};
static const pith_prior_kind *const priors[] = {
    [PITH_PRIOR_NORMAL] = &pith_normal_prior, [PITH_PRIOR_MIXTURE] = &pith_mixture_prior};

const pith_likelihood_kind *pith_likelihood_of(const pith_config *config)
{
    assert((size_t)config->likelihood < COUNT_OF(likelihoods));
    return likelihoods[config->likelihood];
}

const pith_latent_kind *pith_latent_of(const pith_config *config)
{
    if (config->model == PITH_AE)
        return &pith_deterministic_latent;
    return config->flow ? &pith_flow_latent : &pith_gaussian_latent;
}

const pith_prior_kind *pith_prior_of(const pith_config *config)
{
    assert((size_t)config->prior < COUNT_OF(priors));
    return pith_latent_of(config)->capabilities & PITH_HAS_POSTERIOR ? priors[config->prior] : NULL;
}

uint64_t pith_capabilities(const pith_config *config)
{
    if ((size_t)config->likelihood >= COUNT_OF(likelihoods) || (size_t)config->model > PITH_AE ||
        (size_t)config->prior >= COUNT_OF(priors))
        return 0;
    const pith_prior_kind *prior = pith_prior_of(config);
    return pith_likelihood_of(config)->capabilities | pith_latent_of(config)->capabilities |
           (prior ? prior->capabilities : 0) | (config->imputer_width ? PITH_HAS_IMPUTER : 0) |
           (config->decoder == PITH_DECODER_AUTOREGRESSIVE ? PITH_HAS_AUTOREGRESSION : 0);
}
