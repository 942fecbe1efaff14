/* Defaults for tables. */
#include "base/sizes.h"
#include "pith/config.h"

enum { STEPS = 3000, BATCH = 64 };

void pith_config_init_table(pith_config *config, uint32_t features, size_t rows)
{
    pith_config_init(config, features);
    config->scaling = PITH_SCALE_STANDARD;
    config->missing = true;
    config->likelihood = PITH_GAUSSIAN;
    config->variance_floor = 0.01;
    config->hidden.width[0] = 128;
    config->latent = (uint32_t)max_size(min_size(features, 16), 1);
    config->batch_size = BATCH;
    config->lr = 3e-3;
    config->lr_schedule = PITH_COSINE;
    config->validation = 0.1;
    config->epochs = (uint32_t)div_up(STEPS, max_size(div_up(rows, BATCH), 1));
}
