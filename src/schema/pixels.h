/* The range of images' pixels. */
#ifndef PITH_SCHEMA_PIXELS_H
#define PITH_SCHEMA_PIXELS_H

#include "pith/pith.h"

typedef struct pith_pixel_range {
    double full_scale; /* the value of full intensity, such as 255 or 4095 */
    /* The shares of it that a model sees as 0 and 1. They are 0 and 1 themselves, unless the images
     * have little contrast or negative values. */
    double black, white;
} pith_pixel_range;

/* Of training images, from a sample of them. A stray pixel does not set it. */
pith_pixel_range pith_find_pixel_range(const pith_data *data);

/* The value of full intensity in later images, for a model whose own is `trained`. It is the
 * model's, unless the images are plainly in other units, such as bytes for floats from 0 to 1. */
double pith_match_full_scale(double trained, const pith_data *data);

/* Writes pixels[features] from a stored row, from 0 for black to 1 for white. */
void pith_unit_pixels(pith_pixel_range range, const pith_data *data, size_t stored_row,
                      float *pixels);

#endif
