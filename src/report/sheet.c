#include "report/sheet.h"

#include "pith/io.h"

#include <math.h>

enum { LONGEST_SIDE = 96 }; /* larger images are shrunk, which keeps the page small */

static void write_base64(FILE *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

/* The mean of one channel over the block of pixels whose corner is (left, top). */
static float block_mean(const float *channel, pith_shape shape, size_t left, size_t top,
                        size_t side)
{
    float sum = 0, count = 0;
    for (size_t y = top; y < min_size(top + side, shape.height); y++)
        for (size_t x = left; x < min_size(left + side, shape.width); x++) {
            float value = channel[(y * shape.width + x) * shape.channels];
            sum += isnan(value) ? 0 : value;
            count++;
        }
    return sum / count;
}

/* Shrinks the images in place, to grey or three colours, with `black` at 0. Returns their shape. */
static pith_shape prepare(float *values, size_t rows, pith_shape shape, float black)
{
    size_t side = div_up(max_size(shape.width, shape.height), LONGEST_SIDE);
    pith_shape small = {(uint32_t)div_up(shape.width, side), (uint32_t)div_up(shape.height, side),
                        shape.channels >= 3 ? 3 : 1};
    float *next = values;
    for (size_t row = 0; row < rows; row++) {
        const float *image = values + row * shape.width * shape.height * shape.channels;
        for (size_t y = 0; y < small.height; y++)
            for (size_t x = 0; x < small.width; x++)
                for (size_t channel = 0; channel < small.channels; channel++)
                    *next++ = block_mean(image + channel, shape, x * side, y * side, side) - black;
    }
    return small;
}

pith_status pith_page_sheet(const report_page *page, sheet s)
{
    PITH_TRY(page_check(page));
    double units = s.decoded ? page->to_training_units : 1;
    pith_output output = {.values = s.values,
                          .rows = s.rows,
                          .full_scale = (page->white - page->black) * units,
                          .grid_columns = s.across};
    output.shape = prepare(s.values, s.rows, page->input.shape, (float)(page->black * units));
    output.features = (size_t)output.shape.width * output.shape.height * output.shape.channels;
    void *png;
    size_t size;
    PITH_TRY(pith_write_png_memory(&output, &png, &size, page->error));
    fprintf(page->out, "<img alt=\"%s\" style=\"width:%zu%%\" src=\"data:image/png;base64,",
            s.description, s.room ? 100 * s.across / s.room : 100);
    write_base64(page->out, png, size);
    fputs("\">\n", page->out);
    free(png);
    return PITH_OK;
}
