/* From the settings to a model's likelihood and latent, and what those let it do. */
#include "latents/latent.h"
#include "likelihoods/likelihood.h"

#include <assert.h>

#define ENTRY(value, table) [value] = &(table),

static const pith_likelihood_kind *const likelihoods[] = {PITH_LIKELIHOODS(ENTRY)};
static const pith_latent_kind *const latents[] = {PITH_LATENTS(ENTRY)};

const pith_likelihood_kind *pith_likelihood_of(const pith_config *config)
{
    assert((size_t)config->likelihood < COUNT_OF(likelihoods));
    return likelihoods[config->likelihood];
}

const pith_latent_kind *pith_latent_of(const pith_config *config)
{
    assert((size_t)config->model < COUNT_OF(latents));
    return latents[config->model];
}

uint64_t pith_capabilities(const pith_config *config)
{
    if ((size_t)config->likelihood >= COUNT_OF(likelihoods) ||
        (size_t)config->model >= COUNT_OF(latents))
        return 0;
    return pith_likelihood_of(config)->capabilities | pith_latent_of(config)->capabilities;
}
