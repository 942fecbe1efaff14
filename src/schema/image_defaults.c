/* Defaults for images, from the tones in a sample of them. docs/cli.md gives the rules. */
#include "base/error.h"
#include "base/sizes.h"
#include "schema/data.h"
#include "schema/defaults.h"
#include "schema/pixels.h"

#include <math.h>
#include <stdlib.h>

enum {
    SAMPLED_IMAGES = 256,
    STEPS = 2000,          /* that a small set gets, epochs allowing */
    MOST_INK_EPOCHS = 150, /* past these, a small set is only learned by heart */
    MOST_GREY_EPOCHS = 400,
    LEAST_EPOCHS = 3,
    DRAWN_UNITS =
        600, /* what WORK counts for an autoregressive model, which may take 5 times as long */
    LARGE_SET = 5000 /* grey images, which get the reference job's width and batch */
};
/* Pixels times hidden units times images shown: about half of the reference job on MNIST. */
#define WORK 3e11

#define NEAR_THE_END 0.02 /* of the range: a pixel this close to black or white counts as such */
/* MNIST has 0.89 and 0.78, and Fashion-MNIST 0.54 and 0.53. Photographs have about 0.15 for the
 * first, and a fixed camera's frames about 0.02 for the second. */
#define INK_SATURATION 0.3
#define INK_CONTRAST 0.15
/* The summed variance, which is 52 for MNIST. With less than this, as in images of 8 by 8, a code
 * gains too little under that likelihood, unless the pixels are all but binary. */
#define INK_VARIANCE 10
#define BINARY_CONTRAST 0.9
#define DRAWN_CONTRAST 0.7 /* where samples show the coin tosses themselves */

typedef struct tones {
    double black, white; /* shares of all pixels */
    /* Summed over the pixels: the variance between images, and the most that their means allow. */
    double variance, bernoulli_variance;
} tones;

typedef struct pixel_sums {
    double count, sum, squares;
} pixel_sums;

/* `pixels` and `sums` are [features], and `sums` is zeroed. */
static tones measure_tones(const pith_data *images, float *pixels, pixel_sums *sums)
{
    const pith_pixel_range range = pith_find_pixel_range(images);
    const size_t count = min_size(images->rows, SAMPLED_IMAGES);
    tones t = {0};
    for (size_t i = 0; i < count; i++) {
        pith_unit_pixels(range, images, pith_sampled_row(images, count, i), pixels);
        for (size_t j = 0; j < images->features; j++) {
            if (isnan(pixels[j]))
                continue;
            double x = pixels[j] < 0 ? 0 : pixels[j] > 1 ? 1 : pixels[j];
            t.black += x < NEAR_THE_END;
            t.white += x > 1 - NEAR_THE_END;
            sums[j] = (pixel_sums){sums[j].count + 1, sums[j].sum + x, sums[j].squares + x * x};
        }
    }
    double present = 0;
    for (const pixel_sums *s = sums; s < sums + images->features; s++) {
        present += s->count;
        if (s->count < 2)
            continue;
        double mean = s->sum / s->count;
        t.variance += (s->squares - s->sum * mean) / (s->count - 1);
        t.bernoulli_variance += mean * (1 - mean);
    }
    t.black /= fmax(present, 1);
    t.white /= fmax(present, 1);
    return t;
}

/* A Bernoulli likelihood takes a grey pixel for a coin toss, and so takes any smaller change for
 * noise. It suits shapes on a plain black or white ground that differ much from image to image. */
static bool looks_like_ink(tones t, bool drawn)
{
    const double contrast = t.variance < INK_VARIANCE ? BINARY_CONTRAST
                            : drawn                   ? DRAWN_CONTRAST
                                                      : INK_CONTRAST;
    return t.black + t.white >= INK_SATURATION && t.variance >= contrast * t.bernoulli_variance;
}

static void set_grey_model(pith_config *config, size_t distinct)
{
    config->normalize = true;
    config->likelihood = PITH_MSE;
    config->hidden.width[0] = distinct < LARGE_SET ? 128 : config->hidden.width[0];
    config->batch_size = distinct < LARGE_SET ? 32 : config->batch_size;
    /* Adam moves every weight by about lr, so many inputs would throw the first layer about. */
    config->lr = round(1e4 * fmin(fmax(8.0 / config->features, 2e-4), 2e-3)) / 1e4;
    config->lr_schedule = PITH_COSINE;
    config->weight_decay = 0.1;
}

/* Enough for STEPS, within the limits on epochs and on work, and never under `least`. */
static uint32_t count_epochs(const pith_config *config, pith_row_counts training, double least,
                             double most)
{
    const double rows = fmax((double)training.rows, 1);
    const double wanted = fmax(ceil(STEPS / ceil(rows / config->batch_size)), config->epochs);
    const bool drawn = config->decoder == PITH_DECODER_AUTOREGRESSIVE;
    const double units = drawn ? DRAWN_UNITS : config->hidden.width[0];
    const double affordable = WORK / (rows * config->features * units);
    most = fmax(most * (double)training.distinct / rows, config->epochs); /* copies add nothing */
    return (uint32_t)fmax(fmin(fmin(wanted, most), affordable), least);
}

pith_status pith_image_defaults(pith_config *config, const pith_data *images,
                                pith_row_counts training, bool may_keep_best, pith_error *error)
{
    float *pixels = calloc(images->features, sizeof *pixels);
    pixel_sums *sums = calloc(images->features, sizeof *sums);
    const bool allocated = pixels && sums;
    const tones t = allocated ? measure_tones(images, pixels, sums) : (tones){0};
    free(pixels);
    free(sums);
    if (!allocated)
        return PITH_FAIL(error, PITH_NO_MEMORY, "no memory for an image");

    const bool drawn = config->decoder == PITH_DECODER_AUTOREGRESSIVE,
               ink = looks_like_ink(t, drawn);
    if (ink && drawn) {
        pith_autoregressive_ink(config);
        /* Its window holds black and white pixels when it samples, so it must in training. */
        config->binarize = t.black + t.white < 1 - 1e-9;
    }
    const uint32_t reference_epochs = config->epochs;
    config->invert = t.white > t.black;
    if (ink) {
        config->epochs = count_epochs(config, training, reference_epochs, MOST_INK_EPOCHS);
    } else {
        set_grey_model(config, training.distinct);
        config->epochs = count_epochs(config, training, LEAST_EPOCHS, MOST_GREY_EPOCHS);
    }
    /* A longer run may pass its best. It goes on to its end, and the best epoch is kept. */
    if (may_keep_best && config->epochs > reference_epochs &&
        training.distinct >= PITH_FEWEST_WATCHED)
        config->patience = config->epochs;
    return PITH_OK;
}
