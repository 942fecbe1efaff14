/* Defaults for tables, chosen for finding anomalies. docs/anomalies.md has what they reach. */
#include "base/sizes.h"
#include "pith/config.h"

#include <math.h>

enum {
    STEPS = 4000,
    MOST_EPOCHS = 400, /* a small table would be learned by heart */
    BATCH = 64,
    WIDTH = 96,
    MOST_LATENT = 32,
    THRESHOLD_ROWS = 100 /* a threshold for 1% false alarms takes about so many */
};

static double clamp(double value, double least, double most)
{
    return fmin(fmax(value, least), most);
}

void pith_config_init_table(pith_config *config, uint32_t features, size_t rows)
{
    pith_config_init(config, features);
    config->scaling = PITH_SCALE_STANDARD;
    config->missing = true;
    config->likelihood = PITH_GAUSSIAN;
    config->variance_floor = 0.01;

    /* Bounded units cannot follow a strange row out of the region that training covered. */
    config->activation = PITH_TANH;
    config->hidden = (pith_layers){3, {WIDTH, WIDTH, WIDTH}};
    config->latent = (uint32_t)max_size(min_size(features, MOST_LATENT), 1);
    config->beta = 0.3;
    /* A masked cell looks like a missing one, so the model learns to fill those in. */
    config->denoise = 0.03;

    /* Adam moves every weight by about lr, so many inputs would saturate the first layer. The rate
     * is rounded, to be easy to read and to type. */
    config->lr = round(1e4 * clamp(0.4 / fmax(features, 1), 3e-4, 1e-2)) / 1e4;
    config->lr_schedule = PITH_COSINE;
    config->batch_size = BATCH;

    size_t percent = (size_t)clamp(ceil(100.0 * THRESHOLD_ROWS / fmax((double)rows, 1)), 10, 20);
    config->validation = (double)percent / 100;
    double steps_each = fmax(ceil((double)rows * (1 - config->validation) / BATCH), 1);
    config->epochs = (uint32_t)fmin(ceil(STEPS / steps_each), MOST_EPOCHS);
}
