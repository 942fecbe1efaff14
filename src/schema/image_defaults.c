/* Defaults for images, from the tones in a sample of them. */
#include "base/error.h"
#include "base/sizes.h"
#include "schema/data.h"
#include "schema/defaults.h"
#include "schema/pixels.h"

#include <stdlib.h>

enum { SAMPLED_IMAGES = 256 };
#define NEAR_THE_END 0.1 /* of the range: a pixel this close to black or white counts as such */

pith_status pith_image_defaults(pith_config *config, const pith_data *images,
                                pith_row_counts training, pith_error *error)
{
    (void)training;
    float *pixels = calloc(images->features, sizeof *pixels);
    if (!pixels)
        return PITH_FAIL(error, PITH_NO_MEMORY, "no memory for an image");
    const pith_pixel_range range = pith_find_pixel_range(images);
    const size_t count = min_size(images->rows, SAMPLED_IMAGES);
    size_t black = 0, white = 0;
    for (size_t i = 0; i < count; i++) {
        pith_unit_pixels(range, images, pith_sampled_row(images, count, i), pixels);
        for (size_t j = 0; j < images->features; j++) {
            black += pixels[j] < NEAR_THE_END;
            white += pixels[j] > 1 - NEAR_THE_END;
        }
    }
    free(pixels);
    config->invert = white > black;
    return PITH_OK;
}
