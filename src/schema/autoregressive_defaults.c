/* What an autoregressive decoder changes in the defaults. It explains so much by itself that a
 * fresh model would learn to do without the code, so the KL term starts from nothing, and some of
 * it is always free. */
#include "base/sizes.h"
#include "schema/defaults.h"

#include <math.h>

#define WARM_SHARE 0.25 /* of the run */
#define FREE_BITS 0.25

enum { LEAST_CONVOLVED = 16 }; /* pixels a side */

void pith_autoregressive_ink(pith_config *config)
{
    if (config->shape.width >= LEAST_CONVOLVED && config->shape.height >= LEAST_CONVOLVED)
        config->conv = (pith_layers){2, {16, 32}};
    config->hidden.width[0] = 256;
    config->latent = 32;
    config->decoder_hints = 8;
    config->epochs = 32;
    config->lr = 6e-3;
    config->lr_schedule = PITH_COSINE;
    config->lr_warmup = 100;
    config->adam_beta2 = 0.99;
    config->weight_decay = 0.1;
}

void pith_keep_code_in_use(pith_config *config, const pith_config *asked, uint32_t epochs)
{
    if (asked->model == PITH_AE)
        return;
    config->kl_warmup = round(10 * WARM_SHARE * epochs) / 10;
    config->free_bits = asked->iwae ? 0 : FREE_BITS;
}
