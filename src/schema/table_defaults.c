/* Defaults for tables. docs/anomalies.md and docs/tables.md have what they reach. */
#include "base/sizes.h"
#include "schema/defaults.h"

#include <math.h>

enum {
    STEPS = 6000,
    MOST_EPOCHS = 400, /* a small table would be learned by heart */
    BATCH = 64,
    WIDTH = 96,
    MOST_LATENT = 32,
    MOST_COLUMNS = 256, /* for an imputer and for centres */
    LONG_STEPS = 10000,
    MANY_ROWS = 10000,
    ROWS_TO_A_CENTRE = 6,
    MOST_CENTRES = 256,
    ENOUGH_ROWS = 1500 /* to train without weight decay */
};

/* Copies add no steps: the length follows from the rows that differ. */
static void set_length(pith_config *config, size_t most_steps, pith_row_counts training)
{
    const size_t batch = config->batch_size;
    const size_t steps =
        min_size(most_steps, MOST_EPOCHS * min_size(div_up(training.distinct, batch), most_steps));
    config->epochs =
        (uint32_t)max_size(div_up(steps, div_up(max_size(training.rows, 1), batch)), 1);
}

void pith_table_defaults(pith_config *config, pith_row_counts training)
{
    config->scaling = PITH_SCALE_STANDARD;
    config->missing = true;
    config->likelihood = PITH_GAUSSIAN;
    config->variance_floor = 0.01;

    /* Bounded units cannot follow a strange row out of the region that training covered. */
    config->activation = PITH_TANH;
    config->hidden = (pith_layers){3, {WIDTH, WIDTH, WIDTH}};
    config->latent = (uint32_t)max_size(min_size(config->features, MOST_LATENT), 1);
    config->beta = 0.3;
    /* A masked cell looks like a missing one, so the model learns to fill those in. */
    config->denoise = 0.03;
    /* In a wide table most rows have some cell far out, so the whole row's charge stops at 50. */
    config->tail_cost = round(100 * fmin(2.5, 50 / fmax(config->features, 1))) / 100;

    /* Adam moves every weight by about lr, so many inputs would saturate the first layer. The rate
     * is rounded, to be easy to read and to type. */
    config->lr =
        round(1e4 * fmin(fmax(0.4 / fmax(config->features + config->categories, 1), 3e-4), 1e-2)) /
        1e4;
    config->lr_schedule = PITH_COSINE;
    config->batch_size = BATCH;
    if (training.distinct < ENOUGH_ROWS)
        config->weight_decay = round(fmin(7000 / fmax((double)training.distinct, 1), 50)) / 100;

    set_length(config, STEPS, training);
}

void pith_whole_table_defaults(pith_config *config, const pith_config *asked,
                               pith_row_counts training)
{
    if (asked->window > 1 || config->features > MOST_COLUMNS)
        return;
    if (!config->categories)
        config->centres = (uint32_t)min_size(training.distinct / ROWS_TO_A_CENTRE, MOST_CENTRES);
    /* Whoever chooses another way to generate expects samples to come from it. */
    if (asked->model == PITH_AE || asked->decoder != PITH_DECODER_INDEPENDENT ||
        asked->prior != PITH_PRIOR_NORMAL || asked->flow)
        return;
    config->imputer_width = training.distinct < ENOUGH_ROWS ? 64 : 128;
    if (!config->categories)
        return;
    /* Combinations of categories take more to learn than numbers, which start from their linear
     * prediction. */
    config->adam_beta2 = 0.99;
    config->weight_decay = fmax(config->weight_decay, 0.05);
    /* From few rows, the imputer finds ordinary combinations surprising too. */
    config->surprise_cost =
        round(fmin(fmax(40.0 * (double)training.distinct / ENOUGH_ROWS, 5), 40)) / 10;
    if (training.distinct >= MANY_ROWS) {
        config->imputer_width = 256;
        config->batch_size = 2 * BATCH;
        set_length(config, LONG_STEPS, training);
    }
}

void pith_config_init_table(pith_config *config, uint32_t features, size_t rows)
{
    pith_config_init(config, features);
    config->validation = pith_held_out_share(rows);
    size_t training = (size_t)ceil((double)rows * (1 - config->validation));
    pith_table_defaults(config, (pith_row_counts){training, training});
}
