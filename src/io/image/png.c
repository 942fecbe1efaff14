/* Decodes a PNG file of any depth and colour type. */
#include "io/image/picture.h"

#include <png.h>
#include <string.h>

typedef struct png_input {
    const buffer *file;
    size_t at;
} png_input;

static void on_read(png_structp png, png_bytep out, size_t size)
{
    png_input *in = png_get_io_ptr(png);
    if (size > in->file->size - in->at)
        png_error(png, "it is cut off");
    memcpy(out, (const char *)in->file->bytes + in->at, size);
    in->at += size;
}

static void on_error(png_structp png, const char *message)
{
    pith_describe(png_get_error_ptr(png), "the PNG is damaged: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static unsigned value_at(const picture *image, size_t index)
{
    const void *values = image->pixels.bytes;
    return image->type == PITH_U8 ? ((const uint8_t *)values)[index]
                                  : ((const uint16_t *)values)[index];
}

/* Removes the last channel, which is opacity. */
static void lay_on_white(picture *image)
{
    size_t colours = --image->shape.channels;
    size_t pixels = (size_t)image->shape.width * image->shape.height;
    double white = image->type == PITH_U8 ? UINT8_MAX : UINT16_MAX;
    for (size_t i = 0; i < pixels; i++) {
        double opacity = value_at(image, i * (colours + 1) + colours) / white;
        image->transparent |= opacity < 1;
        for (size_t c = 0; c < colours; c++)
            store_value(image->pixels.bytes, image->type, i * colours + c,
                        value_at(image, i * (colours + 1) + c) * opacity + white * (1 - opacity));
    }
}

static pith_status decode(png_structp png, png_infop info, picture *image, int *orientation,
                          pith_error *error)
{
    png_read_info(png, info);
    uint32_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    PITH_TRY(pith_check_pixels(width, height, error));
    png_set_expand(png);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    image->shape = (pith_shape){width, height, png_get_channels(png, info)};
    image->type = png_get_bit_depth(png, info) == 16 ? PITH_U16 : PITH_U8;
    PITH_TRY(pith_picture_allocate(image, error));
    size_t line_bytes = png_get_rowbytes(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < height; y++)
            png_read_row(png, (png_bytep)image->pixels.bytes + y * line_bytes, NULL);
    png_read_end(png, info);

    png_uint_32 exif_size;
    png_bytep exif;
    if (png_get_eXIf_1(png, info, &exif_size, &exif))
        *orientation = pith_exif_orientation(exif, exif_size);
    if (image->shape.channels % 2 == 0)
        lay_on_white(image);
    return PITH_OK;
}

static pith_status try_decoding(png_structp png, png_infop info, picture *image, int *orientation,
                                pith_error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return PITH_BAD_FILE;
    return decode(png, info, image, orientation, error);
}

pith_status pith_decode_png(const buffer *file, picture *image, int *orientation, pith_error *error)
{
    png_input in = {file, 0};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &in, on_read);
    pith_status status =
        info ? try_decoding(png, info, image, orientation, error) : OUT_OF_MEMORY(error);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}
