/* Writes images side by side as one 8-bit PNG. */
#include "io/write.h"

#include <png.h>
#include <stdlib.h>

typedef struct grid {
    size_t across;        /* images */
    size_t width, height; /* pixels */
} grid;

static grid grid_of(const pith_output *output)
{
    size_t across =
        output->grid_columns ? output->grid_columns : (size_t)ceil(sqrt((double)output->rows));
    across = max_size(min_size(across, output->rows), 1);
    return (grid){across, mul_sizes(across, output->shape.width),
                  mul_sizes(div_up(output->rows, across), output->shape.height)};
}

pith_status pith_check_grid(const pith_output *output, pith_error *error)
{
    grid g = grid_of(output);
    if (!output->rows)
        return PITH_FAIL(error, PITH_INVALID, "there are no images to draw");
    if (mul_sizes(g.width, g.height) > PITH_MAX_PIXELS || g.width > PNG_USER_WIDTH_MAX ||
        g.height > PNG_USER_HEIGHT_MAX)
        return PITH_FAIL(
            error, PITH_INVALID,
            "%zu images make a PNG of %zux%zu, which is too large; write fewer, or .npy",
            output->rows, g.width, g.height);
    return PITH_OK;
}

static void draw(const pith_output *output, grid g, uint8_t *pixels)
{
    size_t line = (size_t)output->shape.width * output->shape.channels;
    double white = output->full_scale > 0 ? output->full_scale : 1;
    float black = (float)output->zero_level, gain = (float)(UINT8_MAX / (white - black));
    const float *value = output->values;
    for (size_t image = 0; image < output->rows; image++) {
        size_t top = image / g.across * output->shape.height;
        for (size_t y = top; y < top + output->shape.height; y++) {
            uint8_t *out = pixels + (y * g.across + image % g.across) * line;
            for (size_t x = 0; x < line; x++) {
                float level = (*value++ - black) * gain + 0.5F;
                out[x] = (uint8_t)(level >= UINT8_MAX ? UINT8_MAX : level > 0 ? level : 0);
            }
        }
    }
}

bool pith_write_png(FILE *file, const pith_output *output)
{
    static const png_uint_32 formats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                          PNG_FORMAT_RGBA};
    grid g = grid_of(output);
    uint8_t *pixels = calloc(g.width * g.height, output->shape.channels);
    if (!pixels)
        return false;
    draw(output, g, pixels);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)g.width,
                       .height = (png_uint_32)g.height,
                       .format = formats[output->shape.channels - 1]};
    bool written = png_image_write_to_stdio(&image, file, 0, pixels, 0, NULL);
    free(pixels);
    return written;
}
